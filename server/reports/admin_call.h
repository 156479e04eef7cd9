// The responses of an admin call that streams them, apart from gRPC.

#ifndef MHICS_SERVER_REPORTS_ADMIN_CALL_H_
#define MHICS_SERVER_REPORTS_ADMIN_CALL_H_

#include <chrono>
#include <functional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace mhics {

// The stream of responses of one call.
template <typename Response>
struct Replies {
  std::function<bool(const Response&)> send;  // False if the caller has gone.
  std::function<bool()> cancelled;            // Also true when the server shuts down.
};

// Runs `work` with a Proceed that reports to the caller, and sends its outcome in `field`.
template <typename Response, typename Outcome, typename Work>
absl::Status WithProgress(const Replies<Response>& replies, Outcome* (Response::*field)(),
                          Work work) {
  using std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kProgressInterval(250);
  Response response;
  steady_clock::time_point last_report = steady_clock::now();
  absl::StatusOr<Outcome> outcome = work([&](double share_done) {
    if (steady_clock::now() - last_report < kProgressInterval) return !replies.cancelled();
    last_report = steady_clock::now();
    response.mutable_progress()->set_share_done(share_done);
    return replies.send(response);
  });
  if (!outcome.ok()) return outcome.status();
  *(response.*field)() = *std::move(outcome);
  replies.send(response);
  return absl::OkStatus();
}

}  // namespace mhics

#endif  // MHICS_SERVER_REPORTS_ADMIN_CALL_H_
