#include <algorithm>
#include <limits>
#include <utility>

#include "mhics/engine/internal/frame/selection.h"
#include "mhics/engine/internal/trials/variations.h"

namespace mhics::internal {
namespace {

void MaskNever(const Context& context, const Situation& situation) {
  const Layout& layout = context.layout;
  const ConditionIndex& never = layout.never;
  Proposals& proposals = context.scratch.proposals;
  for (int word = 0; word < never.words(); ++word) {
    const auto own = never.MatchOwn(layout.vocabulary, situation.own, word, never.All<1>(word));
    const Sensed* target = situation.targets;
    for (int slot = 0; slot <= situation.target_count; ++slot) {
      auto holding = own;
      if (slot > 0) {
        holding = never.MatchTarget(layout.vocabulary, target, word, own);
        target += layout.vocabulary.target_perceptions();
      }
      ForEachBit(holding.data(), 1, [&](int bit) {
        proposals.masks[proposals.Cell(layout.never_actions[word * 64 + bit], slot)] = Mask::kNever;
      });
    }
  }
}

// Each leaves a graver mask in place.
void MaskCell(Proposals& proposals, int cell, Mask mask) {
  proposals.masks[cell] = std::max(proposals.masks[cell], mask);
}

void MaskAction(Proposals& proposals, int action, Mask mask) {
  for (int cell = action; cell < proposals.cells; cell += proposals.actions) {
    MaskCell(proposals, cell, mask);
  }
}

// The first and last slot in which an action can be a candidate.
std::pair<int, int> SlotsOf(const Context& context, const NpcState& npc, int action) {
  if (!context.layout.actions[action].takes_target) return {0, 0};
  return {1, static_cast<int>(npc.targets.size())};
}

// A sequence starts only if its first step can, and none of its steps is cooling down.
void MaskSequences(const Context& context, const NpcState& npc) {
  Proposals& proposals = context.scratch.proposals;
  std::vector<uint8_t>& cooling = context.scratch.cooling;
  for (const int sequence : context.layout.sequences) {
    const std::vector<int>& steps = context.spec.actions[sequence].steps;
    if (std::ranges::any_of(steps, [&](int step) { return cooling[step] != 0; })) {
      cooling[sequence] = 1;
      MaskAction(proposals, sequence, Mask::kCooldown);
    }
    const bool targeted = context.layout.actions[steps.front()].takes_target;
    for (auto [slot, last] = SlotsOf(context, npc, sequence); slot <= last; ++slot) {
      if (proposals.masks[proposals.Cell(steps.front(), targeted ? slot : 0)] == Mask::kNone)
        continue;
      MaskCell(proposals, proposals.Cell(sequence, slot), Mask::kFirstStep);
    }
  }
}

void MaskStarts(const Context& context, const NpcState& npc) {
  const Layout& layout = context.layout;
  Proposals& proposals = context.scratch.proposals;
  const bool has_sequences = !layout.sequences.empty();
  if (has_sequences) context.scratch.cooling.assign(layout.action_count, 0);
  const auto cool = [&](int action) {
    MaskAction(proposals, action, Mask::kCooldown);
    if (has_sequences) context.scratch.cooling[action] = 1;
  };
  for (const Cooldown& cooldown : npc.cooldowns) cool(cooldown.action);
  // To start one anew would end it, and so start its cooldown.
  for (const Running& running : npc.incumbents) {
    if (layout.actions[running.ref.action].cooldown > 0 && !running.pending)
      cool(running.ref.action);
  }
  for (const auto& [ref, refusals, until] : npc.backoffs) {
    if (Reached(context.now, until)) continue;
    ref.target ? MaskCell(proposals, proposals.Cell(ref.action, npc.SlotOf(ref)), Mask::kBackoff)
               : MaskAction(proposals, ref.action, Mask::kBackoff);
  }
  for (const int action : layout.guarded) {
    for (auto [slot, last] = SlotsOf(context, npc, action); slot <= last; ++slot) {
      if (!Holds(context.spec.actions[action].required, npc.perceptions.data(),
                 npc.TargetIn(slot))) {
        MaskCell(proposals, proposals.Cell(action, slot), Mask::kRequires);
      }
    }
  }
  MaskSequences(context, npc);
  for (const Running& running : npc.incumbents) {
    Mask& mask = proposals.masks[proposals.Cell(running.ref.action, npc.SlotOf(running.ref))];
    if (!running.is_step() && mask < Mask::kUnavailable) mask = Mask::kNone;
  }
}

void GatherClaims(const Context& context, const ClassifierSystem& rules, int motivation,
                  const NpcState& npc) {
  Proposals& proposals = context.scratch.proposals;
  const Eligibility& eligible = proposals.eligible[motivation];
  const auto intensity = static_cast<float>(npc.intensities[motivation]);
  for (int slot = 0; slot < eligible.slots(); ++slot) {
    rules.ForEachAuthored(eligible, slot, [&](int rule) {
      const RuleRecord& record = rules.record(rule);
      const int priority = record.listed == RuleRecord::kNone
                               ? 0
                               : context.layout.listed[motivation][record.listed].priority;
      Proposals::Claim& claim = proposals.claims[proposals.Cell(rules.vote(rule).action, slot)];
      claim.priority = std::max(claim.priority, priority);
      const float prior = PriorOf(context.layout, motivation, record);
      if (std::pair(intensity, -prior) > std::pair(claim.intensity, -claim.prior)) {
        claim = {claim.priority, intensity, prior};
      }
    });
  }
}

// See Knowledge::trained_anywhere.
bool HasClearlyPaid(const Context& context, int action, int cell) {
  constexpr float kClearVote = 0.5;
  const ArchetypeSpec& spec = context.spec;
  if (spec.learning.explore || spec.actions[action].explore) return false;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    if (context.scratch.proposals.Strength(motivation, cell) >= kClearVote) return true;
  }
  return false;
}

// Whether the action, or the step that it has got to, is within its `commit`.
bool IsCommitted(const Context& context, const NpcState& npc, int chosen) {
  return std::ranges::any_of(npc.incumbents, [&](const Running& entry) {
    const double commit = context.layout.actions[entry.ref.action].commit;
    return entry.chosen() == chosen && !entry.pending &&
           !Reached(context.now, entry.started_at + commit);
  });
}

template <typename Combine>
void Gather(const ClassifierSystem& rules, int motivation, Proposals& proposals, Combine combine) {
  const Eligibility& eligible = proposals.eligible[motivation];
  for (int slot = 0; slot < eligible.slots(); ++slot) {
    float* strengths = &proposals.strengths[proposals.Index(motivation, proposals.Cell(0, slot))];
    Proposals::Support* support = &proposals.support[proposals.Cell(0, slot)];
    // Read through a local pointer: a store of a byte could otherwise change anything.
    const Vote* const votes = rules.votes().data();
    eligible.ForEachRule(slot, [=](int rule) {
      const Vote vote = votes[rule];
      strengths[vote.action] = combine(strengths[vote.action], vote.strength);
      support[vote.action].proposed = true;
    });
    rules.ForEachAuthored(eligible, slot,
                          [=](int rule) { support[votes[rule].action].authored = true; });
  }
}

}  // namespace

