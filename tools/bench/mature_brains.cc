#include "mhics/tools/bench/mature_brains.h"

#include <array>
#include <random>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/steering.h"
#include "mhics/server/host/archetypes/records.h"
#include "mhics/server/host/host.h"
#include "mhics/storage/rocksdb_store.h"

namespace mhics::bench {
namespace {

constexpr int kTrainingFrames = 20'000;
constexpr int kSettlingFrames = 300;
constexpr int kMaxAttempts = 100'000;
// Of the rules that fill a brain, this share holds in a mean situation.
constexpr double kMatchShare = 0.18;
constexpr size_t kCommitRows = 512;

// Longer than three of the default horizons, for which a choice's credit stays open.
constexpr int kSeasonSeconds = 60;

const PerceptionSpec& PerceptionOf(const ArchetypeSpec& spec, const Condition& condition) {
  return (condition.on_target ? spec.target_perceptions : spec.perceptions)[condition.perception];
}

double ValueCount(const ArchetypeSpec& spec, const Condition& condition) {
  return static_cast<double>(PerceptionOf(spec, condition).values.size());
}

// Rules read numbers and timers only through thresholds, and only a designer writes a pick.
bool CanNarrow(const PerceptionSpec& perception) {
  return perception.kind != PerceptionKind::kPick && perception.kind != PerceptionKind::kNumber &&
         perception.kind != PerceptionKind::kTimer;
}

// A Skirmish gives each value of a perception equally often, whatever the others are. For memory
// and derived perceptions that is only an estimate.
double MatchShare(const ArchetypeSpec& spec, const RuleSpec& rule) {
  double share = 1;
  for (const Condition& condition : rule.when) {
    share *= static_cast<double>(condition.values.size()) / ValueCount(spec, condition);
  }
  return share;
}

// No simple game fills a brain. This does: each new rule adds a condition to one that is there.
// While the new rules match too seldom, those that match more often are preferred, and the other
// way round. Returns whether there were enough to add.
bool Fill(Brain& brain, uint64_t seed) {
  const ArchetypeSpec& spec = brain.archetype()->spec();
  const int own = static_cast<int>(spec.perceptions.size());
  const int all = own + static_cast<int>(spec.target_perceptions.size());
  const int wanted = spec.learning.max_rules * 19 / 20;
  std::minstd_rand random(seed + 1);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  double surplus = 0;
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    std::vector<LearnedRule> rules = brain.Rules(m);
    for (int attempt = 0; std::ssize(rules) < wanted; ++attempt) {
      if (attempt == kMaxAttempts || own == 0) return false;
      const int parent = below(brain.rule_count(m));
      const int drawn = below(spec.actions[rules[parent].rule.action].takes_target ? all : own);
      Condition condition = drawn < own ? Condition{false, drawn} : Condition{true, drawn - own};
      if (!CanNarrow(PerceptionOf(spec, condition))) continue;
      const auto values = static_cast<int>(ValueCount(spec, condition));
      condition.values = {below(values)};
      const double excess = MatchShare(spec, rules[parent].rule) / values - kMatchShare;
      if (excess * surplus > 0 && attempt < kMaxAttempts / 2) continue;
      if (!AddSpecialization(brain, m, parent, condition, below(2) == 0 ? -0.5F : 0.5F)) continue;
      rules = brain.Rules(m);
      surplus += excess;
    }
  }
  return true;
}

// Up to time 0. As time goes back to before that, the first frame is a reset.
absl::Status Play(MatureBrain& mature_brain, int frames, int frame_rate = 1, double changing = 1,
                  uint64_t seed = 0) {
  Workspace workspace;
  ObservationBuilder seen;
  Decision decision;
  std::mt19937_64 random(seed);
  std::bernoulli_distribution changes(changing);
  for (int frame = 1 - frames; frame <= 0; ++frame) {
    mature_brain.game.Observe(static_cast<double>(frame) / frame_rate, seen, !changes(random));
    RETURN_IF_ERROR(mature_brain.brain.Decide(seen.View(), workspace, decision));
    mature_brain.game.Act(decision);
  }
  return absl::OkStatus();
}

}  // namespace

double MeanMatchShare(const Brain& brain) {
  const ArchetypeSpec& spec = brain.archetype()->spec();
  double matches = 0;
  int rules = 0;
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    for (const LearnedRule& learned : brain.Rules(m)) {
      if (learned.rule.origin == Origin::kAuthored || learned.rule.when.empty()) continue;
      matches += MatchShare(spec, learned.rule);
      ++rules;
    }
  }
  return matches / rules;
}

absl::StatusOr<std::vector<MatureBrain>> TrainMatureBrains(
    const std::shared_ptr<const Archetype>& archetype, int count, uint64_t seed, bool filled) {
  std::vector<MatureBrain> mature_brains;
  for (int i = 0; i < count; ++i) {
    MatureBrain mature_brain{Brain(archetype, seed, NpcId(i)), Skirmish(archetype, seed + i)};
    RETURN_IF_ERROR(Play(mature_brain, kTrainingFrames));
    if (filled && !Fill(mature_brain.brain, seed + i)) {
      return absl::FailedPreconditionError(
          absl::StrCat(archetype->name(), " has too few perceptions to fill a brain with rules"));
    }
    RETURN_IF_ERROR(Play(mature_brain, kSettlingFrames));
    mature_brains.push_back(std::move(mature_brain));
  }
  return mature_brains;
}

absl::StatusOr<std::vector<MatureBrain>> SeasonMatureBrains(
    std::span<const MatureBrain> mature_brains, int count, int frame_rate, double changing,
    int stagger) {
  std::vector<MatureBrain> seasoned;
  for (int i = 0; i < count; ++i) {
    MatureBrain& mature_brain = seasoned.emplace_back(mature_brains[i % mature_brains.size()]);
    mature_brain.game.Reseed(i);
    const int frames = kSeasonSeconds * frame_rate + i * stagger;
    RETURN_IF_ERROR(Play(mature_brain, frames, frame_rate, changing, i));
  }
  return seasoned;
}

std::string NpcId(int npc) { return absl::StrCat("npc-", absl::Dec(npc, absl::kZeroPad6)); }

absl::Status StoreMatureBrains(std::span<const MatureBrain> mature_brains, int npcs,
                               const std::string& data_folder, const Proceed& proceed) {
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStore(data_folder));
  const std::array archetypes = {mature_brains.front().brain.archetype()};
  ASSIGN_OR_RETURN(const auto host, Host::Open(*store, archetypes, {}));
  const ArchetypeVersion* version = host->catalog().Latest(archetypes.front()->name());
  std::vector<Change> changes;
  for (int npc = 0; npc < npcs; ++npc) {
    AppendBrain(NpcId(npc), {version, mature_brains[npc % mature_brains.size()].brain}, changes);
    if (changes.size() < kCommitRows && npc + 1 < npcs) continue;
    RETURN_IF_ERROR(store->Commit(changes));
    changes.clear();
    if (proceed && !proceed(static_cast<double>(npc) / npcs))
      return absl::CancelledError("stopped");
  }
  return absl::OkStatus();
}

}  // namespace mhics::bench
