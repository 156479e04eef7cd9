#include "mhics/tools/arena/variant.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::arena {
namespace {

bool Fits(const std::string& selector, const ArchetypeSpec& spec, const MotivationSpec& motivation,
          size_t position) {
  const RuleSpec& rule = motivation.rules[position];
  const std::vector<std::string> parts = absl::StrSplit(selector, ':');
  return std::all_of(parts.begin(), parts.end(), [&](const std::string& part) {
    return !part.empty() && (part == motivation.name || part == spec.actions[rule.action].name ||
                             part == rule.name || part == std::to_string(position));
  });
}

// Marks in `fitted` each selector that drops a rule.
void DropRules(const std::vector<std::string>& selectors, ArchetypeSpec& spec,
               std::vector<bool>& fitted) {
  for (MotivationSpec& motivation : spec.motivations) {
    std::vector<RuleSpec> kept;
    for (size_t position = 0; position < motivation.rules.size(); ++position) {
      bool dropped = false;
      for (size_t i = 0; i < selectors.size(); ++i) {
        if (Fits(selectors[i], spec, motivation, position)) fitted[i] = dropped = true;
      }
      if (!dropped) kept.push_back(motivation.rules[position]);
      // Or its other rules would keep discovery from finding this one again.
      if (dropped) spec.actions[motivation.rules[position].action].explore = Explore::kAnywhere;
    }
    motivation.rules = std::move(kept);
  }
}

void AddFlicker(ArchetypeSpec& spec) {
  const auto sent = std::ranges::count_if(spec.perceptions, &PerceptionSpec::is_sent);
  InsertPerception(
      {.name = kFlicker, .kind = PerceptionKind::kValues, .values = {{"red"}, {"green"}, {"blue"}}},
      static_cast<int>(sent), spec);
}

absl::StatusOr<std::shared_ptr<const Archetype>> MakeVariant(const Archetype& base,
                                                             const Variant& variant,
                                                             std::vector<bool>& fitted) {
  ArchetypeSpec spec = base.spec();
  LearningSpec& learning = spec.learning;
  learning.learner = variant.learner.value_or(learning.learner);
  learning.mode = variant.mode.value_or(learning.mode);
  learning.paper = variant.paper.value_or(learning.paper);
  if (variant.trials) learning.trials = variant.trials;
  if (variant.difficulty_target) spec.difficulty_target = variant.difficulty_target;
  if (variant.motivations) {
    if (*variant.motivations < 1 || *variant.motivations > std::ssize(spec.motivations)) {
      return absl::InvalidArgumentError(absl::StrCat("cannot keep ", *variant.motivations,
                                                     " motivations: ", Quoted(spec.name), " has ",
                                                     spec.motivations.size()));
    }
    spec.motivations.resize(*variant.motivations);
  }
  DropRules(variant.without_rules, spec, fitted);
  if (variant.empty_rules) {
    for (MotivationSpec& motivation : spec.motivations) motivation.rules.clear();
  }
  if (variant.flicker && !base.FindPerception(kFlicker)) AddFlicker(spec);
  return Archetype::Create(std::move(spec));
}

}  // namespace

absl::StatusOr<Archetypes> MakeVariants(const Archetypes& bases, const Variant& variant) {
  Archetypes variants;
  std::string names;
  std::vector<bool> fitted(variant.without_rules.size());
  for (const auto& base : bases) {
    ASSIGN_OR_RETURN(variants.emplace_back(), MakeVariant(*base, variant, fitted));
    absl::StrAppend(&names, names.empty() ? "" : " or ", Quoted(base->name()));
  }
  const auto unused = std::find(fitted.begin(), fitted.end(), false);
  if (unused == fitted.end()) return variants;
  return absl::InvalidArgumentError(absl::StrCat(
      "no rule of ", names, " fits ", Quoted(variant.without_rules[unused - fitted.begin()]),
      "; name a motivation, an action, a rule or a position from 0, or join several with colons"));
}

PaperSettings RepairedPaperSettings() {
  return {.learning_rate = 0.01,
          .min_eval = 8,
          .covering_strength = 0,
          .noise = 0.5,
          .noise_hold = 40,
          .reward = PaperSettings::Reward::kSignal,
          .slope_from = PaperSettings::SlopeFrom::kActivation,
          .compromise = PaperSettings::Compromise::kMaxPlusSum};
}

}  // namespace mhics::arena
