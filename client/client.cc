#include "mhics/client/client.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <thread>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "mhics/client/frame_data.h"
#include "mhics/client/session.h"
#include "mhics/client/thread_setup.h"
#include "mhics/client/transport/route.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

using internal::ClientSession;

absl::Status CheckOptions(const ClientOptions& options) {
  if (options.max_frames_in_flight < 1) {
    return absl::InvalidArgumentError("max_frames_in_flight must be at least 1");
  }
  for (const auto& [name, time] :
       {std::pair("timeout", options.timeout), std::pair("reply_deadline", options.reply_deadline),
        std::pair("rules_refresh", options.rules_refresh),
        std::pair("max_backoff", options.max_backoff)}) {
    if (time.count() <= 0)
      return absl::InvalidArgumentError(absl::StrCat(name, " must be positive"));
  }
  if (std::ranges::find(options.known_archetypes, nullptr) != options.known_archetypes.end()) {
    return absl::InvalidArgumentError("one of known_archetypes is null");
  }
  return absl::OkStatus();
}

absl::Status CheckArchetypes(const std::vector<std::shared_ptr<const Archetype>>& archetypes) {
  if (archetypes.empty()) return absl::InvalidArgumentError("there must be at least one archetype");
  for (const std::shared_ptr<const Archetype>& archetype : archetypes) {
    if (archetype == nullptr) return absl::InvalidArgumentError("an archetype is null");
    if (&*std::ranges::find(archetypes, archetype->name(), &Archetype::name) != &archetype) {
      return absl::InvalidArgumentError(
          absl::StrCat("two archetypes are called ", Quoted(archetype->name())));
    }
  }
  return absl::OkStatus();
}

// A time point overflows past a few centuries, and milliseconds::max() is a fair way to say never.
ClientOptions WithinAYear(ClientOptions options) {
  for (std::chrono::milliseconds* time :
       {&options.timeout, &options.reply_deadline, &options.rules_refresh, &options.max_backoff}) {
    *time = std::min<std::chrono::milliseconds>(*time, std::chrono::years(1));
  }
  return options;
}

}  // namespace

// Keeps the session's waiting off the game's thread, by running it on a worker. Only the game's
// thread calls this, so once the worker is idle that thread can borrow the session, and a lockstep
// frame costs no hop between threads. The lock is never held for more than a swap.
class Client::Impl {
 public:
  Impl(ClientSession::Kind kind, std::vector<std::string> addresses, ClientOptions options)
      : options_(WithinAYear(std::move(options))),
        session_(kind, std::move(addresses), options_),
        worker_([this] { Work(); }) {}

  ~Impl() {
    MutexLock lock(mutex_);
    stopping_ = true;
    lock.Unlock();
    has_work_.Signal();
    session_.Cancel();
    worker_.join();
  }

