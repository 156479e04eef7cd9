// The admin calls that patch archetypes and steer brains. Each connects to `server`
// and long ones show their progress on standard error. For one thread.

#ifndef MHICS_TOOLS_CLI_REMOTE_STEERING_CALLS_H_
#define MHICS_TOOLS_CLI_REMOTE_STEERING_CALLS_H_

#include <string>

#include "absl/status/statusor.h"
#include "mhics/tools/cli/remote/remote.h"
#include "mhics/v1/steering.pb.h"

namespace mhics::cli {

absl::StatusOr<v1::PatchOutcome> Ask(const Remote& server,
                                     const v1::ApplyArchetypeRequest& request);
absl::StatusOr<v1::GetArchetypeResponse> Ask(const Remote& server,
                                             const v1::GetArchetypeRequest& request);
absl::StatusOr<v1::SteeringOutcome> Ask(const Remote& server,
                                        const v1::SteerBrainsRequest& request);
absl::StatusOr<v1::SteeringOutcome> Ask(const Remote& server,
                                        const v1::DeleteBrainsRequest& request);
absl::StatusOr<v1::CloneBrainResponse> Ask(const Remote& server,
                                           const v1::CloneBrainRequest& request);
absl::StatusOr<v1::PromoteBrainResponse> Ask(const Remote& server,
                                             const v1::PromoteBrainRequest& request);
absl::StatusOr<v1::UnpromoteBrainResponse> Ask(const Remote& server,
                                               const v1::UnpromoteBrainRequest& request);
absl::StatusOr<v1::ExportBrainResponse> Ask(const Remote& server,
                                            const v1::ExportBrainRequest& request);

// All pages in one.
absl::StatusOr<v1::ListArchetypesResponse> ListArchetypes(const Remote& server);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_STEERING_CALLS_H_
