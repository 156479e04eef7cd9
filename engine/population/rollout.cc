#include "mhics/engine/population/rollout.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {
namespace {

// In standard errors. The evidence is looked at again and again, so the bound is a wide one.
constexpr double kWorseLead = -3.5;
constexpr double kGreatestLead = 8;  // That one motivation counts for.

internal::NpcState& NpcOf(Brain& brain, Member* member) {
  return member != nullptr ? member->state() : brain.state().npc;
}

uint64_t UnitOf(uint64_t rollout, std::string_view cohort, const internal::NpcState& npc) {
  return cohort.empty() ? internal::Mix(rollout + std::bit_cast<uint64_t>(npc.control_hash))
                        : internal::HashText(rollout, cohort);
}

void PlayBy(const std::shared_ptr<const internal::Knowledge>& rules, internal::NpcState& npc) {
  if (npc.stand_in == rules) return;
  npc.stand_in = rules;
  npc.DecideAtOnce();
}

}  // namespace

RolloutEvidence& RolloutEvidence::operator+=(const RolloutEvidence& other) {
  candidates += other.candidates;
  incumbents += other.incumbents;
  tests.resize(std::max(tests.size(), other.tests.size()));
  for (size_t m = 0; m < other.tests.size(); ++m) tests[m] += other.tests[m];
  return *this;
}

double RolloutEvidence::Lead(const ArchetypeSpec& spec) const {
  double sum = 0;
  double weights = 0;
  for (size_t m = 0; m < tests.size(); ++m) {
    const double lead = tests[m].Difference();
    // Two arms that agree to the last digits have errors as small.
    if (std::abs(lead) <= 1e-9 * std::abs(tests[m].Mean(false))) continue;
    sum += spec.motivations[m].personality * lead /
           std::max(tests[m].Error(), std::abs(lead) / kGreatestLead);
    weights += spec.motivations[m].personality;
  }
  return weights > 0 ? sum / weights : 0;
}

bool RolloutEvidence::ProvesWorse(const ArchetypeSpec& spec) const {
  return Lead(spec) < kWorseLead;
}

bool Rollout::Assign(Brain& brain, Member* member, const Observation& observation) const {
  internal::NpcState& npc = NpcOf(brain, member);
  const bool takes_part =
      npc.rollout == id_ && !observation.watch && !npc.InControlGroup(brain.archetype()->spec());
  const uint64_t unit = UnitOf(id_, observation.cohort.value_or(npc.cohort), npc);
  PlayBy(takes_part && internal::Uniform(unit) < share_ ? candidate_.knowledge() : nullptr, npc);
  return takes_part;
}

void Rollout::Count(Brain& brain, Member* member, const Activity& activity,
                    RolloutEvidence& evidence) const {
  internal::NpcState& npc = NpcOf(brain, member);
  const std::vector<MotivationSpec>& motivations = brain.archetype()->spec().motivations;
  const uint64_t unit = UnitOf(id_, npc.cohort, npc);
  const bool treated = npc.stand_in != nullptr;
  const bool spawned = std::exchange(npc.counted_unit, unit) != unit;
  if (spawned) ++(treated ? evidence.candidates : evidence.incumbents);
  if (spawned && member != nullptr) brain.state().npc.rollout = id_;
  evidence.tests.resize(motivations.size());
  for (size_t m = 0; m < motivations.size(); ++m) {
    if (motivations[m].signal == Signal::kScore) {
      evidence.tests[m].Add(treated, unit, activity.motivations[m].reward, spawned ? 1 : 0);
    } else if (const std::optional<double> need = npc.last_signals[m].own) {
      evidence.tests[m].Add(treated, unit, -*need * activity.elapsed, activity.elapsed);
    }
  }
}

bool Rollout::Treats(const Brain& brain) const {
  const internal::NpcState& npc = brain.state().npc;
  return npc.rollout == id_ && npc.last_time && !npc.watching &&
         !npc.InControlGroup(brain.archetype()->spec()) &&
         internal::Uniform(UnitOf(id_, npc.cohort, npc)) < share_;
}

bool Rollout::Reaches(const Brain& brain) const {
  return Treats(brain) || (brain.state().npc.rollout == id_ && !brain.last_time());
}

void Rollout::LendAgain(Brain& brain) const {
  if (Treats(brain)) brain.state().npc.stand_in = candidate_.knowledge();
}

void Enrol(uint64_t rollout, Brain& brain, Member* member) {
  internal::NpcState& npc = NpcOf(brain, member);
  npc.rollout = rollout;
  PlayBy(nullptr, npc);
}

uint64_t EnrolmentOf(const Brain& brain, const Member* member) {
  return (member != nullptr ? member->state() : brain.state().npc).rollout;
}

}  // namespace mhics
