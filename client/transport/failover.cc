#include "mhics/client/transport/failover.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <deque>
#include <future>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"

namespace mhics::internal {
namespace {

using std::chrono::milliseconds;
using NumericHosts = absl::StatusOr<std::vector<std::string>>;

constexpr milliseconds kFirstWait(500);
constexpr milliseconds kCancelCheck(5);

// An address or a name that waits for its turn.
struct Endpoint {
  Route route;
  bool numeric = false;
  milliseconds wait = kFirstWait;
};

bool IsNumericHost(const std::string& host) {
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

NumericHosts LookUp(const std::string& host) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &wanted, &found)) {
    return absl::UnavailableError(gai_strerror(error));
  }
  std::vector<std::string> hosts;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    std::array<char, NI_MAXHOST> numeric{};
    getnameinfo(one->ai_addr, one->ai_addrlen, numeric.data(), numeric.size(), nullptr, 0,
                NI_NUMERICHOST);
    hosts.emplace_back(numeric.data());
  }
  freeaddrinfo(found);
  return hosts;
}

// Nothing can cancel getaddrinfo, so it runs on a thread that can be left behind.
NumericHosts LookUpWithin(const std::string& host, milliseconds wait,
                          const std::atomic<bool>& cancelled) {
  std::packaged_task<NumericHosts(const std::string&)> task(LookUp);
  std::future<NumericHosts> hosts = task.get_future();
  std::thread(std::move(task), host).detach();
  const auto deadline = std::chrono::steady_clock::now() + wait;
  while (!cancelled && std::chrono::steady_clock::now() < deadline) {
    if (hosts.wait_for(kCancelCheck) == std::future_status::ready) return hosts.get();
  }
  return absl::DeadlineExceededError("the name server does not answer");
}

// Puts the addresses of the route's host at the front of `queue`.
absl::Status QueueAddresses(const Route& route, milliseconds wait,
                            const std::atomic<bool>& cancelled, std::deque<Endpoint>& queue) {
  const NumericHosts hosts = LookUpWithin(route.host, wait, cancelled);
  if (!hosts.ok()) {
    return {hosts.status().code(),
            absl::StrCat("cannot connect to the mhics server at ", Printable(route.address),
                         ": cannot look its name up: ", hosts.status().message())};
  }
  for (auto host = hosts->rbegin(); host != hosts->rend(); ++host) {
    queue.push_front({.route = route, .numeric = true});
    queue.front().route.host = *host;
  }
  return absl::OkStatus();
}

// A refused token says more than an address where nothing listens.
absl::Status JoinFailures(const std::vector<absl::Status>& failures) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  std::vector<absl::string_view> messages;
  for (const absl::Status& failure : failures) {
    if (code == absl::StatusCode::kUnavailable || *TokenAdvice(failure.code()) != '\0') {
      code = failure.code();
    }
    messages.push_back(failure.message());
  }
  // A name server may rotate its answers, which must not look like a new cause.
  std::ranges::sort(messages);
  messages.erase(std::unique(messages.begin(), messages.end()), messages.end());
  return {code, absl::StrJoin(messages, "; ")};
}

}  // namespace

absl::Status ConnectToAny(std::span<const Route> routes, milliseconds patience,
                          ConnectAttempt attempt, const std::atomic<bool>& cancelled) {
  std::deque<Endpoint> queue;
  for (const Route& route : routes) queue.push_back({route, IsNumericHost(route.host)});
  std::vector<absl::Status> failures;
  milliseconds left = patience;
  while (!queue.empty() && !cancelled) {
    Endpoint next = std::move(queue.front());
    queue.pop_front();
    // Each gets its first wait however late it is, or the last of many would never be tried.
    const milliseconds wait =
        std::max(queue.empty() ? left : std::min(next.wait, left), std::min(kFirstWait, patience));
    absl::Status status = next.numeric ? attempt(next.route, wait)
                                       : QueueAddresses(next.route, wait, cancelled, queue);
    if (status.ok() && next.numeric) return status;
    if (absl::IsDeadlineExceeded(status)) left -= wait;
    if (absl::IsDeadlineExceeded(status) && left > milliseconds(0)) {
      next.wait *= 2;
      queue.push_back(std::move(next));
    } else if (!status.ok()) {
      failures.push_back(std::move(status));
    }
  }
  return cancelled ? absl::CancelledError("the client is closing") : JoinFailures(failures);
}

}  // namespace mhics::internal
