#ifndef MHICS_TOOLS_CLI_SERVE_SERVER_LOG_H_
#define MHICS_TOOLS_CLI_SERVE_SERVER_LOG_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace spdlog {
class logger;
}  // namespace spdlog

namespace mhics::cli {

enum class LogFormat : uint8_t { kText, kJson };
enum class LogLevel : uint8_t { kInfo, kWarning, kError };

// The log of `mhics serve`, on standard error; docs/operations.md has its formats. A record is one
// line whatever its text. Copies share the output, and any thread may call them.
class ServerLog {
 public:
  using Fields = std::vector<std::pair<std::string, std::string>>;

  ServerLog(LogFormat format, LogLevel least);

  // Only JSON has the fields, so they should repeat what the message says.
  void Write(LogLevel level, const std::string& message, const Fields& fields = {}) const;
  // `record` is a JSON object on one line. It is written at every level.
  void Audit(const std::string& record) const;

  // From now until the process ends, the lines of gRPC and Protobuf come here too. Call it once,
  // before any thread starts.
  void CaptureLibraries() const;

 private:
  void WriteFrom(const std::string& source, LogLevel level, const std::string& message,
                 const Fields& fields) const;

  LogFormat format_;
  LogLevel least_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SERVE_SERVER_LOG_H_
