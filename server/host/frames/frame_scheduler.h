#ifndef MHICS_SERVER_HOST_FRAMES_FRAME_SCHEDULER_H_
#define MHICS_SERVER_HOST_FRAMES_FRAME_SCHEDULER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mhics/codec/wire/packed_frame.h"
#include "mhics/server/host/frames/frame_pool.h"
#include "mhics/server/host/frames/frame_runner.h"
#include "mhics/server/host/frames/handle_table.h"
#include "mhics/server/host/frames/streams.h"
#include "mhics/server/host/residents/limits.h"

namespace mhics {

// Answers one stream's frames. Their NPCs are divided into tasks, which the pool's threads take as
// they come free. All NPCs of one brain, or of one lane of a crowd, are in one task and in the
// frame's order, so the reply is the same for any number of threads. One thread at a time may call
// it.
class FrameScheduler {
 public:
  FrameScheduler(HandleTable& handles, OpenStream& stream, FramePool& pool, const Limits& limits,
                 const HostStats& stats, DecisionLog& log)
      : handles_(handles),
        stream_(stream),
        pool_(pool),
        limits_(limits),
        stats_(stats),
        log_(log) {}

  // Overwrites `reply` and the tally of `runner`. Takes each NPC's lock in turn, and never waits
  // for the disk.
  void Decide(const v1::PackedFrame& frame, FrameRunner& runner, v1::PackedReply& reply,
              bool shedding = false);

 private:
  // One NPC of a frame that has a slot.
  struct QueuedNpc {
    HandleSlot* slot = nullptr;
    const Resident* brain = nullptr;  // Its own or the shared one; only ever compared.
    int npc = 0;                      // Its position in the frame.
    int lane = 0;
  };

  // What one NPC of a frame is answered.
  // Neighbours may be in different lanes, so none shares a cache line.
  struct alignas(64) Outcome {
    absl::Status status;
    int worker = 0;
    uint32_t first_action = 0;  // Among its worker's.
    uint32_t actions = 0;
    uint32_t quiet_ms = 0;
    bool loading = false;
    std::unique_ptr<v1::Blackboard> blackboard;  // Null if none is sent.
  };

  // Of a member, whose slot has yet to be freed.
  struct Death {
    HandleSlot* slot = nullptr;
    std::shared_ptr<Resident> shared;
  };

  // What one thread works with during a frame. No two share a cache line.
  struct alignas(64) Worker {
    std::unique_ptr<FrameRunner> runner;  // Null in the first worker, which uses the caller's.
    Translations translations;
    std::vector<PackedAction> actions;
    std::vector<Death> deaths;
  };

  void ResolveHandles();
  void GroupByBrain();
  void BeginWorkers(int workers, bool shedding);
  void RunCrowds(int workers, FrameRunner& runner);
  bool RunLanes(int begin, int end, int workers, FrameRunner& runner);
  void Divide(int workers);
  void RunTasks(int workers, FrameRunner& runner);
  void RunTask(int begin, int end, int worker, FrameRunner& runner);
  absl::Status DecideOne(const QueuedNpc& queued, FrameRunner& runner, Outcome& outcome);
  // `shared` is locked too.
  absl::Status DecideLocked(const QueuedNpc& queued, Resident& resident,
                            const std::shared_ptr<Resident>& shared, FrameRunner& runner,
                            Outcome& outcome) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex());
  void WriteReply(FrameRunner& runner, v1::PackedReply& reply);

  HandleTable& handles_;
  OpenStream& stream_;
  FramePool& pool_;
  const Limits& limits_;
  const HostStats& stats_;
  DecisionLog& log_;
  uint64_t species_disturbed_ = stats_.species_disturbed;
  uint64_t frames_ = 0;
  std::weak_ptr<Recording> last_recording_;
  uint64_t recordings_ = 0;  // How many recordings there have been.

  // Of the frame under way. They keep their memory for the next.
  PackedFrameReader reader_;
  std::vector<QueuedNpc> queue_;
  bool has_members_ = false;
  bool leaves_out_ = false;
  std::vector<int> task_starts_;  // Positions in `queue_`, and last its size.
  std::shared_ptr<Resident>
      crowd_;  // While its lanes are the tasks; it is then locked for them all.
  std::vector<QueuedNpc> by_lane_;
  std::vector<Worker> workers_;
  std::vector<Outcome> outcomes_;  // By NPC.
  std::vector<std::optional<RecordedNpc>>
      recorded_;  // By NPC; empty unless the stream is recorded.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_FRAME_SCHEDULER_H_
