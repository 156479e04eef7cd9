#include "mhics/server/cluster/peers.h"

#include <future>
#include <string>

#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {

v1::NodeError ToNodeError(const absl::Status& status) {
  v1::NodeError error;
  error.set_code(static_cast<int>(status.code()));
  const std::string message(status.message());
  error.set_message(IsValidUtf8(message) ? message : Printable(message));
  return error;
}

absl::Status FromNodeError(const v1::NodeError& error) {
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

absl::Status Peers::CatchUp(uint64_t revision) const {
  return revision > store_.revision() ? refresh_() : absl::OkStatus();
}

void Peers::Open(Handler handler) {
  mailbox_.Open([this, handler = std::move(handler)](std::string_view request) {
    v1::NodeCall call;
    v1::NodeReply reply;
    absl::Status status = call.ParseFromArray(request.data(), static_cast<int>(request.size()))
                              ? CatchUp(call.revision())
                              : absl::InternalError("a call between nodes cannot be parsed");
    if (status.ok()) status = handler(call, reply);
    if (!status.ok()) *reply.mutable_error() = ToNodeError(status);
    reply.set_revision(store_.revision());
    return reply.SerializeAsString();
  });
}

absl::StatusOr<std::optional<v1::NodeReply>> Peers::Call(const LiveNode& node, v1::NodeCall call) {
  call.set_revision(store_.revision());
  ASSIGN_OR_RETURN(const auto answer, mailbox_.Call(node, call.SerializeAsString()));
  if (!answer) return std::nullopt;
  v1::NodeReply reply;
  if (!reply.ParseFromString(*answer)) {
    return absl::InternalError("a reply between nodes cannot be parsed");
  }
  RETURN_IF_ERROR(reply.has_error() ? FromNodeError(reply.error()) : CatchUp(reply.revision()));
  return reply;
}

absl::StatusOr<std::vector<std::pair<LiveNode, v1::NodeReply>>> Peers::CallAll(
    const v1::NodeCall& call) {
  ASSIGN_OR_RETURN(const std::vector<LiveNode> nodes, OtherNodes(pool_, lease_));
  std::vector<std::future<absl::StatusOr<std::optional<v1::NodeReply>>>> calls;
  calls.reserve(nodes.size());
  for (const LiveNode& node : nodes) {
    calls.push_back(
        std::async(std::launch::async, [this, &node, &call] { return Call(node, call); }));
  }
  std::vector<std::pair<LiveNode, v1::NodeReply>> replies;
  for (size_t i = 0; i < calls.size(); ++i) {
    ASSIGN_OR_RETURN(auto reply, calls[i].get());
    if (reply) replies.emplace_back(nodes[i], *std::move(reply));
  }
  return replies;
}

}  // namespace mhics
