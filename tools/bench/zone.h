#ifndef MHICS_TOOLS_BENCH_ZONE_H_
#define MHICS_TOOLS_BENCH_ZONE_H_

#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/tools/bench/mature_brains.h"
#include "mhics/v1/decision.pb.h"

namespace mhics::bench {

struct LoadOptions {
  int npcs = 10'000;
  int npcs_per_frame = 1'000;      // The NPCs take turns.
  double frames_per_second = 100;  // Of game time.
  double changing = 1;             // The chance that an NPC perceives a change in its frame.
  bool members = false;            // They all share the first mature brain.
};

// The game's side of a stream: NPCs that each play a Skirmish, as packed frames. For one thread.
class Zone {
 public:
  // The NPCs carry on the mature brains' games, as StoreMatureBrains deals them out.
  Zone(std::span<const MatureBrain> mature_brains, const LoadOptions& options);

  // Asks for the NPCs that Attached has not yet been told of, a frame's worth at most. False if
  // there are none.
  bool NextAttach(v1::AttachRequest& request) const;
  absl::Status Attached(const v1::AttachResponse& response);

  // Overwrites `frame` with the next `npcs` NPCs, and moves the game's clock on by their share.
  void NextFrame(int npcs, v1::PackedFrame& frame);
  // Takes the reply to that frame. An NPC that got no decision is an error.
  absl::Status Act(const v1::PackedReply& reply);

 private:
  const LoadOptions options_;
  const std::shared_ptr<const Archetype> archetype_;
  std::vector<Skirmish> games_;
  std::vector<uint64_t> handles_;
  std::mt19937_64 random_{1};
  int64_t first_ = 0;  // Of the last frame, counting every NPC frame so far.
  int size_ = 0;
  ObservationBuilder seen_;
  PackedReplyReader reader_;
  Decision decision_;
};

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_ZONE_H_
