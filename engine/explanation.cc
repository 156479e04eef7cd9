#include "mhics/engine/explanation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mhics/engine/internal/frame/derivation.h"
#include "mhics/engine/internal/frame/frame.h"
#include "mhics/engine/internal/frame/motivation.h"
#include "mhics/engine/internal/frame/selection.h"
#include "mhics/engine/internal/trials/variations.h"

namespace mhics {
namespace {

using internal::Candidate;
using internal::Mask;
using Option = Explanation::Option;
using Verdict = Explanation::Verdict;

Explanation::Values ValuesOf(const internal::Sensed* sensed, size_t count) {
  Explanation::Values values(count);
  for (size_t i = 0; i < count; ++i) {
    if (sensed[i] != internal::kUnknown) values[i] = sensed[i] - 1;
  }
  return values;
}

Verdict VerdictOf(Mask mask) {
  switch (mask) {
    case Mask::kNever:
      return Verdict::kNever;
    case Mask::kUnavailable:
      return Verdict::kUnavailable;
    case Mask::kCooldown:
      return Verdict::kCooldown;
    case Mask::kRequires:
      return Verdict::kRequires;
    case Mask::kBackoff:
      return Verdict::kBackoff;
    case Mask::kFirstStep:
      return Verdict::kFirstStep;
    case Mask::kNone:
      break;
  }
  return Verdict::kUnproposed;
}

bool Dominates(const Option& a, const Option& b) {
  bool better = false;
  for (size_t m = 0; m < a.support.size(); ++m) {
    if (a.support[m].activation_intensity < b.support[m].activation_intensity) return false;
    better |= a.support[m].activation_intensity > b.support[m].activation_intensity;
  }
  return better;
}

class Explainer {
 public:
  Explainer(const Brain& brain, const internal::NpcState& npc)
      : brain_(brain.state()),
        npc_(npc),
        context_(internal::ContextOf(brain.state(), npc, npc.decided_at, scratch_)) {
    const internal::Knowledge& knowledge = brain.state().KnowledgeFor(npc);
    internal::MaskForbidden(context_, npc);
    internal::Propose(context_, knowledge, npc);
    internal::Select(context_, knowledge, npc);
    Brain player(brain.archetype(), /*seed=*/0, "");
    // It owns nothing, and lasts only as long as this call.
    player.state().inherited = {std::shared_ptr<void>(), &knowledge};
    for (int m = 0; m < context_.layout.motivation_count; ++m) rules_.push_back(player.Rules(m));
  }

  Explanation Explain() const {
    Explanation explanation = {
        .time = context_.now,
        .mode = context_.mode,
        .exploration = context_.exploration,
        .clock_fault = npc_.HasClockFault(),
        .baseline = brain_.PlaysBaseline(npc_) && !npc_.InControlGroup(context_.spec),
        .watching = npc_.watching,
        .in_rollout = npc_.stand_in != nullptr,
        .in_control_group = npc_.InControlGroup(context_.spec),
        .skill = context_.skill,
        .lapsed = std::ranges::any_of(npc_.draws, &internal::Draw::lapses),
        .perceptions = ValuesOf(npc_.perceptions.data(), npc_.perceptions.size()),
        .numbers = NumbersOf(context_.spec.perceptions, 0)};
    const size_t width = context_.spec.target_perceptions.size();
    for (size_t i = 0; i < npc_.targets.size(); ++i) {
      explanation.targets.push_back(
          {npc_.targets[i], ValuesOf(npc_.target_perceptions.data() + i * width, width),
           NumbersOf(context_.spec.target_perceptions, npc_.perceptions.size() + i * width)});
    }
    for (int m = 0; m < context_.layout.motivation_count; ++m) {
      explanation.motivations.push_back(
          {internal::PersonalityFactor(brain_, npc_, m), npc_.intensities[m], scratch_.weights[m],
           scratch_.zenith[m], npc_.last_signals[m].own, npc_.last_signals[m].rival});
    }
    AddCandidates(explanation);
    AddTheRest(explanation);
    return explanation;
  }

 private:
  Explanation::Numbers NumbersOf(const std::vector<PerceptionSpec>& list, size_t first) const {
    Explanation::Numbers numbers(list.size());
    for (size_t i = 0; i < list.size() && context_.layout.derives; ++i) {
      const double number = npc_.numbers[first + i];
      if (list[i].kind == PerceptionKind::kTimer) {
        numbers[i] = internal::TimerValue(number, npc_.last_time.value_or(0));
      } else if (!std::isnan(number)) {
        numbers[i] = number;
      }
    }
    return numbers;
  }

  ActionRef StepOf(ActionRef ref, bool midway) const {
    const int chosen = ref.action;
    while (context_.layout.actions[ref.action].is_sequence) {
      const auto held =
          std::ranges::find(npc_.incumbents, std::pair(ref.action, chosen), internal::RunningOrder);
      ref.action = context_.spec.actions[ref.action].steps[midway ? held->step : 0];
    }
    if (!context_.layout.actions[ref.action].takes_target) ref.target.reset();
    return ref;
  }

