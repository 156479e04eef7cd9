#include <algorithm>
#include <limits>

#include "mhics/engine/internal/frame/selection.h"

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

// Masks `action` in every slot but `spared`, where it has no graver mask.
void MaskAction(Proposals& proposals, int action, Mask mask, int spared = -1) {
  for (int slot = 0, cell = action; cell < proposals.cells; ++slot, cell += proposals.actions) {
    if (slot != spared) proposals.masks[cell] = std::max(proposals.masks[cell], mask);
  }
}

void MaskCooldowns(const Context& context, const NpcState& npc) {
  Proposals& proposals = context.scratch.proposals;
  for (const Cooldown& cooldown : npc.cooldowns) {
    // An incumbent is listed only if the last decision, now being repeated, displaced it.
    const bool incumbent =
        std::any_of(npc.incumbents.begin(), npc.incumbents.end(),
                    [&](const Running& running) { return running.ref.action == cooldown.action; });
    if (!incumbent) MaskAction(proposals, cooldown.action, Mask::kCooldown);
  }
  // A change of target would end the action, and so start its cooldown.
  for (const Running& running : npc.incumbents) {
    if (context.layout.actions[running.ref.action].cooldown > 0) {
      MaskAction(proposals, running.ref.action, Mask::kCooldown, npc.SlotOf(running.ref));
    }
  }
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
  for (int motivation = 0; motivation < motivations; ++motivation) {
    const ClassifierSystem& rules = knowledge.motivations[motivation].rules;
    rules.Match(context.layout, npc.situation(), proposals.eligible[motivation]);
    if (greatest) {
      Gather(rules, motivation, proposals, [](float a, float b) { return std::max(a, b); });
    } else {
      Gather(rules, motivation, proposals, std::plus());
    }
  }
  if (greatest) {
    std::replace(proposals.strengths.begin(), proposals.strengths.end(), kNoRule, 0.0F);
  }
}

void ListCandidates(const Context& context, const NpcState& npc) {
  MaskCooldowns(context, npc);
  const Proposals& proposals = context.scratch.proposals;
  std::vector<Candidate>& candidates = context.scratch.candidates;
  candidates.clear();
  auto next_incumbent = npc.incumbents.begin();
  for (int action = 0; action < context.layout.action_count; ++action) {
    const Layout::Action& facts = context.layout.actions[action];
    int held_slot = -1;
    bool committed = false;
    if (next_incumbent != npc.incumbents.end() && next_incumbent->ref.action == action) {
      held_slot = npc.SlotOf(next_incumbent->ref);
      committed = !Reached(context.now, next_incumbent->started_at + facts.commit);
      ++next_incumbent;
    }
    const int last_slot = facts.takes_target ? static_cast<int>(npc.targets.size()) : 0;
    for (int slot = facts.takes_target ? 1 : 0; slot <= last_slot; ++slot) {
      const int cell = proposals.Cell(action, slot);
      const bool incumbent = slot == held_slot;
      if (proposals.masks[cell] != Mask::kNone) continue;
      if (!proposals.support[cell].proposed && !(incumbent && committed)) continue;
      candidates.push_back({.action = action,
                            .slot = slot,
                            .cell = cell,
                            .authored = proposals.support[cell].authored,
                            .incumbent = incumbent,
                            .committed = incumbent && committed});
    }
  }
}

}  // namespace mhics::internal
