#include "mhics/engine/internal/trials/variations.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/spec_check.h"

namespace mhics::internal {
namespace {

// By stage: the share of the trials' stints that have a variation. Most new ones do harm, and most
// adopted ones good.
constexpr std::array<float, 3> kExposures = {0.25F, 0.5F, 0.85F};
constexpr float kDecisiveVote = 1000;
// One idea in so many is about a personality.
constexpr size_t kIdeasPerPersonality = 24;
// Drawn from evenly.
constexpr std::array<int, 8> kConditionCounts = {0, 1, 1, 1, 1, 2, 2, 2};

float VoteOf(const Variation& vote) { return vote.raises ? kDecisiveVote : -kDecisiveVote; }

}  // namespace

bool Applies(const Trial& trial, uint64_t unit) {
  if (unit == 0) return trial.adopted();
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

std::optional<Variation> Imagine(const Context& context, const NpcState& npc, uint64_t generator) {
  const auto below = [&](size_t bound) { return static_cast<int>(NextKey(generator) % bound); };
  const Scratch& scratch = context.scratch;
  if (context.layout.motivation_count > 1 && below(kIdeasPerPersonality) == 0) {
    return Variation{.of_personality = true,
                     .subject = below(context.layout.motivation_count),
                     .raises = below(2) == 0};
  }
  if (scratch.picks.empty()) return std::nullopt;
  const Pick& pick = scratch.picks[below(scratch.picks.size())];
  const Candidate& picked = scratch.candidates[pick.candidate];
  const Candidate& rival = scratch.candidates[scratch.RivalsOf(pick)[below(pick.rival_count)]];
  if (&rival == &picked || !AreEquals(rival, picked)) return std::nullopt;
  // The rival in the pick's place, or else anything but the pick.
  const bool raises = context.layout.IsIdle(picked.action) ||
                      (!context.layout.IsIdle(rival.action) && below(4) > 0);
  const Candidate& subject = raises ? rival : picked;
  if (context.layout.IsIdle(subject.action)) return std::nullopt;

  Variation vote = {.subject = subject.action, .raises = raises};
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const int own = vocabulary.own_perceptions();
  const int readable = subject.slot > 0 ? vocabulary.perceptions() : own;
  for (int left = readable > 0 ? kConditionCounts[below(kConditionCounts.size())] : 0, tries = 8;
       left > 0 && tries > 0; --tries) {
    const int perception = below(readable);
    const Sensed value = perception < own ? npc.perceptions[perception]
                                          : npc.TargetIn(subject.slot)[perception - own];
    const auto reads_it = [&](const Condition& condition) {
      return vocabulary.PerceptionOf(condition) == perception;
    };
    if (!vocabulary.IsDiscoverable(perception) || value == kUnknown ||
        std::ranges::any_of(vote.when, reads_it)) {
      continue;
    }
    vote.when.push_back(vocabulary.ConditionOn(perception));
    vote.when.back().values = {value - 1};
    --left;
  }
  Normalize(vote.when);
  // A vote that the other has too changes nothing.
  const Candidate& other = raises ? picked : rival;
  if (other.action == subject.action &&
      Holds(vote.when, npc.perceptions.data(), npc.TargetIn(other.slot))) {
    return std::nullopt;
  }
  return vote;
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