  Option OptionFor(int action, int slot) const {
    Option option;
    option.support.resize(rules_.size());
    if (context_.layout.IsIdle(action)) {
      // A channel stands for the resources that all of its users use.
      const auto& users = context_.layout.channel_users[action - context_.layout.action_count];
      option.resources = context_.spec.actions[users.front()].uses;
      for (const int user : users) {
        const std::vector<int>& uses = context_.spec.actions[user].uses;
        std::erase_if(option.resources, [&](int resource) {
          return !std::binary_search(uses.begin(), uses.end(), resource);
        });
      }
      return option;
    }
    option.running = std::ranges::any_of(npc_.incumbents, [&](const internal::Running& running) {
      return !running.is_step() && running.ref == npc_.RefOf(action, slot);
    });
    const internal::Proposals& proposals = scratch_.proposals;
    const int cell = proposals.Cell(action, slot);
    option.action = npc_.RefOf(action, slot);
    option.resources = context_.spec.actions[action].uses;
    option.verdict = VerdictOf(proposals.masks[cell]);
    const internal::Layout::Action& facts = context_.layout.actions[action];
    if (facts.scope == Scope::kWithinRules && !proposals.support[cell].authored &&
        proposals.masks[cell] == Mask::kNone) {
      option.verdict = Verdict::kOutsideRules;
    }
    if (facts.is_sequence) option.step = StepOf(npc_.RefOf(action, slot), /*midway=*/false);
    for (int m = 0; m < std::ssize(rules_); ++m) {
      option.support[m].activation_intensity = scratch_.weights[m] * proposals.Strength(m, cell);
      proposals.eligible[m].ForEachRule(slot, [&](int rule) {
        if (rules_[m][rule].rule.action == action)
          option.support[m].rules.push_back(rules_[m][rule]);
      });
    }
    AddVotes(action, slot, option);
    return option;
  }

  void AddVotes(int action, int slot, Option& option) const {
    if (context_.trials == nullptr) return;
    for (const internal::Trial& trial : context_.trials->all) {
      const internal::Variation& vote = trial.variation;
      if (vote.of_personality || vote.subject != action ||
          !internal::Applies(trial, npc_.credit.stint.unit) ||
          !internal::Holds(vote.when, npc_.perceptions.data(), npc_.TargetIn(slot))) {
        continue;
      }
      LearnedRule learned = {.rule = internal::RuleOf(vote), .evidence = trial.evidence};
      learned.rule.name = trial.adopted() ? "adopted" : "on trial";
      for (Explanation::Support& support : option.support) support.rules.push_back(learned);
    }
  }

  Option OptionFor(const Candidate& candidate) const {
    Option option = OptionFor(candidate.action, candidate.slot);
    option.committed = candidate.committed;
    option.midway = candidate.midway;
    option.priority = candidate.priority;
    if (candidate.midway) option.step = StepOf(npc_.RefOf(candidate.action, candidate.slot), true);
    option.distance = candidate.distance;
    option.authored_bonus = internal::AuthoredBonus(context_, candidate);
    option.running_bonus = internal::IncumbentBonus(context_, candidate);
    option.executable_intensity = candidate.executable_intensity;
    option.noise = candidate.noise;
    return option;
  }

  void AddCandidates(Explanation& explanation) const {
    const std::vector<Candidate>& candidates = scratch_.candidates;
    std::vector<int> order(candidates.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
      return internal::Precedes(candidates[a], candidates[b]);
    });
    std::vector<Option>& options = explanation.options;
    std::vector<int> position(candidates.size());
    for (const int candidate : order) {
      position[candidate] = static_cast<int>(options.size());
      options.push_back(OptionFor(candidates[candidate]));
    }
    for (Option& option : options) {
      option.pareto = std::none_of(options.begin(), options.end(),
                                   [&](const Option& other) { return Dominates(other, option); });
    }

    explanation.holders.resize(context_.spec.resources.size());
    for (const internal::Pick& pick : scratch_.picks) {
      const int winner = position[pick.candidate];
      for (const int rival : scratch_.RivalsOf(pick)) {
        Option& option = options[position[rival]];
        option.verdict = rival == pick.candidate ? Verdict::kChosen : Verdict::kOutbid;
        if (rival != pick.candidate) option.outbid_by = winner;
      }
      for (const int resource : options[winner].resources) explanation.holders[resource] = winner;
    }
  }

  void AddTheRest(Explanation& explanation) const {
    std::vector<bool> listed(scratch_.proposals.cells);
    for (const Candidate& candidate : scratch_.candidates) {
      if (candidate.cell >= 0) listed[candidate.cell] = true;
    }
    for (int action = 0; action < context_.layout.action_count; ++action) {
      for (int slot = 0; slot <= std::ssize(npc_.targets); ++slot) {
        if ((slot > 0) == context_.layout.actions[action].takes_target &&
            !listed[scratch_.proposals.Cell(action, slot)]) {
          explanation.options.push_back(OptionFor(action, slot));
        }
      }
    }
  }

  const internal::BrainState& brain_;
  const internal::NpcState& npc_;
  internal::Scratch scratch_;
  internal::Context context_;
  std::vector<std::vector<LearnedRule>> rules_;
};

std::optional<Explanation> ExplainNpc(const Brain& brain, const internal::NpcState& npc) {
  if (!npc.last_time) return std::nullopt;
  return Explainer(brain, npc).Explain();
}

}  // namespace

std::optional<Explanation> Explain(const Brain& brain) {
  return ExplainNpc(brain, brain.state().npc);
}

std::optional<Explanation> Explain(const Brain& brain, const Member& member) {
  return ExplainNpc(brain, member.state());
}

bool HasClockFault(const Brain& brain, const Member* member) {
  return (member != nullptr ? member->state() : brain.state().npc).HasClockFault();
}

}  // namespace mhics
