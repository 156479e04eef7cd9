// The admin RPCs that show brains, their decisions and streams. None changes a brain.

#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/reports/brain_report.h"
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
  ASSIGN_OR_RETURN(const InspectedBrain inspected, BrainReader(admin.host).Inspect(request.id()));
  ASSIGN_OR_RETURN(v1::Explanation explanation, inspected.Explain());
  v1::ExplainBrainResponse response;
  response.set_id(request.id());
  if (inspected.of_member()) response.set_shared_brain(inspected.summary.id);
  *response.mutable_explanation() = std::move(explanation);
  return response;
}

absl::StatusOr<v1::SetBrainHistoryResponse> Handle(const AdminContext& admin,
                                                   const v1::SetBrainHistoryRequest& request) {
  RETURN_IF_ERROR(admin.node != nullptr
                      ? admin.node->SetHistory(request)
                      : admin.host.histories().Keep(request.id(), request.keep()));
  return v1::SetBrainHistoryResponse();
}

absl::Status Handle(const AdminContext& admin, const v1::GetBrainHistoryRequest& request,
                    const Replies<v1::GetBrainHistoryResponse>& replies) {
  return admin.node != nullptr ? admin.node->GetHistory(request, replies)
                               : GetBrainHistory(admin.host, request, replies);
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
