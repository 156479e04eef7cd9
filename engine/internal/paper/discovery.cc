#include "mhics/engine/internal/paper/discovery.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace mhics::internal::paper {
namespace {

float StrengthIn(TallyView entry) { return std::bit_cast<float>(entry[1]); }

double Quantile(const std::vector<float>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (place - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

}  // namespace

double SpecializationThreshold(std::vector<float>& strengths) {
  std::sort(strengths.begin(), strengths.end());
  const double third = Quantile(strengths, 0.75);
  return third + (third - Quantile(strengths, 0.25));
}

bool Specialize(const Context& context, ClassifierSystem& rules, int rule,
                std::span<const Sensed> perceptions, double slope) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const Tally tally = rules.tally(rule).empty() ? rules.OpenTally(rule) : rules.tally(rule);
  const auto entry = [&](int perception, int value) {
    return tally.subspan(2 * static_cast<size_t>(vocabulary.Literal(perception, value)), 2);
  };
  std::vector<float>& strengths = context.scratch.numbers;
  strengths.clear();
  for (int perception = 0; perception < vocabulary.perceptions(); ++perception) {
    if (perceptions[perception] != kUnknown && vocabulary.IsDiscoverable(perception) &&
        !rules.conditions().Constrains(vocabulary, rule, perception)) {
      const Tally held = entry(perception, perceptions[perception]);
      const double rate = context.spec.learning.paper.learning_rate;
      held[1] = std::bit_cast<uint32_t>(
          held[0] == 0 ? rules.strength(rule)
                       : static_cast<float>(WidrowHoff(StrengthIn(held), slope, rate)));
      held[0] = 1;
    }
    for (int value = 1; value <= vocabulary.values(perception); ++value) {
      if (entry(perception, value)[0] != 0)
        strengths.push_back(StrengthIn(entry(perception, value)));
    }
  }
  if (strengths.empty()) return false;

  double best_strength = SpecializationThreshold(strengths);
  int best = -1;
  for (int perception = 0; perception < vocabulary.perceptions(); ++perception) {
    const Tally held = entry(perception, perceptions[perception]);
    if (held[0] == 0 || StrengthIn(held) <= best_strength ||
        rules.FindSpecialization(context.layout, rule, perception, perceptions[perception]) >= 0) {
      continue;
    }
    best = perception;
    best_strength = StrengthIn(held);
  }
  if (best < 0) return false;
  const int child = rules.Specialize(context.layout, rule, best, perceptions[best],
                                     static_cast<float>(best_strength));
  rules.eval_record(child).eval = rules.eval_record(rule).eval;
  return true;
}

bool Cover(const Context& context, Knowledge& knowledge) {
  const Proposals& proposals = context.scratch.proposals;
  const PaperSettings& settings = context.spec.learning.paper;
  std::vector<int>& proposed = context.scratch.order;
  bool any = false;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    ClassifierSystem& rules = knowledge.motivations[motivation].rules;
    const Eligibility& eligible = proposals.eligible[motivation];
    proposed.assign(context.layout.action_count, 0);
    for (int slot = 0; slot < eligible.slots(); ++slot) {
      eligible.ForEachRule(slot, [&](int rule) { ++proposed[rules.vote(rule).action]; });
    }
    for (int action = 0; action < context.layout.action_count; ++action) {
      const bool possible = !context.layout.actions[action].takes_target || eligible.slots() > 1;
      if (proposed[action] > 0 || !possible) continue;
      rules.Add(context.layout, {.action = action,
                                 .strength = settings.covering_strength,
                                 .origin = Origin::kDiscovered});
      ++context.scratch.activity.motivations[motivation].rules_made;
      any = true;
    }
  }
  return any;
}

std::vector<int> Survivors(const ClassifierSystem& rules, int action_count, int places) {
  std::vector<int> waiting(rules.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::stable_sort(waiting.begin(), waiting.end(),
                   [&](int a, int b) { return rules.vote(a).strength > rules.vote(b).strength; });
  std::vector<int> kept;
  // Goes through the waiting rules, strongest first.
  const auto admit = [&](auto deserves) {
    std::erase_if(waiting, [&](int rule) {
      if (!deserves(rule)) return false;
      kept.push_back(rule);
      return true;
    });
  };
  const auto has_room = [&] { return std::ssize(kept) < places; };

  admit([&](int rule) { return rules.IsPermanent(rule); });
  auto strongest = std::lround(0.25 * places);
  admit([&](int) { return has_room() && strongest-- > 0; });
  const double per_action = 0.75 * places / action_count;
  std::map<std::pair<int, int>, int> taken;
  admit([&](int rule) {
    const int conditions = rules.record(rule).conditions;
    const auto quota = std::lround(std::ldexp(per_action, -conditions));
    return has_room() && taken[{rules.vote(rule).action, conditions}]++ < quota;
  });
  admit([&](int) { return has_room(); });
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace mhics::internal::paper
