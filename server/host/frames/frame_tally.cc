#include "mhics/server/host/frames/frame_tally.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/explanation.h"
#include "mhics/engine/last_input.h"
#include "mhics/engine/population/trials.h"
#include "mhics/engine/standing.h"

namespace mhics {
namespace {

// Reading a brain's levels and rules costs a quiet frame a fifth of its time. Past this many NPCs,
// one stands for each kSampleWeight.
constexpr uint64_t kAlwaysSampled = 32;
constexpr uint64_t kSampleWeight = 32;

void Begin(const ArchetypeSpec& spec, GroupCounts& counts) {
  counts = {.motivations = std::move(counts.motivations), .actions = std::move(counts.actions)};
  counts.motivations.assign(spec.motivations.size(), {});
  counts.actions.assign(spec.actions.size(), {});
}

void AddCounts(const GroupCounts& part, GroupCounts& sums) {
  sums.AddTotals(part);
  for (size_t a = 0; a < sums.actions.size(); ++a) {
    sums.actions[a].starts += part.actions[a].starts;
    sums.actions[a].seconds += part.actions[a].seconds;
  }
  for (size_t m = 0; m < sums.motivations.size(); ++m) {
    const MotivationCounts& added = part.motivations[m];
    MotivationCounts& motivation = sums.motivations[m];
    motivation.gain += added.gain;
    motivation.loss += added.loss;
    motivation.rules_made += added.rules_made;
    motivation.rules_deleted += added.rules_deleted;
    motivation.reheats += added.reheats;
    motivation.level_seconds += added.level_seconds;
    motivation.means.Mix(1, 1, added.means);
  }
}

}  // namespace

void GroupCounts::AddTotals(const GroupCounts& other) {
  npc_frames += other.npc_frames;
  sampled += other.sampled;
  npc_seconds += other.npc_seconds;
  decisions += other.decisions;
  explorations += other.explorations;
  switches += other.switches;
  clock_faults += other.clock_faults;
  baseline_seconds += other.baseline_seconds;
  fallbacks += other.fallbacks;
  watched += other.watched;
  agreed += other.agreed;
  wins += other.wins;
  losses += other.losses;
  sampled_seconds += other.sampled_seconds;
  trial_seconds += other.trial_seconds;
  skill_seconds += other.skill_seconds;
  racing_seconds += other.racing_seconds;
  adopted_seconds += other.adopted_seconds;
}

void MotivationMeans::Mix(double kept, double added, const MotivationMeans& other) {
  level = kept * level + added * other.level;
  rules = kept * rules + added * other.rules;
  learned = kept * learned + added * other.learned;
  baseline = kept * baseline + added * other.baseline;
  confidence = kept * confidence + added * other.confidence;
}

FrameTally::OfVersion& FrameTally::Of(const ArchetypeVersion& version) {
  const auto found = std::ranges::find(versions, &version, &OfVersion::version);
  return found != versions.end() ? *found : versions.emplace_back(OfVersion{&version});
}

void FrameTally::Add(const FrameTally& other) {
  for (const OfVersion& added : other.versions) {
    for (size_t group = 0; group < added.groups.size(); ++group) {
      if (added.groups[group].npc_frames == 0) continue;
      GroupCounts& counts = Of(*added.version).groups[group];
      if (counts.npc_frames == 0) Begin(added.version->archetype->spec(), counts);
      AddCounts(added.groups[group], counts);
    }
  }
}

void FrameTally::Clear() {
  constexpr size_t kKeptUnused = 16;
  if (versions.size() > kKeptUnused) {
    std::erase_if(versions, [](const OfVersion& entry) {
      return entry.groups[kLearningGroup].npc_frames + entry.groups[kControlGroup].npc_frames == 0;
    });
  }
  for (OfVersion& entry : versions) {
    for (GroupCounts& counts : entry.groups) counts.npc_frames = 0;
  }
  phase = phase * 6364136223846793005U + 1;  // Knuth's generator, whose high bits are good.
  loading = 0;
  errors.fill(0);
}

void FrameTally::Count(const ArchetypeVersion& version, const Brain& brain, const Member* member,
                       const Activity& activity, const Decision& decision,
                       std::optional<bool> won) {
  const ArchetypeSpec& spec = version.archetype->spec();
  const bool control = member != nullptr ? member->in_control_group() : brain.in_control_group();
  GroupCounts& counts = Of(version).groups[control ? kControlGroup : kLearningGroup];
  if (counts.npc_frames == 0) Begin(spec, counts);
  ++counts.npc_frames;
  counts.npc_seconds += activity.elapsed;
  counts.decisions += static_cast<uint64_t>(activity.decided);
  counts.explorations += static_cast<uint64_t>(activity.explored);
  counts.switches += activity.displaced;
  counts.fallbacks += static_cast<uint64_t>(activity.fell_back);
  if (won) ++(*won ? counts.wins : counts.losses);
  if (activity.watched != Activity::Watched::kNo) {
    ++counts.watched;
    counts.agreed += static_cast<uint64_t>(activity.watched != Activity::Watched::kDisagreed);
  }
  if (activity.elapsed == 0 && HasClockFault(brain, member)) ++counts.clock_faults;
  for (const int action : activity.ran) counts.actions[action].seconds += activity.elapsed;
  for (const ChosenAction& chosen : decision.actions) {
    counts.actions[chosen.ref.action].starts += static_cast<uint64_t>(chosen.started);
  }
  for (int m = 0; m < std::ssize(counts.motivations); ++m) {
    const MotivationActivity& done = activity.motivations[m];
    MotivationCounts& sums = counts.motivations[m];
    sums.gain += std::max(done.reward, 0.0);
    sums.loss += std::max(-done.reward, 0.0);
    sums.rules_made += done.rules_made;
    sums.rules_deleted += done.rules_deleted;
    sums.reheats += done.reheats;
  }

  const uint64_t weight = counts.npc_frames <= kAlwaysSampled ? 1 : kSampleWeight;
  if (weight > 1 && (counts.npc_frames + (phase >> 32)) % kSampleWeight != 0) return;
  counts.sampled += weight;
  const double seconds = static_cast<double>(weight) * activity.elapsed;
  counts.sampled_seconds += seconds;
  if (PlaysBaseline(brain, member)) counts.baseline_seconds += seconds;
  counts.skill_seconds +=
      seconds *
      SentSkillOf(brain, member).value_or(spec.difficulty_target ? DifficultyOf(brain).skill : 1);
  if (member != nullptr && !control) {
    if (PlaysInTrials(*member)) counts.trial_seconds += seconds;
    counts.racing_seconds += seconds * RacingCount(brain);
    counts.adopted_seconds += seconds * AdoptedCount(brain);
  }
  for (int m = 0; m < std::ssize(counts.motivations); ++m) {
    const double level =
        member != nullptr ? member->motivation_value(m) : brain.motivation_value(m);
    const size_t rules = control ? spec.motivations[m].rules.size() : brain.rule_count(m);
    const Lead lead = control ? Lead() : LeadOf(brain, m).value_or(Lead());
    counts.motivations[m].level_seconds += seconds * level;
    counts.motivations[m].means.Mix(
        1, static_cast<double>(weight),
        {level, static_cast<double>(rules), lead.learned, lead.baseline, lead.confidence});
  }
}

}  // namespace mhics
