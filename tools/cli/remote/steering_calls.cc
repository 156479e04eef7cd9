#include "mhics/tools/cli/remote/steering_calls.h"

#include "mhics/tools/cli/remote/admin_stub.h"

namespace mhics::cli {

absl::StatusOr<v1::PatchOutcome> Ask(const Remote& server,
                                     const v1::ApplyArchetypeRequest& request) {
  return Await(server, &Stub::ApplyArchetype, request, &v1::ApplyArchetypeResponse::outcome);
}

absl::StatusOr<v1::GetArchetypeResponse> Ask(const Remote& server,
                                             const v1::GetArchetypeRequest& request) {
  return Call(server, &Stub::GetArchetype, request);
}

absl::StatusOr<v1::SteeringOutcome> Ask(const Remote& server,
                                        const v1::SteerBrainsRequest& request) {
  return Await(server, &Stub::SteerBrains, request, &v1::SteerBrainsResponse::outcome);
}

absl::StatusOr<v1::SteeringOutcome> Ask(const Remote& server,
                                        const v1::DeleteBrainsRequest& request) {
  return Await(server, &Stub::DeleteBrains, request, &v1::DeleteBrainsResponse::outcome);
}

absl::StatusOr<v1::CloneBrainResponse> Ask(const Remote& server,
                                           const v1::CloneBrainRequest& request) {
  return Call(server, &Stub::CloneBrain, request);
}

absl::StatusOr<v1::PromoteBrainResponse> Ask(const Remote& server,
                                             const v1::PromoteBrainRequest& request) {
  return Call(server, &Stub::PromoteBrain, request);
}

absl::StatusOr<v1::UnpromoteBrainResponse> Ask(const Remote& server,
                                               const v1::UnpromoteBrainRequest& request) {
  return Call(server, &Stub::UnpromoteBrain, request);
}

absl::StatusOr<v1::ExportBrainResponse> Ask(const Remote& server,
                                            const v1::ExportBrainRequest& request) {
  return Call(server, &Stub::ExportBrain, request);
}

absl::StatusOr<v1::ListArchetypesResponse> ListArchetypes(const Remote& server) {
  return AllPages(server, &Stub::ListArchetypes);
}

}  // namespace mhics::cli
