#ifndef MHICS_CLIENT_TRANSPORT_FAILOVER_H_
#define MHICS_CLIENT_TRANSPORT_FAILOVER_H_

#include <atomic>
#include <chrono>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "mhics/client/transport/route.h"

namespace mhics::internal {

// Connects to a route whose host is numeric. kDeadlineExceeded if it is silent for the whole wait.
using ConnectAttempt =
    absl::FunctionRef<absl::Status(const Route&, std::chrono::milliseconds wait)>;

// Tries each address of each route's host, in order, until an attempt succeeds. One that is silent
// for half a second goes to the back of the queue, and gets twice as long next time, until the
// waits add up to `patience`. The failure has the message of every address.
//
// Given a name, gRPC would wait 20 s for a paused node, and never look past one that takes the
// connection but refuses the stream.
absl::Status ConnectToAny(std::span<const Route> routes, std::chrono::milliseconds patience,
                          ConnectAttempt attempt, const std::atomic<bool>& cancelled = false);

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_TRANSPORT_FAILOVER_H_
