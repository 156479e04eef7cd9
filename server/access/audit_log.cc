#include "mhics/server/access/audit_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kAuditVersion = 1;
constexpr size_t kMaxAuditTextBytes = 4096;

Json NewEntry(const char* outcome) {
  return {{"version", kAuditVersion},
          {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
          {"outcome", outcome}};
}

// In ASCII, so that no text can put escape sequences on a terminal.
std::string AsLine(const Json& entry) {
  return entry.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string AuditLine(const char* outcome, const AuditRecord& record, const absl::Status& status) {
  Json entry = NewEntry(outcome);
  entry["call"] = record.call;
  if (record.id != 0) entry["id"] = record.id;
  if (record.holder) {
    entry["role"] = RoleName(record.holder->role);
    entry["name"] = record.holder->name;
  }
  if (!record.origin.certificate.empty()) entry["certificate"] = record.origin.certificate;
  entry["peer"] = record.origin.peer;
  if (record.request.size() > kMaxAuditTextBytes) {
    entry["request_start"] = record.request.substr(0, kMaxAuditTextBytes);
  } else if (!record.request.empty()) {
    entry["request"] = Json::parse(record.request, nullptr, /*allow_exceptions=*/false);
  }
  if (!status.ok()) {
    entry["code"] = absl::StatusCodeToString(status.code());
    entry["error"] = std::string(status.message().substr(0, kMaxAuditTextBytes));
  }
  return AsLine(entry);
}

bool IsOpenToOthers(const struct stat& info) {
  return S_ISREG(info.st_mode) && (info.st_mode & S_IRWXO) != 0;
}

// A file that `touch` or a log rotator made is usually open to everyone. One that is open only to a
// group was meant to be.
void CloseToOthers(int file) {
  struct stat info {};
  if (fstat(file, &info) == 0 && IsOpenToOthers(info)) {
    fchmod(file, info.st_mode & S_IRWXU);
  }
}

// Returns errno, or 0.
int AppendAndSync(int file, std::string text) {
  // A full disk or a crash may have left half a line, which must not spoil the next.
  struct stat info {};
  char last = '\n';
  if (fstat(file, &info) == 0 && info.st_size > 0 && pread(file, &last, 1, info.st_size - 1) == 1 &&
      last != '\n') {
    text.insert(0, "\n");
  }
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(file, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) rest.remove_prefix(written);
  }
  return !S_ISREG(info.st_mode) || fdatasync(file) == 0 ? 0 : errno;
}

absl::Status AppendToAuditFile(const std::string& path, std::string text) {
  const int file = open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
  if (file >= 0) CloseToOthers(file);
  const int error = file < 0 ? errno : AppendAndSync(file, std::move(text));
  if (file >= 0) close(file);
  if (error == 0) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write the audit log ", Printable(path), ": ",
                                             std::generic_category().message(error)));
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): bad text is replaced, so only memory can run out.
AuditLog::~AuditLog() {
  {
    const MutexLock lock(pending_mutex_);
    EndMinute();
  }
  Flush();
}

absl::Status AuditLog::Open() {
  const std::string& path = options_.audit_log;
  if (path.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(AppendToAuditFile(path, ""));
  struct stat info {};
  if (stat(path.c_str(), &info) != 0 || !IsOpenToOthers(info)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("every user has access to the audit log ", Printable(path),
                   ", and the server cannot change that; run chmod o= on it"));
}

absl::Status AuditLog::Begin(AuditRecord& record) {
  record.id = ++last_id_;
  absl::Status status = Write(AuditLine("started", record, absl::OkStatus()));
  if (status.ok()) return status;
  status = absl::UnavailableError(absl::StrCat("nothing was done: ", status.message()));
  End(record, status);
  return status;
}

void AuditLog::End(const AuditRecord& record, const absl::Status& outcome) {
  Write(AuditLine(outcome.ok() ? "done" : "failed", record, outcome)).IgnoreError();
}

void AuditLog::Refused(const AuditRecord& record, const absl::Status& why) {
  ++refusals_;
  const MutexLock lock(pending_mutex_);
  int& written = written_[record.holder ? 1 : 0];
  if (written == kRefusalsAMinute) {
    ++omitted_;
    return;
  }
  ++written;
  pending_.push_back(AuditLine("refused", record, why));
}

void AuditLog::Announce(const char* call, const std::string& brain, const std::string& event) {
  Json entry = NewEntry("automatic");
  entry["call"] = call;
  entry["brain"] = brain;
  entry["event"] = event;
  const MutexLock lock(pending_mutex_);
  pending_.push_back(AsLine(entry));
}

void AuditLog::Flush() { Write("").IgnoreError(); }

void AuditLog::EndMinute() {
  if (omitted_ > 0) {
    Json entry = NewEntry("omitted");
    entry["count"] = std::exchange(omitted_, 0);
    pending_.push_back(AsLine(entry));
  }
  written_ = {};
  minute_began_ = Clock::now();
}

absl::Status AuditLog::Write(std::string line) {
  const MutexLock file_lock(file_mutex_);
  std::vector<std::string> lines;
  {
    const MutexLock lock(pending_mutex_);
    if (Clock::now() - minute_began_ >= std::chrono::minutes(1)) EndMinute();
    lines.swap(pending_);
  }
  if (!line.empty()) lines.push_back(std::move(line));
  if (lines.empty()) return absl::OkStatus();

  absl::Status status;
  if (!options_.audit_log.empty()) {
    status = AppendToAuditFile(options_.audit_log, absl::StrJoin(lines, "\n") + "\n");
    if (status.ok()) return status;
    ++failures_;
    options_.warn(std::string(status.message()));
  }
  for (const std::string& each : lines) options_.audit(each);
  return status;
}

}  // namespace mhics