  absl::Status Submit(internal::FrameData& frame) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Job>());
    spare_.back()->due = std::chrono::steady_clock::now() + options_.reply_deadline;
    MutexLock lock(mutex_);
    RETURN_IF_ERROR(failure_);
    if (frames_in_flight_ >= options_.max_frames_in_flight) {
      return absl::ResourceExhaustedError(
          absl::StrCat(frames_in_flight_, " frames are in flight; poll for a reply first"));
    }
    std::swap(spare_.back()->frame, frame);
    queued_.push_back(std::move(spare_.back()));
    lock.Unlock();
    spare_.pop_back();
    ++frames_in_flight_;
    has_work_.Signal();
    return absl::OkStatus();
  }

  bool Poll(internal::ReplyData& reply) {
    MutexLock lock(mutex_);
    if (answered_.empty()) return false;
    spare_.push_back(std::move(answered_.front()));
    answered_.pop_front();
    lock.Unlock();
    --frames_in_flight_;
    std::swap(spare_.back()->reply, reply);
    return true;
  }

  void Detach(std::string_view id) {
    MutexLock lock(mutex_);
    if (queued_.empty() || queued_.back()->detach.empty()) {
      queued_.push_back(std::make_unique<Job>());
    }
    queued_.back()->detach.emplace_back(id);
    lock.Unlock();
    has_work_.Signal();
  }

  // Runs `call` on this thread, after the jobs that are queued.
  absl::Status Borrow(absl::FunctionRef<absl::Status(ClientSession&)> call) {
    MutexLock lock(mutex_);
    borrowed_ = true;
    while (working_ || !queued_.empty()) idle_.Wait(mutex_);
    lock.Unlock();
    absl::Status status = call(session_);
    lock.Lock();
    borrowed_ = false;
    CopySessionState();
    if (has_background_work_) has_work_.Signal();
    return status;
  }

 private:
  // A frame; or, if `detach` is not empty, NPCs to give up.
  struct Job {
    internal::FrameData frame;
    internal::SteadyTime due;
    internal::ReplyData reply;
    std::vector<std::string> detach;
  };

  void Work() {
    internal::BecomeBackgroundThread("mhics-client");
    MutexLock lock(mutex_);
    while (!stopping_) {
      std::unique_ptr<Job> job;
      if (!queued_.empty()) {
        job = std::move(queued_.front());
        queued_.pop_front();
      } else if (borrowed_ || !has_background_work_) {
        has_work_.Wait(mutex_);
        continue;
      }
      working_ = true;
      lock.Unlock();

      if (job == nullptr) {
        session_.DoBackgroundWork();
      } else if (job->detach.empty()) {
        session_.Decide(job->frame, job->due, job->reply);
        job->frame.Clear();
      } else {
        session_.Detach(job->detach);
        job.reset();
      }

      lock.Lock();
      if (job) answered_.push_back(std::move(job));
      CopySessionState();
      working_ = false;
      idle_.Signal();
    }
  }

  // For the thread that has just used the session.
  void CopySessionState() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    failure_ = session_.failure();
    has_background_work_ = session_.has_background_work();
  }

  const ClientOptions options_;
  ClientSession session_;  // The worker's while `working_`, and otherwise free to borrow.

  // The game's thread alone uses these.
  int frames_in_flight_ = 0;
  std::vector<std::unique_ptr<Job>> spare_;

  Mutex mutex_;
  CondVar has_work_;
  CondVar idle_;
  std::deque<std::unique_ptr<Job>> queued_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::unique_ptr<Job>> answered_ ABSL_GUARDED_BY(mutex_);
  bool working_ ABSL_GUARDED_BY(mutex_) = false;
  bool borrowed_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  bool has_background_work_ ABSL_GUARDED_BY(mutex_) = false;

  std::thread worker_;
};

void LogToStderr(std::string_view line) {
  std::fprintf(stderr, "mhics: %.*s\n", static_cast<int>(line.size()), line.data());
}

absl::StatusOr<Client> Client::Start(std::vector<std::shared_ptr<const Archetype>> archetypes,
                                     std::vector<std::string> addresses,
                                     const ClientOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  RETURN_IF_ERROR(CheckArchetypes(archetypes));
  if (addresses.empty()) return absl::InvalidArgumentError("there must be at least one address");
  for (const std::string& address : addresses) {
    RETURN_IF_ERROR(internal::PlanRoute(address, options.credentials).status());
  }
  ClientOptions own = options;
  own.known_archetypes = std::move(archetypes);
  return Client(std::make_unique<Impl>(ClientSession::Kind::kStart, std::move(addresses), own));
}

absl::StatusOr<Client> Client::Connect(std::string_view address, const ClientOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  auto impl = std::make_unique<Impl>(ClientSession::Kind::kConnect,
                                     std::vector{std::string(address)}, options);
  RETURN_IF_ERROR(impl->Borrow(&ClientSession::Connect));
  return Client(std::move(impl));
}

absl::StatusOr<Client> Client::InProcess(std::vector<std::shared_ptr<const Archetype>> archetypes,
                                         const ClientOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  RETURN_IF_ERROR(CheckArchetypes(archetypes));
  ClientOptions own = options;
  own.known_archetypes = std::move(archetypes);
  return Client(
      std::make_unique<Impl>(ClientSession::Kind::kInProcess, std::vector<std::string>(), own));
}

Client::Client(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::Status Client::Submit(Frame& frame) { return impl_->Submit(frame.data()); }
bool Client::Poll(Reply& reply) { return impl_->Poll(reply.data()); }
void Client::Detach(std::string_view id) { impl_->Detach(id); }
absl::Status Client::Flush() { return impl_->Borrow(&ClientSession::Flush); }
absl::Status Client::Close() { return impl_->Borrow(&ClientSession::Close); }

absl::Status Client::Explain(std::string_view id, v1::Explanation& explanation) {
  return impl_->Borrow([&](ClientSession& session) { return session.Explain(id, explanation); });
}

absl::Status Client::Decide(const Frame& frame, Reply& reply) {
  return impl_->Borrow([&](ClientSession& session) {
    session.Decide(frame.data(), internal::kNoDeadline, reply.data());
    return reply.status();
  });
}

}  // namespace mhics
