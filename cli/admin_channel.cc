#include "mhics/cli/admin_channel.h"

#include <google/protobuf/util/json_util.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "mhics/cli/admin_stub.h"
#include "mhics/server/address.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::cli {
namespace {

constexpr std::chrono::seconds kConnectTimeout(5);

// Unlike Channel::WaitForConnected, gives up at the first refusal.
bool Connects(grpc::Channel& channel) {
  const auto deadline = std::chrono::system_clock::now() + kConnectTimeout;
  while (true) {
    const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_READY) return true;
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE) return false;
    if (!channel.WaitForStateChange(state, deadline)) return false;
  }
}

}  // namespace

absl::StatusOr<AdminChannel> AdminChannel::Connect(const std::string& server) {
  if (const auto address = ParseAddress(server); !address.ok()) return address.status();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);  // One brain's rules are not paged.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  auto channel = grpc::CreateCustomChannel(server, grpc::InsecureChannelCredentials(), arguments);
  if (!Connects(*channel)) {
    return absl::UnavailableError(absl::StrCat("no server answers at ", server,
                                               "; start one with 'mhics serve', or give --server"));
  }
  return AdminChannel(std::move(channel));
}

absl::StatusOr<v1::ListBrainsResponse> AdminChannel::ListBrains(
    const v1::ListBrainsRequest& request) const {
  return Call(channel_, &Stub::ListBrains, request);
}

absl::StatusOr<v1::GetBrainResponse> AdminChannel::GetBrain(
    const v1::GetBrainRequest& request) const {
  return Call(channel_, &Stub::GetBrain, request);
}

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  // It fails only for types that are not linked in.
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace mhics::cli
