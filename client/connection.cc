#include "mhics/client/connection.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/client/thread_setup.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::internal {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr milliseconds kFirstBackoff(50);
// An address that swallows connections must not keep the others from their next try for long.
constexpr milliseconds kLongestRound(5000);
constexpr milliseconds kRulesRetry(1000);
constexpr size_t kMostFetchesWaiting = 1024;
// A frame may have to wait for one such request, of about a millisecond.
constexpr size_t kFetchesInRequest = 8;
// At most, for a game that leaves the stream no idle moment.
constexpr uint64_t kErrandsBetweenFetches = 16;

uint64_t DrawClientId() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

}  // namespace

Connection::Connection(std::vector<std::string> addresses, ClientOptions options, OutageLog& log)
    : addresses_(std::move(addresses)),
      options_(std::move(options)),
      log_(log),
      client_(DrawClientId()),
      down_(absl::UnavailableError("the first connection to the mhics server is not yet open")),
      thread_([this] { KeepConnected(); }) {}

Connection::~Connection() {
  Cancel();
  thread_.join();
}

void Connection::Cancel() {
  const Lock lock(mutex_);
  stopping_ = true;
  if (link_ != nullptr) link_->Cancel();
  for_thread_.notify_one();
  for_caller_.notify_one();
}

absl::Status Connection::Obstacle() const {
  if (stopping_) return absl::CancelledError("the client is closing");
  if (!down_.ok() || !late_) return down_;
  return absl::DeadlineExceededError(
      absl::StrCat("the mhics server has not answered within the reply_deadline of ",
                   options_.reply_deadline.count(), " ms"));
}

void Connection::AwaitCalm(Lock& lock) {
  for_caller_.wait(lock, [this] { return stopping_ || (down_.ok() ? !late_ : tried_all_); });
}

absl::StatusOr<uint64_t> Connection::Stream(ReplyDue due) {
  Lock lock(mutex_);
  if (!due) AwaitCalm(lock);
  RETURN_IF_ERROR(Obstacle());
  if (due && steady_clock::now() >= *due) {
    return absl::DeadlineExceededError("earlier frames used up this frame's reply_deadline");
  }
  return stream_;
}

absl::Status Connection::Run(Lock& lock, std::function<void(ClientSession&)> work, ReplyDue due) {
  work_ = std::move(work);
  errand_ = Errand::kWaiting;
  for_thread_.notify_one();
  // A stream that is lost takes back the errand that was waiting for it.
  const auto over = [this] { return errand_ == Errand::kDone || errand_ == Errand::kNone; };
  if (due) {
    late_ = !for_caller_.wait_until(lock, *due, over);
  } else {
    for_caller_.wait(lock, over);
  }
  const Errand reached = std::exchange(errand_, Errand::kNone);
  if (reached == Errand::kDone) return absl::OkStatus();
  // The thread had yet to wake, and may find nothing to do.
  for_thread_.notify_one();
  const absl::Status obstacle = Obstacle();
  return obstacle.ok() ? absl::UnavailableError("the stream to the mhics server was lost")
                       : obstacle;
}

absl::Status Connection::Decide(uint64_t stream, FrameData& frame, ReplyDue due, ReplyData& reply) {
  Lock lock(mutex_);
  RETURN_IF_ERROR(Obstacle());
  if (stream != stream_) return absl::UnavailableError("the stream to the mhics server was lost");
  std::swap(frame_, frame);
  absl::Status status = Run(
      lock, [this, due](ClientSession& session) { session.Decide(frame_, due, reply_); }, due);
  if (status.ok()) std::swap(reply_, reply);
  return status;
}

absl::Status Connection::Call(const std::function<absl::Status(ClientSession&)>& call) {
  Lock lock(mutex_);
  AwaitCalm(lock);
  RETURN_IF_ERROR(Obstacle());
  absl::Status outcome;
  const absl::Status ran = Run(
      lock, [&](ClientSession& session) { outcome = call(session); }, std::nullopt);
  return ran.ok() ? outcome : ran;
}

void Connection::Detach(std::string id) {
  const Lock lock(mutex_);
  if (!down_.ok()) return;
  detaches_.push_back(std::move(id));
  for_thread_.notify_one();
}

bool Connection::FetchRules(const std::string& id, const std::shared_ptr<RulesSlot>& slot) {
  const Lock lock(mutex_);
  if (!down_.ok() || fetches_.size() >= kMostFetchesWaiting) return false;
  slot->FetchAgainAt(SteadyTime::max());
  fetches_.push_back({id, slot});
  for_thread_.notify_one();
  return true;
}

