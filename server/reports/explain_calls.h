// One node's streams, for the admin service and for other nodes.

#ifndef MHICS_SERVER_REPORTS_EXPLAIN_CALLS_H_
#define MHICS_SERVER_REPORTS_EXPLAIN_CALLS_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/host.h"
#include "mhics/server/reports/admin_call.h"
#include "mhics/v1/recording.pb.h"

namespace mhics {

absl::StatusOr<v1::ListStreamsResponse> ListStreams(Host& host,
                                                    const v1::ListStreamsRequest& request);

absl::Status RecordStream(Host& host, const v1::RecordStreamRequest& request,
                          const Replies<v1::RecordStreamResponse>& replies);

}  // namespace mhics

#endif  // MHICS_SERVER_REPORTS_EXPLAIN_CALLS_H_
