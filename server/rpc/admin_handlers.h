// The admin service's RPCs. To add one to admin.proto, list it below and define its Handle. Only
// the admin role may call it, and calls are audited, unless access/policy.cc lists it for another
// role.
//
// A handler knows nothing of gRPC, may wait for the disk, and may run on several threads at once.
// ImportSnapshot, whose client streams, is in admin_service.cc.

#ifndef MHICS_SERVER_RPC_ADMIN_HANDLERS_H_
#define MHICS_SERVER_RPC_ADMIN_HANDLERS_H_

#include "absl/status/statusor.h"
#include "mhics/server/host/host.h"
#include "mhics/server/reports/admin_call.h"
#include "mhics/server/snapshots/backups.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/v1/admin.pb.h"

namespace mhics {

class Node;

// What a handler works on.
struct AdminContext {
  Host& host;
  Snapshots& snapshots;
  Backups& backups;
  Node* node;  // Null outside a cluster.
};

// clang-format off
#define MHICS_ADMIN_RPCS(UNARY, STREAMING) \
  /* snapshot_handlers.cc */               \
  STREAMING(CreateSnapshot)                \
  UNARY(ListSnapshots)                     \
  UNARY(DeleteSnapshot)                    \
  STREAMING(RestoreSnapshot)               \
  STREAMING(DiffSnapshots)                 \
  STREAMING(ExportSnapshot)                \
  STREAMING(CreateBackup)                  \
  UNARY(ListBackups)                       \
  /* inspection_handlers.cc */             \
  UNARY(ListBrains)                        \
  UNARY(GetBrain)                          \
  UNARY(ExplainBrain)                      \
  UNARY(SetBrainHistory)                   \
  STREAMING(GetBrainHistory)               \
  UNARY(ListStreams)                       \
  STREAMING(RecordStream)                  \
  UNARY(GetAgreement)                      \
  /* rollout_handlers.cc */                \
  UNARY(StartRollout)                      \
  UNARY(ListRollouts)                      \
  STREAMING(FinishRollout)                 \
  UNARY(AbortRollout)                      \
  /* steering_handlers.cc */               \
  STREAMING(ApplyArchetype)                \
  UNARY(ListArchetypes)                    \
  UNARY(GetArchetype)                      \
  STREAMING(SteerBrains)                   \
  STREAMING(DeleteBrains)                  \
  UNARY(CloneBrain)                        \
  UNARY(PromoteBrain)                      \
  UNARY(UnpromoteBrain)                    \
  UNARY(ExportBrain)
// clang-format on

#define MHICS_UNARY_HANDLER(Rpc)                                      \
  absl::StatusOr<v1::Rpc##Response> Handle(const AdminContext& admin, \
                                           const v1::Rpc##Request& request);
#define MHICS_STREAMING_HANDLER(Rpc)                                              \
  absl::Status Handle(const AdminContext& admin, const v1::Rpc##Request& request, \
                      const Replies<v1::Rpc##Response>& replies);
MHICS_ADMIN_RPCS(MHICS_UNARY_HANDLER, MHICS_STREAMING_HANDLER)

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_ADMIN_HANDLERS_H_
