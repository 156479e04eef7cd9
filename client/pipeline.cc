#include "mhics/client/pipeline.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/client/thread_setup.h"

namespace mhics::internal {

ClientPipeline::ClientPipeline(std::unique_ptr<Decider> decider, const ClientOptions& options)
    : decider_(std::move(decider)),
      max_frames_in_flight_(options.max_frames_in_flight),
      reply_deadline_(options.reply_deadline),
      worker_([this] { Work(); }) {}

ClientPipeline::~ClientPipeline() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  decider_->Cancel();
  worker_.join();
}

absl::Status ClientPipeline::Submit(FrameData& frame) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Job>());
  spare_.back()->due = std::chrono::steady_clock::now() + reply_deadline_;
  {
    const std::lock_guard lock(mutex_);
    if (!failure_.ok()) return failure_;
    if (frames_in_flight_ >= max_frames_in_flight_) {
      return absl::ResourceExhaustedError(
          absl::StrCat(frames_in_flight_, " frames are in flight; poll for a reply first"));
    }
    std::swap(spare_.back()->frame, frame);
    queued_.push_back(std::move(spare_.back()));
  }
  spare_.pop_back();
  ++frames_in_flight_;
  has_work_.notify_one();
  return absl::OkStatus();
}

bool ClientPipeline::Poll(ReplyData& reply) {
  {
    const std::lock_guard lock(mutex_);
    if (answered_.empty()) return false;
    spare_.push_back(std::move(answered_.front()));
    answered_.pop_front();
  }
  --frames_in_flight_;
  std::swap(spare_.back()->reply, reply);
  return true;
}

void ClientPipeline::Detach(std::string_view id) {
  {
    const std::lock_guard lock(mutex_);
    if (queued_.empty() || queued_.back()->detach.empty()) {
      queued_.push_back(std::make_unique<Job>());
    }
    queued_.back()->detach.emplace_back(id);
  }
  has_work_.notify_one();
}

template <typename Function>
absl::Status ClientPipeline::Borrow(Function function) {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [this] { return queued_.empty() && !working_; });
  lock.unlock();
  absl::Status status = function();
  lock.lock();
  failure_ = decider_->failure();
  return status;
}

absl::Status ClientPipeline::Decide(const FrameData& frame, ReplyData& reply) {
  return Borrow([&] {
    decider_->Decide(frame, std::nullopt, reply);
    return reply.status;
  });
}

absl::Status ClientPipeline::Explain(std::string_view id, v1::Explanation& explanation) {
  return Borrow([&] { return decider_->Explain(id, explanation); });
}

absl::Status ClientPipeline::Flush() {
  return Borrow([this] { return decider_->Flush(); });
}

absl::Status ClientPipeline::Close() {
  return Borrow([this] { return decider_->Close(); });
}

void ClientPipeline::Work() {
  BecomeBackgroundThread("mhics-client");
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [this] { return stopping_ || !queued_.empty(); });
    if (stopping_) return;
    std::unique_ptr<Job> job = std::move(queued_.front());
    queued_.pop_front();
    working_ = true;
    lock.unlock();

    if (job->detach.empty()) {
      decider_->Decide(job->frame, job->due, job->reply);
      job->frame.Clear();
    } else {
      decider_->Detach(job->detach);
      job.reset();
    }

    lock.lock();
    if (job) answered_.push_back(std::move(job));
    failure_ = decider_->failure();
    working_ = false;
    idle_.notify_one();
  }
}

}  // namespace mhics::internal
