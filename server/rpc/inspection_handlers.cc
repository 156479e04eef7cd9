// The admin RPCs that show brains, their decisions and streams. None changes a brain.

#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/reports/brain_report.h"
#include "mhics/server/reports/decision_search.h"
#include "mhics/server/reports/explain_calls.h"
#include "mhics/server/rpc/admin_handlers.h"

namespace mhics {

absl::StatusOr<v1::ListBrainsResponse> Handle(const AdminContext& admin,
                                              const v1::ListBrainsRequest& request) {
  return ListBrains(admin.host, request);
}

absl::StatusOr<v1::GetBrainResponse> Handle(const AdminContext& admin,
                                            const v1::GetBrainRequest& request) {
  ASSIGN_OR_RETURN(const InspectedBrain brain, BrainReader(admin.host).Inspect(request.id()));
  return ReportBrain(brain, admin.host.catalog(), request.top_rules());
}

absl::StatusOr<v1::ExplainBrainResponse> Handle(const AdminContext& admin,
                                                const v1::ExplainBrainRequest& request) {
  return ExplainLast(admin.host, request, BrainReader(admin.host).Inspect(request.id()));
}

absl::StatusOr<v1::SetBrainHistoryResponse> Handle(const AdminContext& admin,
                                                   const v1::SetBrainHistoryRequest& request) {
  RETURN_IF_ERROR(admin.host.decision_log().Keep(request.id(), request.keep()));
  if (admin.node != nullptr) RETURN_IF_ERROR(admin.node->SetHistoryElsewhere(request));
  return v1::SetBrainHistoryResponse();
}

absl::Status Handle(const AdminContext& admin, const v1::GetBrainHistoryRequest& request,
                    const Replies<v1::GetBrainHistoryResponse>& replies) {
  ASSIGN_OR_RETURN(const LoggedDecisions decisions, FindDecisions(admin.host, request));
  for (const v1::GetBrainHistoryResponse& decision : decisions) {
    if (!replies.send(decision)) return absl::CancelledError("the call was cancelled");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ListStreamsResponse> Handle(const AdminContext& admin,
                                               const v1::ListStreamsRequest& request) {
  return admin.node != nullptr ? admin.node->ListStreams(request)
                               : ListStreams(admin.host, request);
}

absl::Status Handle(const AdminContext& admin, const v1::RecordStreamRequest& request,
                    const Replies<v1::RecordStreamResponse>& replies) {
  if (admin.node != nullptr) RETURN_IF_ERROR(admin.node->CheckOwnStream(request.stream()));
  return RecordStream(admin.host, request, replies);
}

absl::StatusOr<v1::GetAgreementResponse> Handle(const AdminContext& admin,
                                                const v1::GetAgreementRequest& request) {
  return admin.node != nullptr ? admin.node->GetAgreement(request)
                               : GetAgreement(admin.host, request);
}

}  // namespace mhics
