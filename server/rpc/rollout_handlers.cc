// The admin RPCs that roll a trained brain out.

#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/rollouts.h"
#include "mhics/server/rpc/admin_handlers.h"

namespace mhics {
namespace {

absl::StatusOr<v1::RolloutReport> FinishRollout(const AdminContext& admin,
                                                const std::string& archetype,
                                                const Proceed& proceed) {
  Rollouts rollouts(admin.host);
  ASSIGN_OR_RETURN(const RolloutStanding standing, rollouts.Find(archetype));
  v1::RolloutReport report = standing.report;
  report.set_state(v1::RolloutReport::STATE_FINISHED);
  const auto complete = [&](const Proceed& rest) {
    ASSIGN_OR_RETURN(const uint64_t replaced, rollouts.Complete(standing, rest));
    report.set_replaced(replaced);
    return absl::OkStatus();
  };
  UndoScope scope = {.archetypes = {&standing.running->candidate().version->latest()}};
  ASSIGN_OR_RETURN(scope.ids, rollouts.Reached(standing, proceed));
  ASSIGN_OR_RETURN(
      *report.mutable_undo_snapshot(),
      admin.snapshots.WithUndo("rolling out " + Quoted(report.brain()), scope, proceed, complete));
  RETURN_IF_ERROR(rollouts.End(standing, report));
  return report;
}

}  // namespace

absl::StatusOr<v1::StartRolloutResponse> Handle(const AdminContext& admin,
                                                const v1::StartRolloutRequest& request) {
  v1::StartRolloutResponse response;
  ASSIGN_OR_RETURN(*response.mutable_rollout(), Rollouts(admin.host).Start(request));
  return response;
}

absl::StatusOr<v1::ListRolloutsResponse> Handle(const AdminContext& admin,
                                                const v1::ListRolloutsRequest& /*request*/) {
  return Rollouts(admin.host).List();
}

absl::Status Handle(const AdminContext& admin, const v1::FinishRolloutRequest& request,
                    const Replies<v1::FinishRolloutResponse>& replies) {
  return WithProgress(
      replies, &v1::FinishRolloutResponse::mutable_outcome,
      [&](const Proceed& proceed) { return FinishRollout(admin, request.archetype(), proceed); });
}

absl::StatusOr<v1::AbortRolloutResponse> Handle(const AdminContext& admin,
                                                const v1::AbortRolloutRequest& request) {
  Rollouts rollouts(admin.host);
  ASSIGN_OR_RETURN(const RolloutStanding standing, rollouts.Find(request.archetype()));
  v1::AbortRolloutResponse response;
  *response.mutable_rollout() = standing.report;
  response.mutable_rollout()->set_state(v1::RolloutReport::STATE_ABORTED);
  RETURN_IF_ERROR(rollouts.End(standing, response.rollout()));
  return response;
}

}  // namespace mhics
