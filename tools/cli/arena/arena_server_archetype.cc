#include "mhics/tools/cli/arena/arena_server_archetype.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/tools/arena/interpreter.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::cli {
namespace {

constexpr std::chrono::seconds kTimeout(60);

absl::StatusOr<std::shared_ptr<const Archetype>> FetchArchetype(const Remote& server,
                                                                const v1::Attachment& npc) {
  ASSIGN_OR_RETURN(const AdminChannel connection, AdminChannel::Connect(server));
  v1::DecisionService::Stub stub(connection.channel());
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kTimeout);
  const auto stream = stub.Play(&context);

  v1::PlayRequest request;
  request.mutable_attach()->set_wait(true);
  *request.mutable_attach()->add_npcs() = npc;
  v1::PlayResponse response;
  const bool answered = stream->Write(request) && stream->Read(&response);
  const v1::AttachResponse& attached = response.attach();
  if (answered && attached.npcs_size() == 1) {
    // Only once this is answered is the brain sure to be free again.
    request.mutable_detach()->add_handles(attached.npcs(0).handle());
    v1::PlayResponse detached;
    if (stream->Write(request)) stream->Read(&detached);
  }
  stream->WritesDone();
  if (const grpc::Status status = stream->Finish(); !status.ok()) {
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  }
  if (attached.npcs_size() == 1 && attached.npcs(0).has_error()) {
    return ErrorFromProto(attached.npcs(0).error());
  }
  if (attached.archetypes().empty()) return absl::InternalError("the server sent no archetype");
  return ArchetypeFromProto(attached.archetypes(0).archetype());
}

}  // namespace

absl::Status CheckServerArchetype(const Remote& server, const Archetype& archetype,
                                  const std::string& id, uint64_t seed) {
  v1::Attachment npc;
  npc.set_id(id);
  npc.set_archetype(archetype.spec().name);
  npc.set_seed(seed);
  const absl::StatusOr<std::shared_ptr<const Archetype>> served = FetchArchetype(server, npc);
  const std::string theirs = "the server's archetype " + Quoted(archetype.name());
  if (!served.ok()) {
    return {served.status().code(),
            absl::StrCat("cannot play with ", theirs, ": ", served.status().message())};
  }
  const auto fault = [&](const char* how, const absl::Status& status) {
    return absl::FailedPreconditionError(absl::StrCat(
        theirs, how, status.message(), " (to play a variant, give its file to --archetype too)"));
  };
  if (const absl::Status status = arena::CheckVariant(**served, archetype); !status.ok()) {
    return fault(" lacks what the arena needs: ", status);
  }
  if (const absl::Status status = arena::CheckVariant(archetype, **served); !status.ok()) {
    return fault(" asks for more than the arena has: ", status);
  }
  return absl::OkStatus();
}

}  // namespace mhics::cli
