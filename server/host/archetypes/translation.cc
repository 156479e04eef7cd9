#include "mhics/server/host/archetypes/translation.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/sequences.h"

namespace mhics {
namespace {

using Positions = std::vector<std::optional<int>>;
using Perceptions = std::vector<NameMap::Perception>;

// A number that falls into the band, whichever band the last one did.
double NumberIn(const PerceptionSpec& perception, size_t band) {
  const std::vector<double>& cuts = perception.cuts;
  if (cuts.empty()) return 0;
  const auto margin = [&](double cut) { return std::abs(cut) + perception.hysteresis + 1; };
  if (band == 0) return cuts.front() - margin(cuts.front());
  if (band == cuts.size()) return cuts.back() + margin(cuts.back());
  return cuts[band - 1] / 2 + cuts[band] / 2;
}

// `number` is a sound value of `from`. Unset if `to` has no such value.
std::optional<double> TranslateValue(const PerceptionSpec& from, const PerceptionSpec& to,
                                     const Positions& values, double number) {
  const bool from_bands = from.kind == PerceptionKind::kBands;
  const bool to_bands = to.kind == PerceptionKind::kBands;
  if (from.is_number() && to.is_number()) return number;
  const std::optional<int> value =
      values[from_bands ? std::ranges::upper_bound(from.cuts, number) - from.cuts.begin()
                        : static_cast<int>(number)];
  if (!value) return std::nullopt;
  return to_bands ? NumberIn(to, *value) : *value;
}

absl::Status NoSuch(const char* kind, int64_t position) {
  return absl::InvalidArgumentError(absl::StrCat("there is no ", kind, " at position ", position));
}

absl::Status CheckReadings(const char* kind, const std::vector<PerceptionSpec>& specs,
                           const Readings& readings) {
  for (size_t i = 0; i < readings.keys.size(); ++i) {
    if (readings.keys[i] >= specs.size()) return NoSuch(kind, readings.keys[i]);
    const PerceptionSpec& spec = specs[readings.keys[i]];
    if (!spec.is_sent()) return NoSuch(kind, readings.keys[i]);
    const double number = readings.values[i];
    const bool listed = number >= 0 && number < static_cast<double>(spec.values.size()) &&
                        number == std::floor(number);
    if (spec.is_number() ? std::isfinite(number) : listed) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(kind, " '", spec.name, "' cannot take the number ", number));
  }
  return absl::OkStatus();
}

// The same clause in the game's names, or unset if nothing that the game can say meets it. What the
// brain is never told counts as holding, as in any `never`.
std::optional<Conditions> ClauseBack(const Conditions& clause, const NameMap& names) {
  Conditions back;
  for (const Condition& condition : clause) {
    const Perceptions& all = condition.on_target ? names.target_perceptions : names.perceptions;
    const auto old =
        std::ranges::find(all, std::optional(condition.perception), &NameMap::Perception::position);
    if (old == all.end()) continue;
    back.push_back({condition.on_target, static_cast<int>(old - all.begin())});
    for (int value = 0; value < std::ssize(old->values); ++value) {
      const std::optional<int> now = old->values[value];
      if (!now || std::ranges::count(condition.values, *now) > 0)
        back.back().values.push_back(value);
    }
    if (back.back().values.empty()) return std::nullopt;
  }
  return back;
}

bool SamePerception(const PerceptionSpec& a, const PerceptionSpec& b) {
  return a.name == b.name && a.kind == b.kind &&
         (a.kind == PerceptionKind::kBands ||
          std::ranges::equal(a.values, b.values, {}, &ValueSpec::name, &ValueSpec::name));
}

// Frames name no others, and these come first.
std::span<const PerceptionSpec> Sent(const std::vector<PerceptionSpec>& list) {
  return {list.begin(), std::ranges::partition_point(list, &PerceptionSpec::is_sent)};
}

}  // namespace

Translation::Translation(const ArchetypeVersion& game, const ArchetypeVersion& brain)
    : from_(game.archetype->spec()),
      to_(brain.archetype->spec()),
      names_(NamesBetween(game, brain)),
      game_actions_(to_.actions.size()) {
  for (int action = 0; action < std::ssize(names_.actions); ++action) {
    if (const std::optional<int> kept = names_.actions[action]) game_actions_[*kept] = action;
  }
  for (const std::optional<int>& known : game_actions_) lacked_.push_back(!known);
  // Replies name only steps, so a game can play a new sequence of actions that it knows.
  for (const int sequence : SequencesInnermostFirst(to_.actions)) {
    lacked_[sequence] =
        std::ranges::any_of(to_.actions[sequence].steps, [&](int step) { return lacked_[step]; });
  }
}

// Only what must hold for the positions to be looked up. The brain checks the rest.
absl::Status Translation::Check(const Observation& seen) const {
  absl::Status status = CheckReadings("perception", from_.perceptions, seen.perceptions);
  status.Update(
      CheckReadings("target perception", from_.target_perceptions, seen.target_perceptions));
  for (const uint32_t key : seen.signals.keys) {
    const uint32_t motivation = key / kSignalFields;
    if (motivation >= from_.motivations.size()) status.Update(NoSuch("motivation", motivation));
  }
  const auto check = [&](int action) {
    if (action < 0 || action >= std::ssize(from_.actions)) status.Update(NoSuch("action", action));
  };
  for (const auto& list : {seen.unavailable, seen.finished, seen.refused, seen.did}) {
    for (const ActionRef& ref : list) check(ref.action);
  }
  for (const auto& list : {seen.running, seen.ended}) {
    for (const auto& [ref, time] : list) check(ref.action);
  }
  return status;
}

