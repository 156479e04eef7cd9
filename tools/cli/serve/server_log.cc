#include "mhics/tools/cli/serve/server_log.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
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

void ServerLog::CaptureLibraries() const {
  // Never destroyed, as the libraries' threads outlast main.
  static const ServerLog* log = nullptr;
  log = new ServerLog(*this);
  // Their errors are mostly a caller's, such as a failed handshake, and the server goes on.
  gpr_set_log_function([](gpr_log_func_args* line) {
    const bool error = line->severity == GPR_LOG_SEVERITY_ERROR;
    log->WriteFrom("grpc", error ? LogLevel::kWarning : LogLevel::kInfo, line->message, {});
  });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel level, const char* /*file*/,
                                     int /*line*/, const std::string& message) {
    const bool fatal = level == google::protobuf::LOGLEVEL_FATAL;
    log->WriteFrom("protobuf", fatal ? LogLevel::kError : LogLevel::kWarning, message, {});
  });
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
