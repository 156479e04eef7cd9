// The admin service's handlers that show what NPCs decide and what games send. None changes a
// brain.

#ifndef MHICS_SERVER_REPORTS_EXPLAIN_CALLS_H_
#define MHICS_SERVER_REPORTS_EXPLAIN_CALLS_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/host.h"
#include "mhics/server/reports/admin_call.h"
#include "mhics/v1/explanation.pb.h"
#include "mhics/v1/recording.pb.h"

namespace mhics {

absl::StatusOr<v1::ExplainBrainResponse> ExplainBrain(Host& host,
                                                      const v1::ExplainBrainRequest& request);

absl::StatusOr<v1::SetBrainHistoryResponse> SetBrainHistory(
    Host& host, const v1::SetBrainHistoryRequest& request);

absl::Status GetBrainHistory(Host& host, const v1::GetBrainHistoryRequest& request,
                             const Replies<v1::GetBrainHistoryResponse>& replies);

absl::StatusOr<v1::ListStreamsResponse> ListStreams(Host& host,
                                                    const v1::ListStreamsRequest& request);

absl::Status RecordStream(Host& host, const v1::RecordStreamRequest& request,
                          const Replies<v1::RecordStreamResponse>& replies);

}  // namespace mhics

#endif  // MHICS_SERVER_REPORTS_EXPLAIN_CALLS_H_
