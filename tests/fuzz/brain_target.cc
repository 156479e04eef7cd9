// The input is a serialized mhics.v1.StoredBrain: what a store's record holds inside its checksum.
// Its version picks one of the sample archetypes.

#include "mhics/codec/brain_codec.h"
#include "mhics/engine/migration.h"
#include "mhics/tests/fuzz/game.h"
#include "mhics/tests/fuzz/target.h"
#include "mhics/v1/store.pb.h"

namespace mhics::fuzz {
namespace {

std::vector<std::string> BrainSeeds() {
  std::vector<std::string> seeds;
  for (size_t version = 0; version < SampleArchetypes().size(); ++version) {
    for (const int frames : {0, 3, 40, 400}) {
      v1::StoredBrain stored;
      stored.set_archetype_version(version);
      stored.set_state(EncodeBrain(PlayedBrain(SampleArchetypes()[version], frames)));
      seeds.push_back(stored.SerializeAsString());
    }
  }
  return seeds;
}

void MutateBrain(std::string& bytes, Mutator& mutator) {
  mutator.MutateMessage(bytes, v1::StoredBrain::default_instance());
}

// For each sample archetype, a patch that removes its first rule and lengthens its horizon.
const std::vector<Migration>& SamplePatches() {
  static const auto kPatches = [] {
    std::vector<Migration> patches;
    for (const auto& archetype : SampleArchetypes()) {
      ArchetypeSpec spec = archetype->spec();
      spec.motivations.at(0).rules.erase(spec.motivations.at(0).rules.begin());
      spec.learning.horizon *= 2;
      patches.emplace_back(archetype, Require(Archetype::Create(spec), "the patch is valid"));
    }
    return patches;
  }();
  return kPatches;
}

bool RunBrain(std::string_view bytes) {
  v1::StoredBrain stored;
  if (!stored.ParseFromString(std::string(bytes))) return false;
  const Migration& patch = SamplePatches()[stored.archetype_version() % SamplePatches().size()];
  const absl::StatusOr<Brain> brain = DecodeBrain(stored.state(), patch.from());
  if (!brain.ok()) {
    Require(absl::IsDataLoss(brain.status()), "a refused brain is reported as damaged");
    return false;
  }
  RequirePlayableBrain(*brain, /*frames=*/10);
  RequirePlayableBrain(patch.Apply(*brain), /*frames=*/2);
  return true;
}

}  // namespace

Target BrainTarget() { return {"brain", BrainSeeds, MutateBrain, RunBrain}; }

}  // namespace mhics::fuzz
