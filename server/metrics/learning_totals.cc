#include "mhics/server/metrics/learning_totals.h"

#include <algorithm>
#include <cmath>

namespace mhics {
namespace {

// An NPC frame's weight in the means falls by a factor of e in this time.
constexpr std::chrono::duration<double> kMemory(10);

template <typename Spec>
std::vector<size_t> SlotsOf(const std::vector<Spec>& specs, std::map<std::string, size_t>& known) {
  std::vector<size_t> slots;
  slots.reserve(specs.size());
  for (const Spec& spec : specs) {
    slots.push_back(known.try_emplace(spec.name, known.size()).first->second);
  }
  return slots;
}

template <typename Counts>
std::vector<Counts> Gather(const std::vector<Counts>& all, const std::vector<size_t>& slots) {
  std::vector<Counts> gathered;
  gathered.reserve(slots.size());
  for (const size_t slot : slots) gathered.push_back(all[slot]);
  return gathered;
}

}  // namespace

void LearningTotals::Record(const FrameTally& tally, Clock::time_point now) {
  for (const FrameTally::OfVersion& entry : tally.versions) {
    for (size_t group = 0; group < entry.groups.size(); ++group) {
      if (entry.groups[group].npc_frames == 0) continue;
      const MutexLock lock(mutex_);
      const OfVersion& slots = Find(*entry.version);
      Add(entry.groups[group], slots, now, slots.named->groups[group]);
    }
  }
}

ArchetypeTotals LearningTotals::Read(const ArchetypeVersion& version) {
  ArchetypeTotals read = {.archetype = version.archetype};
  const MutexLock lock(mutex_);
  const OfVersion& slots = Find(version);
  for (size_t group = 0; group < read.groups.size(); ++group) {
    GroupCounts& counts = read.groups[group];
    counts = slots.named->groups[group].counts;
    counts.motivations = Gather(counts.motivations, slots.motivation_slots);
    counts.actions = Gather(counts.actions, slots.action_slots);
  }
  return read;
}

const LearningTotals::OfVersion& LearningTotals::Find(const ArchetypeVersion& version) {
  OfVersion& slots = versions_[version.id];
  if (slots.named != nullptr) return slots;
  const ArchetypeSpec& spec = version.archetype->spec();
  OfName& named = names_[spec.name];
  slots = {&named, SlotsOf(spec.motivations, named.motivation_slots),
           SlotsOf(spec.actions, named.action_slots)};
  for (Totals& totals : named.groups) {
    totals.counts.motivations.resize(named.motivation_slots.size());
    totals.weights.resize(named.motivation_slots.size());
    totals.counts.actions.resize(named.action_slots.size());
  }
  return slots;
}

void LearningTotals::Add(const GroupCounts& frame, const OfVersion& slots, Clock::time_point now,
                         Totals& totals) {
  GroupCounts& counts = totals.counts;
  counts.AddTotals(frame);
  for (size_t a = 0; a < frame.actions.size(); ++a) {
    ActionCounts& action = counts.actions[slots.action_slots[a]];
    action.starts += frame.actions[a].starts;
    action.seconds += frame.actions[a].seconds;
  }

  now = std::max(now, totals.updated);  // Threads read the clock before they queue for the lock.
  const double fading = std::exp((totals.updated - now) / kMemory);
  totals.updated = now;
  for (size_t m = 0; m < frame.motivations.size(); ++m) {
    const MotivationCounts& added = frame.motivations[m];
    MotivationCounts& motivation = counts.motivations[slots.motivation_slots[m]];
    motivation.gain += added.gain;
    motivation.loss += added.loss;
    motivation.rules_made += added.rules_made;
    motivation.rules_deleted += added.rules_deleted;
    motivation.reheats += added.reheats;
    motivation.level_seconds += added.level_seconds;
    double& weight = totals.weights[slots.motivation_slots[m]];
    const double kept = weight * fading;
    weight = kept + static_cast<double>(frame.sampled);
    motivation.means.Mix(kept / weight, 1 / weight, added.means);
  }
}

}  // namespace mhics
