#include "mhics/server/host/streams.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

size_t MemoryBytes(const TappedFrame& frame) {
  size_t bytes = sizeof(frame);
  for (const TappedNpc& npc : frame.npcs) {
    const Observation seen = npc.observation.View();
    const size_t entries = seen.perceptions.keys.size() + seen.signals.keys.size() +
                           seen.targets.size() + seen.target_perceptions.keys.size() +
                           seen.unavailable.size() + seen.finished.size() + seen.refused.size() +
                           seen.running.size() + seen.ended.size();
    bytes += sizeof(npc) + npc.id.size() + npc.shared_brain.size() + entries * sizeof(ActionRef);
    if (npc.lasting) bytes += npc.lasting->ByteSizeLong();
  }
  return bytes;
}

}  // namespace

absl::StatusOr<std::optional<TappedFrame>> FrameTap::Next(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  wake_.wait_for(lock, patience, [this] { return !frames_.empty() || !end_.ok(); });
  if (frames_.empty()) {
    if (!end_.ok()) return end_;
    return std::nullopt;
  }
  TappedFrame frame = std::move(frames_.front());
  frames_.pop_front();
  bytes_ -= MemoryBytes(frame);
  return frame;
}

bool FrameTap::Push(TappedFrame frame) {
  const size_t bytes = MemoryBytes(frame);
  const std::lock_guard lock(mutex_);
  if (end_.ok() && bytes_ + bytes > max_bytes_) {
    end_ = absl::ResourceExhaustedError(
        "the recording fell behind the game and was ended; it is complete up to here");
  }
  if (end_.ok()) {
    bytes_ += bytes;
    frames_.push_back(std::move(frame));
  }
  wake_.notify_one();
  return end_.ok();
}

void FrameTap::End(absl::Status why) {
  const std::lock_guard lock(mutex_);
  end_.Update(std::move(why));
  wake_.notify_one();
}

std::shared_ptr<FrameTap> OpenStream::tap() {
  if (!tapped_) return nullptr;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<FrameTap> tap = tap_.lock();
  tapped_ = tap != nullptr;
  return tap;
}

bool OpenStream::SetTap(const std::shared_ptr<FrameTap>& tap) {
  const std::lock_guard lock(mutex_);
  if (!tap_.expired()) return false;
  tap_ = tap;
  tapped_ = true;
  return true;
}

std::vector<StreamSummary> Streams::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<StreamSummary> summaries;
  summaries.reserve(open_.size());
  for (const auto& entry : open_) summaries.push_back(entry.second.summary());
  return summaries;
}

absl::StatusOr<std::shared_ptr<FrameTap>> Streams::Tap(uint64_t id, size_t max_bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find(id);
  if (found == open_.end()) return absl::NotFoundError(absl::StrCat("stream ", id, " is not open"));
  auto tap = std::make_shared<FrameTap>(max_bytes);
  if (!found->second.SetTap(tap)) {
    return absl::AlreadyExistsError(absl::StrCat("stream ", id, " is being recorded already"));
  }
  return tap;
}

std::shared_ptr<FrameTap> Streams::TapNext(size_t max_bytes) {
  auto tap = std::make_shared<FrameTap>(max_bytes);
  const std::lock_guard lock(mutex_);
  std::erase_if(waiting_, [](const std::weak_ptr<FrameTap>& other) { return other.expired(); });
  waiting_.push_back(tap);
  return tap;
}

OpenStream& Streams::Open(std::string&& peer) {
  const std::lock_guard lock(mutex_);
  const uint64_t id = ++opened_;
  OpenStream& stream = open_.try_emplace(id, id, std::move(peer)).first->second;
  std::shared_ptr<FrameTap> tap;
  for (; tap == nullptr && !waiting_.empty(); waiting_.pop_front()) tap = waiting_.front().lock();
  if (tap != nullptr) stream.SetTap(tap);
  return stream;
}

void Streams::Close(OpenStream& stream) {
  const std::lock_guard lock(mutex_);
  if (const auto tap = stream.tap()) tap->End(absl::OutOfRangeError("the stream has ended"));
  open_.erase(stream.summary().id);
}

}  // namespace mhics
