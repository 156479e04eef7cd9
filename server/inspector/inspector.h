#ifndef MHICS_SERVER_INSPECTOR_INSPECTOR_H_
#define MHICS_SERVER_INSPECTOR_INSPECTOR_H_

#include <semaphore>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/host/host.h"
#include "mhics/server/http/http_listener.h"
#include "mhics/server/inspector/overview.h"
#include "mhics/server/metrics/metrics.h"

namespace mhics::inspector {

// The read-only page of docs/explaining.md, and the JSON that it asks for. It changes no brain and
// makes none resident. Any thread may call it.
class Inspector {
 public:
  // `host`, `node` and `metrics` must outlive it; `node` is null outside a cluster. `own_names` are
  // the listener's host, as a number and as the operator wrote it, and any other names that it is
  // to answer to.
  Inspector(Host& host, Node* node, const Metrics& metrics, std::vector<std::string> own_names);

  void Serve(const HttpExchange& exchange);

 private:
  // The listener's other threads stay free for scrapes.
  static constexpr int kMaxQueries = HttpListener::kThreads / 4;

  absl::StatusOr<std::string> Query(const HttpExchange& exchange);

  Host& host_;
  Node* const node_;
  const std::vector<std::string> own_names_;
  Overview overview_;
  std::counting_semaphore<kMaxQueries> queries_{kMaxQueries};
};

}  // namespace mhics::inspector

#endif  // MHICS_SERVER_INSPECTOR_INSPECTOR_H_
