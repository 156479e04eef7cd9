// The open streams, and recordings of their frames. Any thread may call these classes.

#ifndef MHICS_SERVER_HOST_FRAMES_STREAMS_H_
#define MHICS_SERVER_HOST_FRAMES_STREAMS_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/engine/observation.h"
#include "mhics/server/host/archetypes/catalog.h"
#include "mhics/v1/frame.pb.h"
#include "mhics/v1/recording.pb.h"

namespace mhics {

struct RecordedNpc {
  std::string id;
  std::string shared_brain;                   // Empty unless it is a member.
  const ArchetypeVersion* version = nullptr;  // Whose positions `observation` uses.
  ObservationBuilder observation;
  bool died = false;
  // Its LastingInput, the first time that a recording sees it.
  std::optional<v1::NpcFrame> lasting;
};

// Only the NPCs whose input was used: none that was loading or got an error.
struct RecordedFrame {
  double time = 0;
  std::vector<RecordedNpc> npcs;
};

// A bounded queue from a stream to whoever records it. Let go of it to stop the recording.
class Recording {
 public:
  explicit Recording(size_t max_bytes) : max_bytes_(max_bytes) {}

  // The next frame; unset if none came within `timeout`. After the last frame it fails: with
  // kOutOfRange if the stream has ended, and with kResourceExhausted if the queue overflowed.
  absl::StatusOr<std::optional<RecordedFrame>> Next(std::chrono::milliseconds timeout);

  // For the stream. Neither waits for the reader. Push is false once the recording has ended.
  bool Push(RecordedFrame frame);
  void End(absl::Status why);

 private:
  const size_t max_bytes_;
  Mutex mutex_;
  CondVar wake_;
  std::deque<RecordedFrame> frames_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status end_ ABSL_GUARDED_BY(mutex_);
};

// A stream's entry in the listing, and its recording.
class OpenStream {
 public:
  OpenStream(uint64_t id, std::string peer) : id_(id), peer_(std::move(peer)) {}

  // Counts up from 1 while the server runs.
  uint64_t id() const { return id_; }
  v1::StreamSummary Summary() const;
  void set_npcs(uint64_t npcs) { npcs_.store(npcs, std::memory_order_relaxed); }
  uint64_t frames() const { return frames_.load(std::memory_order_relaxed); }
  void set_frames(uint64_t frames) { frames_.store(frames, std::memory_order_relaxed); }

  // Null unless someone is recording; it then takes no lock.
  std::shared_ptr<Recording> recording();
  // False if it has one already.
  bool SetRecording(const std::shared_ptr<Recording>& recording);

 private:
  const uint64_t id_;
  const std::string peer_;
  std::atomic<uint64_t> npcs_ = 0;
  std::atomic<uint64_t> frames_ = 0;
  std::atomic<bool> recorded_ = false;
  Mutex mutex_;
  std::weak_ptr<Recording> recording_ ABSL_GUARDED_BY(mutex_);
};

class Streams {
 public:
  static constexpr size_t kRecordingBytes = size_t{64} << 20;
  // In a cluster, a node's base is its incarnation times this.
  static constexpr uint64_t kIdsOfANode = 1'000'000'000;

  // The first stream's id is one more than `base`.
  explicit Streams(uint64_t base = 0) : opened_(base) {}

  // Oldest first.
  std::vector<v1::StreamSummary> List() const;

  // Receives the stream's frames from the next on. kNotFound if it is not open; kAlreadyExists if
  // it is being recorded.
  absl::StatusOr<std::shared_ptr<Recording>> Record(uint64_t id,
                                                    size_t max_bytes = kRecordingBytes);

  // Receives every frame of the next stream to open that no earlier call is waiting for.
  std::shared_ptr<Recording> RecordNext(size_t max_bytes = kRecordingBytes);

  // For Session. The stream lives until it is closed.
  OpenStream& Open(std::string&& peer);
  void Close(OpenStream& stream);

 private:
  mutable Mutex mutex_;
  std::map<uint64_t, OpenStream> open_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::weak_ptr<Recording>> waiting_ ABSL_GUARDED_BY(mutex_);
  uint64_t opened_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_STREAMS_H_
