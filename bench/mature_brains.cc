#include "mhics/bench/mature_brains.h"

#include <array>
#include <random>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/brain_state.h"
#include "mhics/server/host/host.h"
#include "mhics/server/host/records.h"
#include "mhics/storage/rocksdb_store.h"

namespace mhics::bench {
namespace {

constexpr int kTrainingFrames = 20'000;
constexpr int kSettlingFrames = 300;
constexpr int kMostAttempts = 100'000;
constexpr size_t kCommitRows = 512;

// Pruning keeps a brain far from full in any simple game. This fills it as discovery would in a
// rich one: each new rule adds a condition to one that is there. Returns whether there were enough
// to add.
bool Fill(Brain& brain, uint64_t seed) {
  const internal::Layout& layout = brain.archetype()->layout();
  const internal::Vocabulary& vocabulary = layout.vocabulary;
  const int wanted = brain.archetype()->spec().learning.max_rules * 19 / 20;
  std::minstd_rand random(seed + 1);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (internal::MotivationKnowledge& known : brain.state().MutableKnowledge().motivations) {
    internal::ClassifierSystem& rules = known.rules;
    for (int attempt = 0; rules.size() < wanted; ++attempt) {
      if (attempt == kMostAttempts || vocabulary.own_perceptions() == 0) return false;
      const int parent = below(rules.size());
      const int perception = below(layout.actions[rules.vote(parent).action].takes_target
                                       ? vocabulary.perceptions()
                                       : vocabulary.own_perceptions());
      const auto value = static_cast<internal::Sensed>(1 + below(vocabulary.values(perception)));
      if (rules.record(parent).conditions < 3 &&
          !rules.conditions().Constrains(vocabulary, parent, perception) &&
          rules.FindSpecialization(layout, parent, perception, value) < 0) {
        rules.Specialize(layout, parent, perception, value, below(2) == 0 ? -0.5F : 0.5F);
      }
    }
  }
  return true;
}

// One frame a second, up to time 0.
absl::Status Play(Veteran& veteran, int frames) {
  Workspace workspace;
  ObservationBuilder seen;
  Decision decision;
  for (int time = 1 - frames; time <= 0; ++time) {
    veteran.game.Observe(time, seen);
    if (absl::Status status = veteran.brain.Decide(seen.View(), workspace, decision);
        !status.ok()) {
      return status;
    }
    veteran.game.Act(decision);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Veteran>> TrainVeterans(
    const std::shared_ptr<const Archetype>& archetype, int count, uint64_t seed) {
  std::vector<Veteran> veterans;
  for (int i = 0; i < count; ++i) {
    Veteran veteran{Brain(archetype, seed, NpcId(i)), Skirmish(archetype, seed + i)};
    if (absl::Status status = Play(veteran, kTrainingFrames); !status.ok()) return status;
    if (!Fill(veteran.brain, seed + i)) {
      return absl::FailedPreconditionError(
          absl::StrCat(archetype->name(), " has too few perceptions to fill a brain with rules"));
    }
    if (absl::Status status = Play(veteran, kSettlingFrames); !status.ok()) return status;
    veterans.push_back(std::move(veteran));
  }
  return veterans;
}

std::string NpcId(int npc) { return absl::StrCat("npc-", absl::Dec(npc, absl::kZeroPad6)); }

absl::Status StoreVeterans(std::span<const Veteran> veterans, int npcs,
                           const std::string& data_folder) {
  const auto store = OpenRocksDbStore(data_folder);
  if (!store.ok()) return store.status();
  const std::array archetypes = {veterans.front().brain.archetype()};
  const auto host = Host::Open(**store, archetypes, {});
  if (!host.ok()) return host.status();
  const ArchetypeVersion* version = (*host)->catalog().Latest(archetypes.front()->name());
  std::vector<Change> changes;
  for (int npc = 0; npc < npcs; ++npc) {
    AppendBrain(NpcId(npc), {version, veterans[npc % veterans.size()].brain}, changes);
    if (changes.size() < kCommitRows && npc + 1 < npcs) continue;
    if (absl::Status status = (*store)->Commit(changes); !status.ok()) return status;
    changes.clear();
  }
  return absl::OkStatus();
}

}  // namespace mhics::bench
