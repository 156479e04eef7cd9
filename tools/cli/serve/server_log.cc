#include "mhics/tools/cli/serve/server_log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "mhics/codec/text.h"

namespace mhics::cli {
namespace {

constexpr const char* kOwnSource = "mhics";

spdlog::level::level_enum SpdlogLevel(LogLevel level) {
  if (level == LogLevel::kInfo) return spdlog::level::info;
  return level == LogLevel::kWarning ? spdlog::level::warn : spdlog::level::err;
}

// In ASCII, so that no text can steer a terminal.
std::string JsonMember(const std::string& name, const std::string& value) {
  const std::string text = nlohmann::json(value).dump(-1, ' ', /*ensure_ascii=*/true,
                                                      nlohmann::json::error_handler_t::replace);
  return absl::StrCat(",\"", name, "\":", text);
}

}  // namespace

ServerLog::ServerLog(LogFormat format, LogLevel least)
    : format_(format),
      least_(least),
      logger_(std::make_shared<spdlog::logger>(kOwnSource,
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern(format == LogFormat::kJson
                           ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l"%v})"
                           : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                       spdlog::pattern_time_type::utc);
}

void ServerLog::Write(LogLevel level, const std::string& message, const Fields& fields) const {
  WriteFrom(kOwnSource, level, message, fields);
}

void ServerLog::Audit(const std::string& record) const {
  logger_->log(spdlog::level::info,
               format_ == LogFormat::kJson
                   ? absl::StrCat(JsonMember("source", "audit"), JsonMember("message", "audit"),
                                  ",\"audit\":", record)
                   : "audit " + record);
}

// gRPC and Protobuf have no log hook that all their versions share, but all write to `stderr`,
// which glibc lets a program replace. The logger keeps the original stream.
void ServerLog::CaptureLibraries() const {
  // A line is "[libprotobuf ERROR FILE:LINE] MESSAGE", or "E0102 TIME THREAD FILE:LINE] MESSAGE".
  const auto write = [](void* cookie, const char* bytes, size_t size) {
    absl::string_view line(bytes, size);
    const char* source = absl::ConsumePrefix(&line, "[libprotobuf ") ? "protobuf" : "grpc";
    // Their errors are mostly a caller's, such as a failed handshake, and the server goes on.
    LogLevel level = LogLevel::kWarning;
    if (const size_t prefix = line.find("] "); prefix != absl::string_view::npos) {
      if (line.front() == 'F') level = LogLevel::kError;
      if (line.front() == 'I' || line.front() == 'D') level = LogLevel::kInfo;
      line.remove_prefix(prefix + 1);
    }
    static_cast<const ServerLog*>(cookie)->WriteFrom(
        source, level, std::string(absl::StripAsciiWhitespace(line)), {});
    return static_cast<ssize_t>(size);
  };
  // Never destroyed, as the libraries' threads outlast main.
  static auto* const kLog = new ServerLog(*this);
  std::FILE* stream = fopencookie(kLog, "w", {.write = write});
  if (stream != nullptr && std::setvbuf(stream, nullptr, _IOLBF, BUFSIZ) == 0) stderr = stream;
}

void ServerLog::WriteFrom(const std::string& source, LogLevel level, const std::string& message,
                          const Fields& fields) const {
  if (level < least_) return;
  std::string line;
  if (format_ == LogFormat::kJson) {
    line = JsonMember("source", source) + JsonMember("message", Printable(message));
    for (const auto& [name, value] : fields) line += JsonMember(name, value);
  } else {
    line = (source == kOwnSource ? "" : source + " ") + Printable(message);
  }
  logger_->log(SpdlogLevel(level), line);
}

}  // namespace mhics::cli