void MaskForbidden(const Context& context, const NpcState& npc) {
  Proposals& proposals = context.scratch.proposals;
  const Situation situation = npc.situation();
  proposals.actions = context.layout.action_count;
  proposals.cells = proposals.Cell(0, situation.target_count + 1);
  proposals.masks.assign(proposals.cells, Mask::kNone);
  for (const ActionRef& ref : npc.unavailable) {
    if (ref.target) {
      proposals.masks[proposals.Cell(ref.action, npc.SlotOf(ref))] = Mask::kUnavailable;
    } else {
      MaskAction(proposals, ref.action, Mask::kUnavailable);
    }
  }
  MaskNever(context, situation);
}

void Propose(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  constexpr float kNoRule = std::numeric_limits<float>::lowest();
  Proposals& proposals = context.scratch.proposals;
  const int motivations = context.layout.motivation_count;
  if (std::ssize(proposals.eligible) < motivations) proposals.eligible.resize(motivations);
  const bool greatest = context.layout.traits.strength == LearnerTraits::Strength::kGreatest;
  proposals.strengths.assign(proposals.Index(motivations, 0), greatest ? kNoRule : 0);
  proposals.support.assign(proposals.cells, {});
  if (context.layout.ranks_claims) proposals.claims.assign(proposals.cells, {});
  for (int motivation = 0; motivation < motivations; ++motivation) {
    const ClassifierSystem& rules = knowledge.motivations[motivation].rules;
    rules.Match(context.layout, npc.situation(), proposals.eligible[motivation]);
    if (greatest) {
      Gather(rules, motivation, proposals, [](float a, float b) { return std::max(a, b); });
    } else {
      Gather(rules, motivation, proposals, std::plus());
    }
    if (context.layout.ranks_claims) GatherClaims(context, rules, motivation, npc);
  }
  if (greatest) {
    std::replace(proposals.strengths.begin(), proposals.strengths.end(), kNoRule, 0.0F);
  }
  AddVotes(context, npc);
}

void ListCandidates(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  MaskStarts(context, npc);
  const Layout& layout = context.layout;
  const Proposals& proposals = context.scratch.proposals;
  std::vector<Candidate>& candidates = context.scratch.candidates;
  candidates.clear();
  auto next = npc.incumbents.begin();
  for (int action = 0; action < layout.action_count; ++action) {
    const Layout::Action& facts = layout.actions[action];
    const Running* held = nullptr;
    for (; next != npc.incumbents.end() && next->ref.action == action; ++next) {
      if (!next->is_step()) held = &*next;
    }
    const int held_slot = held != nullptr ? npc.SlotOf(held->ref) : -1;
    for (auto [slot, last] = SlotsOf(context, npc, action); slot <= last; ++slot) {
      const int cell = proposals.Cell(action, slot);
      if (proposals.masks[cell] != Mask::kNone) continue;
      const auto [proposed, authored] = proposals.support[cell];
      const bool incumbent = held != nullptr && slot == held_slot;
      const bool committed = incumbent && IsCommitted(context, npc, action);
      const bool midway = incumbent && facts.is_sequence;
      const bool allowed = authored || (proposed && facts.scope != Scope::kWithinRules) ||
                           (knowledge.trained_anywhere && HasClearlyPaid(context, action, cell));
      if (!allowed && !committed && !midway) continue;
      const int priority = authored && layout.ranks_claims ? proposals.claims[cell].priority
                                                           : layout.lowest_priority;
      candidates.push_back({.action = action,
                            .slot = slot,
                            .cell = cell,
                            .authored = authored,
                            .incumbent = incumbent,
                            .committed = committed,
                            .midway = midway,
                            .priority = midway ? std::max(priority, held->priority) : priority});
    }
  }
}

}  // namespace mhics::internal
