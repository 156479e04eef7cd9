#include "mhics/engine/internal/trials/variations.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace mhics::internal {
namespace {

// By stage: the share of the stints testing a variation that have it. Most new ones do harm, and
// most adopted ones good.
constexpr std::array<double, 3> kExposures = {0.17, 0.5, 0.75};
constexpr float kDecisiveVote = 1000;

float VoteOf(const Variation& vote) { return vote.raises ? kDecisiveVote : -kDecisiveVote; }

}  // namespace

bool IsTested(const Trial& trial, uint64_t unit) {
  return unit != 0 && ((unit & kScreeningUnit) != 0) == (trial.stage == Trial::Stage::kScreened);
}

bool Applies(const Trial& trial, uint64_t unit) {
  if (!IsTested(trial, unit)) return trial.adopted();
  return Uniform(unit + trial.key) < kExposures[static_cast<size_t>(trial.stage)];
}

RuleSpec RuleOf(const Variation& vote) {
  return {.when = vote.when,
          .action = vote.subject,
          .strength = VoteOf(vote),
          .origin = Origin::kDiscovered};
}

void AddVotes(const Context& context, const NpcState& npc) {
  if (context.trials == nullptr) return;
  Proposals& proposals = context.scratch.proposals;
  for (const Trial& trial : context.trials->all) {
    const Variation& vote = trial.variation;
    if (vote.of_personality || !Applies(trial, npc.credit.stint.unit)) continue;
    const bool targeted = context.layout.actions[vote.subject].takes_target;
    for (int slot = targeted ? 1 : 0; slot <= (targeted ? std::ssize(npc.targets) : 0); ++slot) {
      if (!Holds(vote.when, npc.perceptions.data(), npc.TargetIn(slot))) continue;
      const int cell = proposals.Cell(vote.subject, slot);
      proposals.support[cell].proposed = true;
      for (int m = 0; m < context.layout.motivation_count; ++m) {
        proposals.strengths[proposals.Index(m, cell)] += VoteOf(vote);
      }
    }
  }
}

double PersonalityScale(const Trials* trials, uint64_t unit, int motivation) {
  double scale = 1;
  if (trials == nullptr) return scale;
  for (const Trial& trial : trials->all) {
    const Variation& variation = trial.variation;
    if (variation.of_personality && variation.subject == motivation && Applies(trial, unit)) {
      scale *= variation.raises ? 2 : 0.5;
    }
  }
  return scale;
}

std::string Describe(const Archetype& archetype, const Variation& variation) {
  const ArchetypeSpec& spec = archetype.spec();
  if (variation.of_personality) {
    return absl::StrCat(variation.raises ? "double" : "halve", " the personality of ",
                        spec.motivations[variation.subject].name);
  }
  const ActionSpec& action = spec.actions[variation.subject];
  return absl::StrCat(
      variation.when.empty() ? "always " : "if " + archetype.Describe(variation.when) + " then ",
      variation.raises ? "prefer " : "avoid ", action.name, action.takes_target ? " target" : "");
}

}  // namespace mhics::internal
