// The admin calls behind explanations, histories and recordings. Each connects to `server` anew.

#ifndef MHICS_TOOLS_CLI_REMOTE_EXPLAIN_CALLS_H_
#define MHICS_TOOLS_CLI_REMOTE_EXPLAIN_CALLS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/tools/cli/remote/remote.h"
#include "mhics/v1/explanation.pb.h"
#include "mhics/v1/recording.pb.h"

namespace mhics::cli {

absl::StatusOr<v1::ExplainBrainResponse> CallExplainBrain(const Remote& server,
                                                          const std::string& id);

absl::Status CallSetBrainHistory(const Remote& server, const std::string& id, uint32_t keep);

absl::StatusOr<std::vector<v1::GetBrainHistoryResponse>> CallGetBrainHistory(const Remote& server,
                                                                             const std::string& id);

// All pages.
absl::StatusOr<std::vector<v1::StreamSummary>> CallListStreams(const Remote& server);

// Gives each response to `take`, whose failure ends the call. SIGINT, SIGTERM and SIGHUP end it
// between two responses, with success. Call it before the program starts any thread.
absl::Status CallRecordStream(
    const Remote& server, const v1::RecordStreamRequest& request,
    absl::FunctionRef<absl::Status(const v1::RecordStreamResponse&)> take);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_EXPLAIN_CALLS_H_
