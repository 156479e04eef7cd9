#ifndef MHICS_TOOLS_CLI_REMOTE_ADMIN_CHANNEL_H_
#define MHICS_TOOLS_CLI_REMOTE_ADMIN_CHANNEL_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "mhics/tools/cli/remote/remote.h"
#include "mhics/v1/admin.pb.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace mhics::cli {

// A command's connection to a server's AdminService. Any thread may call it.
class AdminChannel {
 public:
  // Fails within a few seconds if nothing answers at `server`.
  static absl::StatusOr<AdminChannel> Connect(const Remote& server);

  absl::StatusOr<v1::GetBrainResponse> GetBrain(const v1::GetBrainRequest& request) const;

  // For the calls of admin_stub.h.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 private:
  explicit AdminChannel(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

  std::shared_ptr<grpc::Channel> channel_;
};

// Keeps gRPC's own log off standard error, unless GRPC_VERBOSITY is set. A command says what went
// wrong in its own words.
void SilenceGrpc();

// What `--json` prints for a message: proto3 JSON on one line, with the proto's field names, and
// with zeros and empty lists written out.
std::string ToJson(const google::protobuf::Message& message);

// An object whose one field lists the messages, one to a line.
template <typename Messages>
std::string ToJsonList(const char* field, const Messages& messages) {
  std::string json = std::string("{\"") + field + "\":[";
  const char* separator = "\n";
  for (const auto& message : messages) json += std::exchange(separator, ",\n") + ToJson(message);
  return json + "]}";
}

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_ADMIN_CHANNEL_H_
