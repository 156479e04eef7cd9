#include "mhics/server/host/frames/streams.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

size_t MemoryBytes(const RecordedFrame& frame) {
  size_t bytes = sizeof(frame);
  for (const RecordedNpc& npc : frame.npcs) {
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

absl::StatusOr<std::optional<RecordedFrame>> Recording::Next(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const MutexLock lock(mutex_);
  while (frames_.empty() && end_.ok() && wake_.WaitUntil(mutex_, deadline)) {
  }
  if (frames_.empty()) {
    if (!end_.ok()) return end_;
    return std::nullopt;
  }
  RecordedFrame frame = std::move(frames_.front());
  frames_.pop_front();
  bytes_ -= MemoryBytes(frame);
  return frame;
}

bool Recording::Push(RecordedFrame frame) {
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

void Recording::End(absl::Status why) {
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

std::shared_ptr<Recording> OpenStream::recording() {
  if (!recorded_) return nullptr;
  const MutexLock lock(mutex_);
  std::shared_ptr<Recording> recording = recording_.lock();
  recorded_ = recording != nullptr;
  return recording;
}

bool OpenStream::SetRecording(const std::shared_ptr<Recording>& recording) {
  const MutexLock lock(mutex_);
  if (!recording_.expired()) return false;
  recording_ = recording;
  recorded_ = true;
  return true;
}

std::vector<v1::StreamSummary> Streams::List() const {
  const MutexLock lock(mutex_);
  std::vector<v1::StreamSummary> summaries;
  summaries.reserve(open_.size());
  for (const auto& entry : open_) summaries.push_back(entry.second.Summary());
  return summaries;
}

absl::StatusOr<std::shared_ptr<Recording>> Streams::Record(uint64_t id, size_t max_bytes) {
  const MutexLock lock(mutex_);
  const auto found = open_.find(id);
  if (found == open_.end()) return absl::NotFoundError(absl::StrCat("stream ", id, " is not open"));
  auto recording = std::make_shared<Recording>(max_bytes);
  if (!found->second.SetRecording(recording)) {
    return absl::AlreadyExistsError(absl::StrCat("stream ", id, " is being recorded already"));
  }
  return recording;
}

std::shared_ptr<Recording> Streams::RecordNext(size_t max_bytes) {
  auto recording = std::make_shared<Recording>(max_bytes);
  const MutexLock lock(mutex_);
  std::erase_if(waiting_, [](const std::weak_ptr<Recording>& other) { return other.expired(); });
  waiting_.push_back(recording);
  return recording;
}

OpenStream& Streams::Open(std::string&& peer) {
  const MutexLock lock(mutex_);
  const uint64_t id = ++opened_;
  OpenStream& stream = open_.try_emplace(id, id, std::move(peer)).first->second;
  std::shared_ptr<Recording> recording;
  for (; recording == nullptr && !waiting_.empty(); waiting_.pop_front())
    recording = waiting_.front().lock();
  if (recording != nullptr) stream.SetRecording(recording);
  return stream;
}

void Streams::Close(OpenStream& stream) {
  const MutexLock lock(mutex_);
  if (const auto recording = stream.recording())
    recording->End(absl::OutOfRangeError("the stream has ended"));
  open_.erase(stream.id());
}

}  // namespace mhics
