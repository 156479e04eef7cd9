#include "mhics/server/host/frames/streams.h"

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

absl::StatusOr<std::optional<TappedFrame>> FrameTap::Next(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const MutexLock lock(mutex_);
  while (frames_.empty() && end_.ok() && wake_.WaitUntil(mutex_, deadline)) {
  }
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
  const MutexLock lock(mutex_);
  if (end_.ok() && bytes_ + bytes > max_bytes_) {
    end_ = absl::ResourceExhaustedError(
        "the recording fell behind the game and was ended; it is complete up to here");
  }
  if (end_.ok()) {
    bytes_ += bytes;
    frames_.push_back(std::move(frame));
  }
  wake_.Signal();
  return end_.ok();
}

void FrameTap::End(absl::Status why) {
  const MutexLock lock(mutex_);
  end_.Update(std::move(why));
  wake_.Signal();
}

v1::StreamSummary OpenStream::Summary() const {
  v1::StreamSummary summary;
  summary.set_id(id_);
  summary.set_peer(peer_);
  summary.set_npcs(npcs_);
  summary.set_frames(frames_);
  return summary;
}

std::shared_ptr<FrameTap> OpenStream::tap() {
  if (!tapped_) return nullptr;
  const MutexLock lock(mutex_);
  std::shared_ptr<FrameTap> tap = tap_.lock();
  tapped_ = tap != nullptr;
  return tap;
}

bool OpenStream::SetTap(const std::shared_ptr<FrameTap>& tap) {
  const MutexLock lock(mutex_);
  if (!tap_.expired()) return false;
  tap_ = tap;
  tapped_ = true;
  return true;
}

std::vector<v1::StreamSummary> Streams::List() const {
  const MutexLock lock(mutex_);
  std::vector<v1::StreamSummary> summaries;
  summaries.reserve(open_.size());
  for (const auto& entry : open_) summaries.push_back(entry.second.Summary());
  return summaries;
}

absl::StatusOr<std::shared_ptr<FrameTap>> Streams::Tap(uint64_t id, size_t max_bytes) {
  const MutexLock lock(mutex_);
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
  const MutexLock lock(mutex_);
  std::erase_if(waiting_, [](const std::weak_ptr<FrameTap>& other) { return other.expired(); });
  waiting_.push_back(tap);
  return tap;
}

OpenStream& Streams::Open(std::string&& peer) {
  const MutexLock lock(mutex_);
  const uint64_t id = ++opened_;
  OpenStream& stream = open_.try_emplace(id, id, std::move(peer)).first->second;
  std::shared_ptr<FrameTap> tap;
  for (; tap == nullptr && !waiting_.empty(); waiting_.pop_front()) tap = waiting_.front().lock();
  if (tap != nullptr) stream.SetTap(tap);
  return stream;
}

void Streams::Close(OpenStream& stream) {
  const MutexLock lock(mutex_);
  if (const auto tap = stream.tap()) tap->End(absl::OutOfRangeError("the stream has ended"));
  open_.erase(stream.id());
}

}  // namespace mhics
