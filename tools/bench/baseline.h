#ifndef MHICS_TOOLS_BENCH_BASELINE_H_
#define MHICS_TOOLS_BENCH_BASELINE_H_

#include <string>

#include "absl/status/status.h"

namespace mhics::bench {

// The least that any service on the Play stream must do: it parses each request just as the server
// does, and answers with the bytes of `reply_file`. Listens on a free loopback port, names it on
// standard error as the server would, and returns only if it cannot start.
absl::Status ServeBaseline(const std::string& reply_file);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_BASELINE_H_
