// The input is a serialized mhics.v1.PackedFrame. A handle picks one of a few trained brains.

#include <map>

#include "mhics/codec/brain_codec.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/engine/step.h"
#include "mhics/tests/fuzz/game.h"
#include "mhics/tests/fuzz/target.h"

namespace mhics::fuzz {
namespace {

constexpr int kMostNpcsPlayed = 8;

const std::vector<Brain>& FrameBrains() {
  static const auto kBrains = [] {
    std::vector<Brain> brains;
    for (const auto& archetype : SampleArchetypes()) brains.push_back(PlayedBrain(archetype, 40));
    return brains;
  }();
  return kBrains;
}

std::vector<std::string> FrameSeeds() {
  std::vector<std::string> seeds;
  for (uint64_t seed = 0; seed < 16; ++seed) {
    v1::PackedFrame frame;
    for (uint64_t handle = seed; handle <= seed + seed % 3; ++handle) {
      Brain brain = FrameBrains()[handle % FrameBrains().size()];
      Game game(brain, seed);
      game.Play(brain, /*frames=*/2);
      const Observation seen = game.Next();
      frame.set_time(seen.time);
      AppendObservation(handle, seen, frame, /*died=*/seed % 5 == 0);
    }
    seeds.push_back(frame.SerializeAsString());
  }
  return seeds;
}

void MutateFrame(std::string& bytes, Mutator& mutator) {
  mutator.MutateMessage(bytes, v1::PackedFrame::default_instance());
}

v1::PackedFrame Repacked(const PackedFrameReader& reader) {
  v1::PackedFrame frame;
  for (int npc = 0; npc < reader.size(); ++npc) {
    AppendObservation(reader.handle(npc), reader.observation(npc), frame, reader.died(npc));
  }
  return frame;
}

void RequireReplyReadsBack(const Decision& decision, const Archetype& archetype) {
  v1::PackedReply reply;
  AppendDecision(decision, reply);
  PackedReplyReader reader;
  Decision read;
  Require(reader.Open(reply, /*npcs=*/1), "a reply opens");
  Require(reader.Read(0, archetype, read), "a reply can be read");
  Require(read == decision, "a reply says what was decided");
}

bool RunFrame(std::string_view bytes) {
  v1::PackedFrame frame;
  if (!frame.ParseFromString(std::string(bytes))) return false;
  PackedFrameReader reader;
  if (const absl::Status status = reader.Open(frame); !status.ok()) {
    Require(absl::IsInvalidArgument(status) && reader.size() == 0, "a refused frame has no NPCs");
    return false;
  }
  const v1::PackedFrame repacked = Repacked(reader);
  PackedFrameReader again;
  Require(again.Open(repacked), "a frame opens after it is packed again");
  Require(Repacked(again).SerializeAsString() == repacked.SerializeAsString(),
          "a frame says the same after it is packed again");

  std::map<size_t, Brain> served;
  Workspace workspace;
  Decision decision;
  for (int npc = 0; npc < reader.size() && npc < kMostNpcsPlayed; ++npc) {
    const size_t which = reader.handle(npc) % FrameBrains().size();
    const Brain& before = served.contains(which) ? served.at(which) : FrameBrains()[which];
    Brain brain = before;
    const Observation seen = reader.observation(npc);
    const absl::Status status = Step(brain, nullptr, seen, reader.died(npc), workspace, decision);
    if (!status.ok()) {
      Require(absl::IsInvalidArgument(status) && EncodeBrain(brain) == EncodeBrain(before),
              "refused input leaves a brain as it was");
      continue;
    }
    RequireSoundDecision(brain.archetype()->spec(), seen, decision);
    RequireReplyReadsBack(decision, *brain.archetype());
    served.insert_or_assign(which, std::move(brain));
  }
  for (const auto& entry : served) RequireSoundBrain(entry.second, /*frames=*/3);
  return !served.empty();
}

}  // namespace

Target FrameTarget() { return {"frame", FrameSeeds, MutateFrame, RunFrame}; }

}  // namespace mhics::fuzz
