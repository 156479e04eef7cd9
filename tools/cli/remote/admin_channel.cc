#include "mhics/tools/cli/remote/admin_channel.h"

#include <google/protobuf/util/json_util.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <chrono>
#include <cstdlib>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "mhics/client/transport/channel.h"
#include "mhics/client/transport/failover.h"
#include "mhics/codec/util/json_options.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/access/address.h"
#include "mhics/tools/cli/remote/admin_stub.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::cli {
namespace {

constexpr std::chrono::seconds kConnectTimeout(5);

// Unlike Channel::WaitForConnected, gives up at the first failure, which has gRPC's message.
absl::Status AwaitConnection(const std::shared_ptr<grpc::Channel>& channel,
                             std::chrono::milliseconds wait) {
  const auto deadline = std::chrono::system_clock::now() + wait;
  while (true) {
    const grpc_connectivity_state state = channel->GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_READY) return absl::OkStatus();
    // A channel gives the cause only to a call, which in this state fails without being sent.
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      return absl::UnavailableError(
          Call(channel, &Stub::GetBrain, v1::GetBrainRequest()).status().message());
    }
    if (!channel->WaitForStateChange(state, deadline)) return absl::DeadlineExceededError("silent");
  }
}

}  // namespace

absl::StatusOr<AdminChannel> AdminChannel::Connect(const Remote& server) {
  if (const auto address = ParseAddress(server.address); !address.ok()) return address.status();
  ASSIGN_OR_RETURN(const Credentials credentials, server.credentials());
  ASSIGN_OR_RETURN(const internal::Route route, internal::PlanRoute(server.address, credentials));
  std::shared_ptr<grpc::Channel> channel;
  std::string cause;
  const auto attempt = [&](const internal::Route& to, std::chrono::milliseconds wait) {
    channel = internal::MakeChannel(to);
    absl::Status status = AwaitConnection(channel, wait);
    const std::string error(status.message());
    const std::string advice = internal::TlsAdvice(to, error);
    if (!advice.empty()) cause = error + advice;
    return status;
  };
  const absl::Status connected = internal::ConnectToAny({&route, 1}, kConnectTimeout, attempt);
  if (connected.ok()) return AdminChannel(std::move(channel));
  if (channel == nullptr) return connected;  // The name led nowhere.
  return absl::UnavailableError(
      cause.empty()
          ? absl::StrCat("no server answers at ", server.address,
                         "; start one with 'mhics serve', or give --server")
          : absl::StrCat("cannot connect to the mhics server at ", server.address, ": ", cause));
}

absl::StatusOr<v1::GetBrainResponse> AdminChannel::GetBrain(
    const v1::GetBrainRequest& request) const {
  return Call(channel_, &Stub::GetBrain, request);
}

void SilenceGrpc() { setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0); }

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  PrintDefaultValues(options);
  std::string json;
  // It fails only for types that are not linked in.
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace mhics::cli
