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

absl::Status DropRules(const std::vector<std::string>& selectors, ArchetypeSpec& spec) {
  std::vector<bool> fitted(selectors.size());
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
  const auto unused = std::find(fitted.begin(), fitted.end(), false);
  if (unused == fitted.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "no rule of ", Quoted(spec.name), " fits ", Quoted(selectors[unused - fitted.begin()]),
      "; name a motivation, an action, a rule or a position from 0, or join several with colons"));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Archetype>> MakeVariant(const Archetype& base,
                                                             const Variant& variant) {
  ArchetypeSpec spec = base.spec();
  spec.learning = variant.learning.value_or(spec.learning);
  if (variant.motivations) {
    if (*variant.motivations < 1 || *variant.motivations > std::ssize(spec.motivations)) {
      return absl::InvalidArgumentError(absl::StrCat("cannot keep ", *variant.motivations,
                                                     " motivations: ", Quoted(spec.name), " has ",
                                                     spec.motivations.size()));
    }
    spec.motivations.resize(*variant.motivations);
  }
  RETURN_IF_ERROR(DropRules(variant.without_rules, spec));
  if (variant.empty_rules) {
    for (MotivationSpec& motivation : spec.motivations) motivation.rules.clear();
  }
  if (variant.flicker && !base.FindPerception(kFlicker)) {
    spec.perceptions.push_back({.name = kFlicker,
                                .kind = PerceptionKind::kValues,
                                .values = {{"red"}, {"green"}, {"blue"}}});
  }
  return Archetype::Create(std::move(spec));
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
