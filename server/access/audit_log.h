#ifndef MHICS_SERVER_ACCESS_AUDIT_LOG_H_
#define MHICS_SERVER_ACCESS_AUDIT_LOG_H_

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/access/keyring.h"
#include "mhics/server/access/options.h"

namespace mhics {

// Where a call came from.
struct CallOrigin {
  std::string peer;
  std::string certificate;  // The subject of the client's, if it showed one.
};

// Who asked for what. docs/access.md has the format.
struct AuditRecord {
  std::string call;
  CallOrigin origin;
  std::optional<TokenHolder> holder;
  std::string request;  // A JSON object, or empty.
  uint64_t id = 0;      // Set by Begin.
};

// Appends to the audit log. The file is opened for each write, so it can be rotated by renaming.
// Lines that cannot be written go to the server's log. Any thread may call it.
class AuditLog {
 public:
  // So many are written for callers with a valid token, and as many for others. The rest are
  // counted, so that a flood neither fills the disk nor hides what a token's holder tried.
  static constexpr int kRefusalsAMinute = 100;

  // `options` must outlive it.
  explicit AuditLog(const AccessOptions& options) : options_(options) {}
  ~AuditLog();  // NOLINT(bugprone-exception-escape): see its definition.

  // Makes the file if it is missing, and checks that it can be opened, but not by every user.
  absl::Status Open();

  // These two wait for the disk. After a failure of Begin the call must not be made.
  absl::Status Begin(AuditRecord& record);
  void End(const AuditRecord& record, const absl::Status& outcome);

  // These two never wait for the disk: the next Flush, Begin or End writes it.
  void Refused(const AuditRecord& record, const absl::Status& why);
  // For what the server has done to a brain by itself.
  void Announce(const char* call, const std::string& brain, const std::string& event);
  void Flush();

  uint64_t refusals() const { return refusals_; }
  uint64_t failures() const { return failures_; }

 private:
  using Clock = std::chrono::steady_clock;

  // Writes the pending refusals, and then `line` unless it is empty.
  absl::Status Write(std::string line) ABSL_LOCKS_EXCLUDED(file_mutex_, pending_mutex_);
  void EndMinute() ABSL_EXCLUSIVE_LOCKS_REQUIRED(pending_mutex_);

  const AccessOptions& options_;
  std::atomic<uint64_t> last_id_ = 0;
  std::atomic<uint64_t> refusals_ = 0;
  std::atomic<uint64_t> failures_ = 0;

  Mutex file_mutex_;  // Keeps the lines in order.
  Mutex pending_mutex_ ABSL_ACQUIRED_AFTER(file_mutex_);
  std::vector<std::string> pending_ ABSL_GUARDED_BY(pending_mutex_);
  Clock::time_point minute_began_ ABSL_GUARDED_BY(pending_mutex_) = Clock::now();
  // Refusals in this minute: without a valid token, and with one.
  std::array<int, 2> written_ ABSL_GUARDED_BY(pending_mutex_) = {};
  uint64_t omitted_ ABSL_GUARDED_BY(pending_mutex_) = 0;
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_AUDIT_LOG_H_
