// The admin calls that patch archetypes and steer brains, in the forms of admin_call.h.

#ifndef MHICS_SERVER_RPC_STEERING_HANDLERS_H_
#define MHICS_SERVER_RPC_STEERING_HANDLERS_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/host.h"
#include "mhics/server/reports/admin_call.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/v1/steering.pb.h"

namespace mhics {

absl::Status Handle(Host& host, Snapshots& snapshots, const v1::ApplyArchetypeRequest& request,
                    const Replies<v1::ApplyArchetypeResponse>& replies);
absl::StatusOr<v1::ListArchetypesResponse> Handle(Host& host,
                                                  const v1::ListArchetypesRequest& request);
absl::StatusOr<v1::GetArchetypeResponse> Handle(Host& host, const v1::GetArchetypeRequest& request);

absl::Status Handle(Host& host, Snapshots& snapshots, const v1::SteerBrainsRequest& request,
                    const Replies<v1::SteerBrainsResponse>& replies);
absl::Status Handle(Host& host, Snapshots& snapshots, const v1::DeleteBrainsRequest& request,
                    const Replies<v1::DeleteBrainsResponse>& replies);
absl::StatusOr<v1::CloneBrainResponse> Handle(Host& host, Snapshots& snapshots,
                                              const v1::CloneBrainRequest& request);
absl::StatusOr<v1::PromoteBrainResponse> Handle(Host& host, Snapshots& snapshots,
                                                const v1::PromoteBrainRequest& request);
absl::StatusOr<v1::UnpromoteBrainResponse> Handle(Host& host, Snapshots& snapshots,
                                                  const v1::UnpromoteBrainRequest& request);
absl::StatusOr<v1::ExportBrainResponse> Handle(Host& host, const v1::ExportBrainRequest& request);

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_STEERING_HANDLERS_H_
