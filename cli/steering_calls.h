// The admin calls that patch archetypes and steer brains. Each connects to `server`, a HOST:PORT,
// and long ones show their progress on standard error. For one thread.

#ifndef MHICS_CLI_STEERING_CALLS_H_
#define MHICS_CLI_STEERING_CALLS_H_

#include <string>

#include "absl/status/statusor.h"
#include "mhics/v1/steering.pb.h"

namespace mhics::cli {

absl::StatusOr<v1::PatchOutcome> Ask(const std::string& server,
                                     const v1::ApplyArchetypeRequest& request);
absl::StatusOr<v1::GetArchetypeResponse> Ask(const std::string& server,
                                             const v1::GetArchetypeRequest& request);
absl::StatusOr<v1::SteeringOutcome> Ask(const std::string& server,
                                        const v1::SteerBrainsRequest& request);
absl::StatusOr<v1::SteeringOutcome> Ask(const std::string& server,
                                        const v1::DeleteBrainsRequest& request);
absl::StatusOr<v1::CloneBrainResponse> Ask(const std::string& server,
                                           const v1::CloneBrainRequest& request);
absl::StatusOr<v1::PromoteBrainResponse> Ask(const std::string& server,
                                             const v1::PromoteBrainRequest& request);
absl::StatusOr<v1::UnpromoteBrainResponse> Ask(const std::string& server,
                                               const v1::UnpromoteBrainRequest& request);
absl::StatusOr<v1::ExportBrainResponse> Ask(const std::string& server,
                                            const v1::ExportBrainRequest& request);

// All pages in one.
absl::StatusOr<v1::ListArchetypesResponse> ListArchetypes(const std::string& server);

}  // namespace mhics::cli

#endif  // MHICS_CLI_STEERING_CALLS_H_
