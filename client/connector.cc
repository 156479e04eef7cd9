#include "mhics/client/connector.h"

#include <algorithm>
#include <random>
#include <utility>

#include "mhics/client/thread_setup.h"
#include "mhics/client/transport/failover.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::internal {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kFirstBackoff(50);
// An address that swallows connections must not keep the others from their next try for long.
constexpr milliseconds kLongestRound(5000);

}  // namespace

Connector::Connector(std::vector<std::string> addresses, const ClientOptions& options,
                     OutageLog& log)
    : addresses_(std::move(addresses)),
      options_(options),
      log_(log),
      down_(absl::UnavailableError("the first connection to the mhics server is not yet open")) {}

Connector::~Connector() {
  Cancel();
  if (thread_.joinable()) thread_.join();
}

absl::Status Connector::Connect(milliseconds patience) {
  // Each round reads the credentials' files again.
  std::vector<Route> routes;
  for (const std::string& address : addresses_) {
    ASSIGN_OR_RETURN(routes.emplace_back(), PlanRoute(address, options_.credentials));
  }
  const auto attempt = [this](const Route& route, milliseconds wait) {
    origin_.set_sequence(origin_.sequence() + 1);
    auto swapped = std::make_unique<PlayStream>(route, options_, origin_);
    PlayStream& stream = *swapped;
    MutexLock lock(mutex_);
    stream_.swap(swapped);
    if (cancelled_) stream.Cancel();
    lock.Unlock();
    swapped.reset();
    return stream.Open(wait);
  };
  RETURN_IF_ERROR(ConnectToAny(routes, patience, attempt, cancelled_));
  const MutexLock lock(mutex_);
  down_ = absl::OkStatus();
  changed_.SignalAll();
  return absl::OkStatus();
}

void Connector::KeepConnected() {
  std::random_device entropy;
  origin_.set_client(std::uniform_int_distribution<uint64_t>(1)(entropy));
  thread_ = std::thread([this] { Reconnect(); });
}

void Connector::Reconnect() {
  BecomeBackgroundThread("mhics-connect");
  // Zones that lost one server together should not all return to it together.
  std::minstd_rand jitter(origin_.client());
  milliseconds backoff = kFirstBackoff;
  while (!cancelled_) {
    const absl::Status round = Connect(std::min(options_.timeout, kLongestRound));
    MutexLock lock(mutex_);
    if (!round.ok()) down_ = round;
    while (down_.ok() && !cancelled_) changed_.Wait(mutex_);
    if (cancelled_) return;
    const absl::Status cause = down_;
    std::unique_ptr<PlayStream> failed = std::move(stream_);
    lock.Unlock();

    const bool served = failed != nullptr && failed->has_served();
    failed.reset();
    log_.RecordOutage(cause);
    backoff = std::min(served ? kFirstBackoff : 2 * backoff, options_.max_backoff);
    const double share = std::uniform_real_distribution(0.5, 1.0)(jitter);
    const SteadyTime retry_at = std::chrono::steady_clock::now() +
                                std::chrono::duration_cast<SteadyTime::duration>(backoff * share);

    lock.Lock();
    tried_all_ = true;
    changed_.SignalAll();
    while (!cancelled_ && changed_.WaitUntil(mutex_, retry_at)) {
    }
  }
}

absl::StatusOr<PlayStream*> Connector::Stream(bool wait) {
  const MutexLock lock(mutex_);
  while (wait && !down_.ok() && !tried_all_ && !cancelled_) changed_.Wait(mutex_);
  if (cancelled_) return absl::CancelledError("the client is closing");
  RETURN_IF_ERROR(down_);
  return stream_.get();
}

void Connector::Discard() {
  const MutexLock lock(mutex_);
  down_ = stream_->failure();
  changed_.SignalAll();
}

void Connector::Cancel() {
  const MutexLock lock(mutex_);
  cancelled_ = true;
  if (stream_ != nullptr) stream_->Cancel();
  changed_.SignalAll();
}

}  // namespace mhics::internal
