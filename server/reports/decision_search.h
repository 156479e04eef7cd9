// Finds and explains logged decisions, for the admin service, the inspector and other nodes. None
// of these changes a brain.

#ifndef MHICS_SERVER_REPORTS_DECISION_SEARCH_H_
#define MHICS_SERVER_REPORTS_DECISION_SEARCH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/host/brain_reader.h"
#include "mhics/server/host/host.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics {

using LoggedDecisions = std::vector<v1::GetBrainHistoryResponse>;  // Oldest first.

// In this node's log.
absl::StatusOr<LoggedDecisions> FindDecisionsHere(Host& host,
                                                  const v1::GetBrainHistoryRequest& query);
// In the logs of all nodes. It waits for them.
absl::StatusOr<LoggedDecisions> FindDecisions(Host& host, const v1::GetBrainHistoryRequest& query);

// The NPC's last decision as it was made, or else as the brain would now make it. `inspected` is
// what BrainReader::Inspect gave for the id.
absl::StatusOr<v1::ExplainBrainResponse> ExplainLast(
    Host& host, const v1::ExplainBrainRequest& request,
    const absl::StatusOr<InspectedBrain>& inspected);

}  // namespace mhics

#endif  // MHICS_SERVER_REPORTS_DECISION_SEARCH_H_
