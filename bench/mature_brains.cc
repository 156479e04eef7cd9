#include "mhics/bench/mature_brains.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "mhics/server/host/host.h"
#include "mhics/server/host/records.h"
#include "mhics/storage/rocksdb_store.h"

namespace mhics::bench {
namespace {

constexpr int kFirstFrames = 100'000;
constexpr int kMostFrames = 3'200'000;
constexpr size_t kCommitRows = 512;

bool IsMature(const Brain& brain) {
  const ArchetypeSpec& spec = brain.archetype()->spec();
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    if (brain.rule_count(m) * 10 < spec.learning.max_rules * 9) return false;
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
    for (int frames = kFirstFrames; !IsMature(veteran.brain); frames *= 2) {
      if (frames > kMostFrames) {
        return absl::FailedPreconditionError(
            absl::StrCat("brains of ", archetype->name(), " do not fill up with rules"));
      }
      if (absl::Status status = Play(veteran, frames); !status.ok()) return status;
    }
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
