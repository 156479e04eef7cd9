#include "mhics/engine/internal/migration/name_mapping.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/spec_check.h"
#include "mhics/engine/internal/state/layout.h"

namespace mhics::internal {
namespace {

using Positions = std::vector<std::optional<int>>;

// `undone` is empty, or has for each entry of `to` the position that it came to have in `from`.
template <typename Entry>
Positions Follow(const std::vector<Entry>& from, const std::vector<Entry>& to,
                 const Positions& undone = {}) {
  Positions positions(from.size());
  std::vector<bool> placed(to.size());
  const auto place = [&](size_t old, size_t now) {
    if (positions[old] || placed[now]) return;
    positions[old] = static_cast<int>(now);
    placed[now] = true;
  };
  const auto claim = [&](auto old_name, auto new_name, auto agrees) {
    std::map<std::string_view, size_t> named;
    for (size_t i = 0; i < from.size(); ++i) named[from[i].*old_name] = i;
    for (size_t i = 0; i < to.size(); ++i) {
      const auto found = named.find(to[i].*new_name);
      if (found != named.end() && agrees(from[found->second], to[i])) place(found->second, i);
    }
  };
  for (size_t i = 0; i < undone.size(); ++i) {
    if (undone[i]) place(*undone[i], i);
  }
  const auto always = [](const Entry&, const Entry&) { return true; };
  // A `was` that the old version already had tells of an earlier rename, not of this one.
  claim(&Entry::name, &Entry::name,
        [](const Entry& a, const Entry& b) { return !b.was.empty() && a.was == b.was; });
  claim(&Entry::name, &Entry::was, always);
  claim(&Entry::name, &Entry::name, always);
  claim(&Entry::was, &Entry::name, always);  // A rename is taken back.
  return positions;
}

// Bands and a plain number pass for each other, and so do a memory and a value that the game sends.
bool CanBecome(const PerceptionSpec& from, const PerceptionSpec& to) {
  const auto is = [](PerceptionKind kind, const PerceptionSpec& a, const PerceptionSpec& b) {
    return a.kind == kind || b.kind == kind;
  };
  if (is(PerceptionKind::kTimer, from, to)) return from.kind == to.kind;
  return !is(PerceptionKind::kNumber, from, to) || (from.is_number() && to.is_number());
}

// A threshold or a pick is followed by what it says. Those left over are paired in order with new
// ones of the same number, so that moving a threshold keeps what was learned, as moving a cut does.
void FollowDerived(const std::vector<PerceptionSpec>& from, const std::vector<PerceptionSpec>& to,
                   PerceptionKind kind, const NameMap& names,
                   std::vector<NameMap::Perception>& mapped) {
  std::vector<bool> placed(to.size());
  for (const bool exactly : {true, false}) {
    for (size_t i = 0; i < from.size(); ++i) {
      const PerceptionSpec& old = from[i];
      if (old.kind != kind || mapped[i].position) continue;
      const std::optional<Conditions> among = MapConditions(old.among, names);
      const std::optional<int> action = old.action ? names.actions[*old.action] : std::nullopt;
      for (size_t j = 0; j < to.size() && !mapped[i].position; ++j) {
        const PerceptionSpec& now = to[j];
        if (placed[j] || now.kind != kind || mapped[old.number].position != now.number ||
            action != now.action || old.highest != now.highest ||
            (exactly && (old.cuts != now.cuts || among != now.among))) {
          continue;
        }
        mapped[i] = {static_cast<int>(j), {0, 1}};
        placed[j] = true;
      }
    }
  }
}

std::vector<NameMap::Perception> FollowPerceptions(const std::vector<PerceptionSpec>& from,
                                                   const std::vector<PerceptionSpec>& to,
                                                   const std::vector<NameMap::Perception>& undone) {
  Positions went(undone.size());
  std::ranges::transform(undone, went.begin(), &NameMap::Perception::position);
  std::vector<NameMap::Perception> mapped(from.size());
  const auto declared = [](std::vector<PerceptionSpec> list) {
    std::erase_if(list, std::mem_fn(&PerceptionSpec::is_derived));
    return list;
  };
  const std::vector<PerceptionSpec> targets = declared(to);
  went.resize(std::min(went.size(), targets.size()));
  Positions positions = Follow(declared(from), targets, went);
  positions.resize(from.size());
  for (size_t i = 0; i < from.size(); ++i) {
    if (positions[i] && !CanBecome(from[i], to[*positions[i]])) positions[i].reset();
    const std::optional<int> position = positions[i];
    mapped[i] = {position, Positions(from[i].values.size())};
    if (!position) continue;
    const bool goes_back = !went.empty() && went[*position];
    mapped[i].values = Follow(from[i].values, to[*position].values,
                              goes_back ? undone[*position].values : Positions());
  }
  return mapped;
}

// `{not: x}` takes in new values without being another rule, so those are left out of a comparison.
Conditions WithoutNewValues(Conditions conditions, const NameMap& names) {
  for (Condition& condition : conditions) {
    for (const auto& old : condition.on_target ? names.target_perceptions : names.perceptions) {
      if (old.position != condition.perception) continue;
      std::erase_if(condition.values, [&](int value) {
        return std::find(old.values.begin(), old.values.end(), value) == old.values.end();
      });
    }
  }
  return conditions;
}

Positions FollowRules(const std::vector<RuleSpec>& from, const std::vector<RuleSpec>& to,
                      const NameMap& names) {
  std::vector<Conditions> comparable;
  comparable.reserve(to.size());
  for (const RuleSpec& rule : to) comparable.push_back(WithoutNewValues(rule.when, names));
  Positions positions(from.size());
  std::vector<bool> placed(to.size());
  const auto claim = [&](bool same_name, bool same_conditions) {
    for (size_t i = 0; i < from.size(); ++i) {
      const std::optional<Conditions> when = MapConditions(from[i].when, names);
      if (same_name && from[i].name.empty()) continue;
      for (size_t j = 0; j < to.size() && !positions[i]; ++j) {
        if (placed[j] || names.actions[from[i].action] != to[j].action ||
            (same_name && from[i].name != to[j].name) ||
            (same_conditions && when != comparable[j])) {
          continue;
        }
        positions[i] = static_cast<int>(j);
        placed[j] = true;
      }
    }
  };
  claim(/*same_name=*/true, /*same_conditions=*/true);
  claim(/*same_name=*/true, /*same_conditions=*/false);
  claim(/*same_name=*/false, /*same_conditions=*/true);
  return positions;
}

void ListPerceptionLosses(const char* kind, const std::vector<PerceptionSpec>& from,
                          const std::vector<NameMap::Perception>& mapped,
                          std::vector<std::string>& losses) {
  for (size_t i = 0; i < from.size(); ++i) {
    if (from[i].is_derived()) break;  // It goes with the rules that name it.
    const char* const kept = from[i].memory ? "memory" : "timer";
    const std::string perception =
        absl::StrCat(from[i].is_sent() ? kind : kept, " '", from[i].name, "'");
    if (!mapped[i].position) {
      losses.push_back(perception + " is removed");
      continue;
    }
    for (size_t value = 0; value < from[i].values.size(); ++value) {
      if (mapped[i].values[value] || from[i].kind == PerceptionKind::kNumber) continue;
      losses.push_back(
          absl::StrCat("value '", from[i].values[value].name, "' of ", perception, " is removed"));
    }
  }
}

bool SameAction(const ActionSpec& from, const ActionSpec& to, const NameMap& names) {
  const auto same_step = [&](int a, int b) { return names.actions[a] == b; };
  return from.commit == to.commit && from.cooldown == to.cooldown && from.explore == to.explore &&
         from.persistence == to.persistence && MapConditions(from.required, names) == to.required &&
         std::ranges::equal(from.steps, to.steps, same_step) &&
         std::equal(from.never.begin(), from.never.end(), to.never.begin(), to.never.end(),
                    [&](const Conditions& a, const Conditions& b) {
                      return MapConditions(a, names) == b;
                    });
}

bool SameRules(const MotivationSpec& from, const MotivationSpec& to, const Positions& positions,
               const NameMap& names) {
  if (from.personality != to.personality || from.rules.size() != to.rules.size()) return false;
  for (size_t i = 0; i < positions.size(); ++i) {
    const std::optional<int> position = positions[i];
    if (!position) return false;
    const RuleSpec& rule = to.rules[*position];
    if (from.rules[i].strength != rule.strength || from.rules[i].origin != rule.origin ||
        from.rules[i].priority != rule.priority || from.rules[i].prior != rule.prior ||
        MapConditions(from.rules[i].when, names) != rule.when) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Conditions> MapConditions(const Conditions& conditions, const NameMap& names) {
  Conditions mapped;
  for (const Condition& condition : conditions) {
    const NameMap::Perception& perception =
        (condition.on_target ? names.target_perceptions : names.perceptions)[condition.perception];
    if (!perception.position) return std::nullopt;
    mapped.push_back({condition.on_target, *perception.position});
    for (const int value : condition.values) {
      if (const std::optional<int> kept = perception.values[value]) {
        mapped.back().values.push_back(*kept);
      }
    }
    if (mapped.back().values.empty()) return std::nullopt;
  }
  Normalize(mapped);
  return mapped;
}

bool IsNewExport(const ArchetypeSpec& from, const ArchetypeSpec& to) {
  return !to.export_id.empty() && to.export_id != from.export_id &&
         to.motivations != from.motivations;
}

NameMap MapNames(const ArchetypeSpec& from, const ArchetypeSpec& to, const NameMap& undone) {
  NameMap names = {
      FollowPerceptions(from.perceptions, to.perceptions, undone.perceptions),
      FollowPerceptions(from.target_perceptions, to.target_perceptions, undone.target_perceptions),
      Follow(from.actions, to.actions, undone.actions),
      Follow(from.motivations, to.motivations, undone.motivations)};
  for (size_t i = 0; i < from.actions.size(); ++i) {
    std::optional<int>& action = names.actions[i];
    if (action && (to.actions[*action].takes_target != from.actions[i].takes_target ||
                   to.actions[*action].steps.empty() != from.actions[i].steps.empty())) {
      action.reset();
    }
  }
  using enum PerceptionKind;
  FollowDerived(from.perceptions, to.perceptions, kThreshold, names, names.perceptions);
  for (const PerceptionKind kind : {kThreshold, kPick}) {
    FollowDerived(from.target_perceptions, to.target_perceptions, kind, names,
                  names.target_perceptions);
  }
  for (size_t i = 0; i < from.motivations.size(); ++i) {
    std::optional<int>& motivation = names.motivations[i];
    const MotivationSpec& old = from.motivations[i];
    if (motivation && to.motivations[*motivation].signal != old.signal) motivation.reset();
    names.rules.push_back(motivation
                              ? FollowRules(old.rules, to.motivations[*motivation].rules, names)
                              : Positions(old.rules.size()));
  }
  return names;
}

std::vector<std::string> ListLosses(const ArchetypeSpec& from, const ArchetypeSpec& to,
                                    const NameMap& names) {
  std::vector<std::string> losses;
  if (from.learning.learner != to.learning.learner) {
    losses.emplace_back("the learner changes, so learning starts again");
  }
  // One frozen export after another is how rules that were trained elsewhere are shipped.
  if (IsNewExport(from, to) && (from.export_id.empty() || from.learning.mode != Mode::kFrozen)) {
    losses.push_back(absl::StrCat(
        "the file is a brain's export, whose rules replace what every brain has learned",
        to.learning.mode == Mode::kFrozen ? " and are frozen" : "",
        " (give it another name, or pass its learning on with 'mhics brain promote')"));
  }
  ListPerceptionLosses("perception", from.perceptions, names.perceptions, losses);
  ListPerceptionLosses("target perception", from.target_perceptions, names.target_perceptions,
                       losses);
  const Positions actions = Follow(from.actions, to.actions);
  for (size_t i = 0; i < actions.size(); ++i) {
    if (names.actions[i]) continue;
    const char* change = "is removed";
    if (const std::optional<int> named = actions[i]) {
      change = to.actions[*named].takes_target != from.actions[i].takes_target
                   ? "changes whether it takes a target"
                   : "changes whether it has steps";
    }
    losses.push_back(absl::StrCat("action '", from.actions[i].name, "' ", change));
  }
  const Positions motivations = Follow(from.motivations, to.motivations);
  for (size_t i = 0; i < motivations.size(); ++i) {
    if (names.motivations[i]) continue;
    losses.push_back(absl::StrCat("motivation '", from.motivations[i].name, "' ",
                                  motivations[i] ? "changes its kind of signal" : "is removed"));
  }
  if (to.learning.max_rules < from.learning.max_rules) losses.emplace_back("max_rules is lowered");
  return losses;
}

bool ChangesBehaviour(const Archetype& from, const Archetype& to, const NameMap& names) {
  const ArchetypeSpec& old = from.spec();
  if (old.learning != to.spec().learning ||
      names.motivations.size() != to.spec().motivations.size()) {
    return true;
  }
  for (int a = 0; a < std::ssize(old.actions); ++a) {
    const std::optional<int> action = names.actions[a];
    if (!action || !SameAction(old.actions[a], to.spec().actions[*action], names)) return true;
    for (int b = 0; b < a; ++b) {
      const bool conflict = to.layout().Conflict(*action, names.actions[b].value_or(0));
      if (conflict != from.layout().Conflict(a, b)) return true;
    }
  }
  for (size_t m = 0; m < old.motivations.size(); ++m) {
    const std::optional<int> motivation = names.motivations[m];
    if (!motivation ||
        !SameRules(old.motivations[m], to.spec().motivations[*motivation], names.rules[m], names)) {
      return true;
    }
  }
  return false;
}

}  // namespace mhics::internal