absl::Status Translation::Forward(const Observation& seen, ObservationBuilder& translated,
                                  std::vector<int>& unknown) const {
  RETURN_IF_ERROR(Check(seen));
  translated.Begin(seen.time);
  unknown.clear();
  for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
    const uint32_t key = seen.perceptions.keys[i];
    const std::optional<int> position = names_.perceptions[key].position;
    if (!position || !to_.perceptions[*position].is_sent()) continue;
    if (const auto value =
            TranslateValue(from_.perceptions[key], to_.perceptions[*position],
                           names_.perceptions[key].values, seen.perceptions.values[i])) {
      translated.Perceive(*position, *value);
    } else {
      unknown.push_back(*position);
    }
  }
  for (size_t target = 0, i = 0; target < seen.targets.size(); ++target) {
    translated.AddTarget(seen.targets[target]);
    for (const size_t end = i + seen.target_sizes[target]; i < end; ++i) {
      const uint32_t key = seen.target_perceptions.keys[i];
      const NameMap::Perception& mapped = names_.target_perceptions[key];
      if (!mapped.position) continue;
      const std::optional<double> value =
          TranslateValue(from_.target_perceptions[key], to_.target_perceptions[*mapped.position],
                         mapped.values, seen.target_perceptions.values[i]);
      if (value) translated.PerceiveTarget(*mapped.position, *value);
    }
  }
  for (size_t i = 0; i < seen.signals.keys.size(); ++i) {
    const uint32_t key = seen.signals.keys[i];
    if (const std::optional<int> motivation = names_.motivations[key / kSignalFields]) {
      translated.Signal(*motivation, static_cast<SignalField>(key % kSignalFields),
                        seen.signals.values[i]);
    }
  }
  const auto add_all = [&](std::span<const ActionRef> refs, auto add) {
    for (const ActionRef& ref : refs) {
      if (const std::optional<int> kept = names_.actions[ref.action]) {
        (translated.*add)({*kept, ref.target});
      }
    }
  };
  add_all(seen.unavailable, &ObservationBuilder::Unavailable);
  add_all(seen.finished, &ObservationBuilder::Finished);
  add_all(seen.refused, &ObservationBuilder::Refused);
  add_all(seen.did, &ObservationBuilder::Did);
  for (int action = 0; action < std::ssize(game_actions_); ++action) {
    if (lacked_[action]) translated.Unavailable({.action = action});
  }
  const auto add_timed = [&](std::span<const TimedAction> actions, auto add) {
    for (const auto& [ref, time] : actions) {
      if (const std::optional<int> kept = names_.actions[ref.action]) {
        (translated.*add)({{*kept, ref.target}, time});
      }
    }
  };
  add_timed(seen.running, &ObservationBuilder::Running);
  add_timed(seen.ended, &ObservationBuilder::Ended);
  translated.CopyUnnamed(seen);
  return absl::OkStatus();
}

std::optional<ActionRef> Translation::Back(const ActionRef& action) const {
  const std::optional<int> known = game_actions_[action.action];
  if (!known) return std::nullopt;
  return ActionRef{*known, action.target};
}

void Translation::Back(Decision& decision) const {
  // Every action is known to the game, as the others were unavailable.
  for (ChosenAction& chosen : decision.actions) chosen.ref = Back(chosen.ref).value_or(chosen.ref);
  std::ranges::sort(decision.actions, {}, &ChosenAction::ref);
  std::erase_if(decision.stopped, [&](const ActionRef& ref) { return !Back(ref); });
  for (ActionRef& ref : decision.stopped) ref = Back(ref).value_or(ref);
  std::ranges::sort(decision.stopped);
}

ArchetypeSpec Translation::GamesSpecWithBrainsNever() const {
  ArchetypeSpec spec = from_;
  spec.export_id = to_.export_id;  // Or the brain would start again from this version's rules.
  for (size_t action = 0; action < spec.actions.size(); ++action) {
    std::vector<Conditions>& never = spec.actions[action].never;
    const std::optional<int> now = names_.actions[action];
    never.assign(now ? 0 : 1, {});  // A removed action is always forbidden.
    if (!now) continue;
    for (const Conditions& clause : to_.actions[*now].never) {
      if (std::optional<Conditions> back = ClauseBack(clause, names_)) never.push_back(*back);
    }
  }
  return spec;
}

const Translation* Translations::Find(const ArchetypeVersion& game, const ArchetypeVersion& brain) {
  if (brain.rollout != game.rollout || brain.id < game.id) return nullptr;
  return &made_.try_emplace({game.id, brain.id}, game, brain).first->second;
}

bool HaveSameNames(const ArchetypeSpec& a, const ArchetypeSpec& b) {
  const auto same_action = [](const ActionSpec& x, const ActionSpec& y) {
    return x.name == y.name && x.takes_target == y.takes_target &&
           x.steps.empty() == y.steps.empty();
  };
  const auto same_motivation = [](const MotivationSpec& x, const MotivationSpec& y) {
    return x.name == y.name && x.signal == y.signal;
  };
  return a.resources == b.resources &&
         std::ranges::equal(Sent(a.perceptions), Sent(b.perceptions), SamePerception) &&
         std::ranges::equal(Sent(a.target_perceptions), Sent(b.target_perceptions),
                            SamePerception) &&
         std::ranges::equal(a.actions, b.actions, same_action) &&
         std::ranges::equal(a.motivations, b.motivations, same_motivation);
}

const ArchetypeVersion* FindSameNames(const ArchetypeVersion& latest, const ArchetypeSpec& known) {
  const ArchetypeVersion* at = &latest;
  while (at != nullptr && !HaveSameNames(at->archetype->spec(), known)) at = at->previous;
  return at;
}

}  // namespace mhics
