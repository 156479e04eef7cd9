// The JSON of docs/explaining.md, but for the overview. Any thread may call these.

#ifndef MHICS_SERVER_INSPECTOR_QUERIES_H_
#define MHICS_SERVER_INSPECTOR_QUERIES_H_

#include <string>

#include "absl/status/statusor.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/host/host.h"
#include "mhics/server/http/http_listener.h"

namespace mhics::inspector {

absl::StatusOr<std::string> BrainsJson(Host& host, const HttpExchange& exchange);
absl::StatusOr<std::string> NpcJson(Host& host, const std::string& id);
// `query` is a GetBrainHistoryRequest as JSON.
absl::StatusOr<std::string> DecisionsJson(Host& host, const std::string& query);
// `node` is null outside a cluster.
absl::StatusOr<std::string> ArchetypeJson(Host& host, Node* node, const std::string& name);

}  // namespace mhics::inspector

#endif  // MHICS_SERVER_INSPECTOR_QUERIES_H_