void Connection::KeepConnected() {
  BecomeBackgroundThread("mhics-stream");
  // Zones that lost one server together should not all return to it together.
  std::minstd_rand jitter(client_);
  milliseconds backoff = kFirstBackoff;
  Lock lock(mutex_);
  while (!stopping_) {
    const bool served = Serve(lock);
    if (stopping_) return;
    const absl::Status cause = down_;
    lock.unlock();
    if (!absl::IsFailedPrecondition(cause)) log_.RecordOutage(cause);  // Close is no outage.
    lock.lock();
    tried_all_ = true;
    for_caller_.notify_one();
    backoff = std::min(served ? kFirstBackoff : 2 * backoff, options_.max_backoff);
    const double share = std::uniform_real_distribution(0.5, 1.0)(jitter);
    for_thread_.wait_for(lock, backoff * share, [this] { return stopping_; });
  }
}

bool Connection::Serve(Lock& lock) {
  lock.unlock();
  absl::StatusOr<std::unique_ptr<Link>> made =
      MakeStreamLink(addresses_, options_.credentials, options_.timeout);
  lock.lock();
  if (!made.ok()) {
    down_ = made.status();
    return false;
  }
  Link& link = **made;
  link_ = &link;
  if (stopping_) link.Cancel();
  v1::StreamOrigin origin;
  origin.set_client(client_);
  origin.set_sequence(stream_ + 1);
  auto session = std::make_unique<ClientSession>(*std::move(made), options_, origin);

  lock.unlock();
  const absl::Status opened = link.Open(std::min(options_.timeout, kLongestRound));
  lock.lock();
  down_ = opened;
  const bool served = opened.ok() && ServeStream(*session, lock);
  link_ = nullptr;
  lock.unlock();
  session.reset();
  lock.lock();
  return served;
}

bool Connection::ServeStream(ClientSession& session, Lock& lock) {
  ++stream_;
  bool served = false;
  uint64_t errands = 0;
  while (session.failure().ok() && !stopping_) {
    late_ = false;
    for_caller_.notify_one();
    if (!detaches_.empty()) {
      const std::vector<std::string> ids = std::exchange(detaches_, {});
      lock.unlock();
      session.Detach(ids);
      lock.lock();
    } else if (errand_ == Errand::kWaiting &&
               (fetches_.empty() || errands < kErrandsBetweenFetches)) {
      ++errands;
      errand_ = Errand::kUnderWay;
      lock.unlock();
      work_(session);
      lock.lock();
      if (errand_ == Errand::kUnderWay) errand_ = Errand::kDone;
      served = served || session.failure().ok();
    } else if (!fetches_.empty()) {
      errands = 0;
      FetchSomeRules(session, lock);
    } else {
      for_thread_.wait(lock);
    }
  }
  down_ =
      session.failure().ok() ? absl::CancelledError("the client is closing") : session.failure();
  late_ = false;
  if (errand_ == Errand::kWaiting) errand_ = Errand::kNone;
  detaches_.clear();
  for (const Fetch& fetch : std::exchange(fetches_, {}))
    fetch.slot->FetchAgainAt(SteadyTime::min());
  for_caller_.notify_one();
  return served;
}

void Connection::FetchSomeRules(ClientSession& session, Lock& lock) {
  std::vector<std::string> ids;
  std::vector<std::shared_ptr<RulesSlot>> slots;
  for (; !fetches_.empty() && ids.size() < kFetchesInRequest; fetches_.pop_front()) {
    ids.push_back(std::move(fetches_.front().id));
    slots.push_back(std::move(fetches_.front().slot));
  }
  lock.unlock();
  const std::vector<ClientSession::EncodedRules> fetched = session.FetchRules(ids);
  for (size_t npc = 0; npc < ids.size(); ++npc) {
    const auto& [version, bytes] = fetched[npc];
    std::shared_ptr<FallbackRules> rules = version ? decoder_.Decode(version, bytes) : nullptr;
    if (rules) slots[npc]->Store(std::move(rules));
    const milliseconds pause =
        version ? options_.rules_refresh : std::min(kRulesRetry, options_.rules_refresh);
    slots[npc]->FetchAgainAt(steady_clock::now() + pause);
  }
  lock.lock();
}

}  // namespace mhics::internal
