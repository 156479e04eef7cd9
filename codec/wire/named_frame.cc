#include "mhics/codec/wire/named_frame.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/wire/packed_frame.h"

namespace mhics {
namespace {

using Kind = NamedFact::Kind;
using Value = NamedFact::Value;
using Visitor = absl::FunctionRef<void(const NamedFact&)>;

template <typename... Pieces>
absl::Status Invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

template <typename Spec>
std::string Unknown(std::string_view kind, std::string_view name, const std::vector<Spec>& specs) {
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const Spec& spec : specs) names.push_back(spec.name);
  return UnknownName(kind, name, names);
}

// The entry that has this name with its accents composed, or else the one that was called so, for a
// game built before it was renamed.
template <typename Spec>
std::optional<int> FindByOtherName(const std::vector<Spec>& specs, std::string_view name) {
  if (name.empty()) return std::nullopt;
  const std::string composed = Composed(name);
  auto other = std::ranges::find(specs, composed, &Spec::name);
  if (other == specs.end()) other = std::ranges::find(specs, name, &Spec::was);
  if (other == specs.end()) other = std::ranges::find(specs, composed, &Spec::was);
  if (other == specs.end()) return std::nullopt;
  return static_cast<int>(other - specs.begin());
}

std::optional<int> FindValue(const PerceptionSpec& perception, std::string_view name) {
  for (size_t value = 0; value < perception.values.size(); ++value) {
    if (perception.values[value].name == name) return static_cast<int>(value);
  }
  return FindByOtherName(perception.values, name);
}

// The value as a name, for values such as 2 or true that JSON does not write as strings.
std::string Spelling(const NamedFact& fact) {
  if (fact.value == Value::kText) return std::string(fact.text);
  if (fact.value == Value::kBool) return fact.number != 0 ? "true" : "false";
  return FormatNumber(fact.number);
}

absl::Status WrongKind(std::string_view wanted, const NamedFact& fact) {
  const std::string given = fact.value == Value::kOther  ? "null, a list or an object"
                            : fact.value == Value::kText ? Quoted(fact.text)
                                                         : Spelling(fact);
  return Invalid("expected ", std::string(wanted), ", not ", given);
}

absl::StatusOr<double> ReadBool(const NamedFact& fact) {
  if (fact.value == Value::kText) {
    if (const std::optional<bool> truth = ParseBool(fact.text)) return *truth ? 1.0 : 0.0;
  } else if (fact.value != Value::kOther && (fact.number == 0 || fact.number == 1)) {
    return fact.number;
  }
  return WrongKind("true or false", fact);
}

// Whether a tool that guesses types would turn this value's name into the fact's number or bool.
bool IsRetyped(const std::string& name, const NamedFact& fact) {
  double number = 0;
  if (absl::SimpleAtod(name, &number)) return fact.value == Value::kNumber && number == fact.number;
  // A lone n may as well be north.
  return fact.value == Value::kBool && name.size() > 1 && ParseBool(name) == (fact.number != 0);
}

absl::StatusOr<double> ReadListedValue(const NamedFact& fact, const PerceptionSpec& perception) {
  if (fact.value == Value::kOther) return WrongKind("a value's name", fact);
  const std::vector<ValueSpec>& values = perception.values;
  std::optional<int> value;
  for (int i = 0; fact.value != Value::kText && i < std::ssize(values); ++i) {
    if (!IsRetyped(values[i].name, fact)) continue;
    if (value) {
      return Invalid(Spelling(fact), " is ambiguous: it could be ", Quoted(values[*value].name),
                     " or ", Quoted(values[i].name), "; send the value's name as a string");
    }
    value = i;
  }
  if (!value) {
    value = fact.value == Value::kText ? FindValue(perception, fact.text)
                                       : FindValue(perception, Spelling(fact));
  }
  if (value) return *value;
  return Invalid(Unknown("value", Spelling(fact), values));
}

// A number that lands in the band whichever band the NPC was in before.
absl::StatusOr<double> NumberInBand(const PerceptionSpec& perception, size_t band) {
  const std::vector<double>& cuts = perception.cuts;
  if (cuts.empty()) return 0.0;
  const auto margin = [&](double cut) { return 2 * perception.hysteresis + std::abs(cut) + 1; };
  if (band == 0) return cuts.front() - margin(cuts.front());
  if (band == cuts.size()) return cuts.back() + margin(cuts.back());
  const double low = cuts[band - 1];
  const double high = cuts[band];
  if (perception.hysteresis == 0) return low;
  const double middle = low / 2 + high / 2;
  if (middle > low + perception.hysteresis && middle < high - perception.hysteresis) return middle;
  return Invalid("band ", Quoted(perception.values[band].name),
                 " is no wider than twice the hysteresis, so its name is ambiguous; send a number");
}

absl::StatusOr<double> ReadBand(const NamedFact& fact, const PerceptionSpec& perception) {
  if (fact.value == Value::kNumber) return fact.number;
  if (perception.kind != PerceptionKind::kBands) {
    return fact.value == Value::kText ? ParseNumber(fact.text) : WrongKind("a number", fact);
  }
  if (fact.value != Value::kText) return WrongKind("a number or a band's name", fact);
  if (const std::optional<int> band = FindValue(perception, fact.text)) {
    const std::vector<double>& cuts = perception.cuts;
    double number = 0;
    if (absl::SimpleAtod(std::string(fact.text), &number) && std::isfinite(number) &&
        std::upper_bound(cuts.begin(), cuts.end(), number) - cuts.begin() != *band) {
      return Invalid(Quoted(fact.text),
                     " is ambiguous: it names one band, and as a number falls in another; send a "
                     "number without quotes");
    }
    return NumberInBand(perception, *band);
  }
  if (absl::StatusOr<double> number = ParseNumber(fact.text); number.ok()) return number;
  double not_finite = 0;
  const bool like_a_number = fact.text.find_first_of("0123456789") != std::string_view::npos ||
                             absl::SimpleAtod(std::string(fact.text), &not_finite);
  if (like_a_number) return ParseNumber(fact.text);
  return Invalid(Unknown("band", fact.text, perception.values));
}

absl::Status AddPerception(const NamedFact& fact, const Archetype& archetype,
                           ObservationBuilder& observation) {
  const bool of_target = fact.kind == Kind::kTargetPerception;
  const char* kind = of_target ? "target perception" : "perception";
  const std::vector<PerceptionSpec>& specs =
      of_target ? archetype.spec().target_perceptions : archetype.spec().perceptions;
  std::optional<int> position =
      of_target ? archetype.FindTargetPerception(fact.name) : archetype.FindPerception(fact.name);
  if (!position) position = FindByOtherName(specs, fact.name);
  if (!position) return Invalid(Unknown(kind, fact.name, specs));

  const PerceptionSpec& spec = specs[*position];
  if (!spec.is_sent()) {
    return Invalid(Quoted(fact.name), " is kept by the brain, so a frame cannot send it");
  }
  const absl::StatusOr<double> value = spec.kind == PerceptionKind::kBool ? ReadBool(fact)
                                       : spec.kind == PerceptionKind::kValues
                                           ? ReadListedValue(fact, spec)
                                           : ReadBand(fact, spec);
  if (!value.ok()) return Invalid(kind, " ", Quoted(fact.name), ": ", value.status().message());
  if (of_target) {
    observation.PerceiveTarget(*position, *value);
  } else {
    observation.Perceive(*position, *value);
  }
  return absl::OkStatus();
}

absl::Status AddSignal(const NamedFact& fact, const Archetype& archetype,
                       ObservationBuilder& observation) {
  std::optional<int> motivation = archetype.FindMotivation(fact.name);
  if (!motivation) motivation = FindByOtherName(archetype.spec().motivations, fact.name);
  if (!motivation) return Invalid(Unknown("motivation", fact.name, archetype.spec().motivations));
  if (fact.kind == Kind::kSignal) observation.Signal(*motivation, fact.field, fact.number);
  return absl::OkStatus();
}

absl::Status AddEvent(const NamedFact& fact, const Archetype& archetype,
                      ObservationBuilder& observation) {
  std::optional<int> position = archetype.FindAction(fact.name);
  if (!position) position = FindByOtherName(archetype.spec().actions, fact.name);
  if (!position) return Invalid(Unknown("action", fact.name, archetype.spec().actions));
  const ActionRef action = {.action = *position, .target = fact.target};
  if (fact.kind == Kind::kUnavailable) {
    observation.Unavailable(action);
  } else if (fact.kind == Kind::kFinished) {
    observation.Finished(action);
  } else if (fact.kind == Kind::kRefused) {
    observation.Refused(action);
  } else if (fact.kind == Kind::kDid) {
    observation.Did(action);
  } else if (fact.kind == Kind::kRunning) {
    observation.Running({action, fact.number});
  } else {
    observation.Ended({action, fact.number});
  }
  return absl::OkStatus();
}

absl::Status AddOutcome(const NamedFact& fact, ObservationBuilder& observation) {
  const std::string text(fact.text);
  const bool won = absl::EqualsIgnoreCase(text, "won");
  if (!won && !absl::EqualsIgnoreCase(text, "lost")) {
    return Invalid("an outcome is \"won\" or \"lost\", not ", Quoted(text));
  }
  observation.Outcome(won);
  return absl::OkStatus();
}

template <typename T>
using NameMap = google::protobuf::Map<std::string, T>;

// A map's order differs from one process to the next.
template <typename T>
std::vector<const typename NameMap<T>::value_type*> ByName(const NameMap<T>& map) {
  std::vector<const typename NameMap<T>::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(),
            [](const auto* left, const auto* right) { return left->first < right->first; });
  return entries;
}

void VisitPerceptions(Kind kind, const NameMap<google::protobuf::Value>& perceptions,
                      Visitor visit) {
  for (const auto* entry : ByName(perceptions)) {
    const google::protobuf::Value& value = entry->second;
    NamedFact fact = {.kind = kind, .value = Value::kOther, .name = entry->first};
    if (value.has_bool_value()) {
      fact.value = Value::kBool;
      fact.number = value.bool_value() ? 1 : 0;
    } else if (value.has_number_value()) {
      fact.value = Value::kNumber;
      fact.number = value.number_value();
    } else if (value.has_string_value()) {
      fact.value = Value::kText;
      fact.text = value.string_value();
    }
    visit(fact);
  }
}

void VisitSignals(const NameMap<v1::MotivationSignal>& motivations, Visitor visit) {
  for (const auto* entry : ByName(motivations)) {
    const auto send = [&](SignalField field, double number) {
      visit({.kind = Kind::kSignal, .field = field, .name = entry->first, .number = number});
    };
    const v1::MotivationSignal& signal = entry->second;
    visit({.kind = Kind::kMotivation, .name = entry->first});
    if (signal.has_own()) send(SignalField::kOwn, signal.own());
    if (signal.has_rival()) send(SignalField::kRival, signal.rival());
    if (signal.has_need()) send(SignalField::kNeed, signal.need());
    if (signal.has_personality()) send(SignalField::kPersonality, signal.personality());
  }
}

void VisitEvents(Kind kind, const google::protobuf::RepeatedPtrField<v1::ActionRef>& events,
                 Visitor visit) {
  for (const v1::ActionRef& event : events) {
    NamedFact fact = {.kind = kind, .name = event.action()};
    if (event.has_target()) fact.target = event.target();
    visit(fact);
  }
}

void VisitTimed(Kind kind, const google::protobuf::RepeatedPtrField<v1::TimedAction>& actions,
                Visitor visit) {
  for (const v1::TimedAction& action : actions) {
    NamedFact fact = {.kind = kind, .name = action.action(), .number = action.time()};
    if (action.has_target()) fact.target = action.target();
    visit(fact);
  }
}

void WritePerceptions(const Readings& readings, size_t begin, size_t end,
                      const std::vector<PerceptionSpec>& specs,
                      NameMap<google::protobuf::Value>& perceptions) {
  for (size_t i = begin; i < end; ++i) {
    const PerceptionSpec& spec = specs[readings.keys[i]];
    google::protobuf::Value& value = perceptions[spec.name];
    if (spec.kind == PerceptionKind::kBool) {
      value.set_bool_value(readings.values[i] != 0);
    } else if (spec.kind == PerceptionKind::kValues) {
      value.set_string_value(spec.values[static_cast<size_t>(readings.values[i])].name);
    } else {
      value.set_number_value(readings.values[i]);
    }
  }
}

void WriteSignals(const Readings& signals, const ArchetypeSpec& spec, v1::NpcFrame& npc) {
  for (size_t i = 0; i < signals.keys.size(); ++i) {
    const std::string& name = spec.motivations[signals.keys[i] / kSignalFields].name;
    v1::MotivationSignal& signal = (*npc.mutable_motivations())[name];
    const auto field = static_cast<SignalField>(signals.keys[i] % kSignalFields);
    if (field == SignalField::kOwn) signal.set_own(signals.values[i]);
    if (field == SignalField::kRival) signal.set_rival(signals.values[i]);
    if (field == SignalField::kNeed) signal.set_need(signals.values[i]);
    if (field == SignalField::kPersonality) signal.set_personality(signals.values[i]);
  }
}

template <typename Message>
void WriteAction(const ActionRef& action, const ArchetypeSpec& spec, Message& message) {
  message.set_action(spec.actions[action.action].name);
  if (action.target) message.set_target(*action.target);
}

void WriteTimed(const TimedAction& action, const ArchetypeSpec& spec, v1::TimedAction& message) {
  WriteAction(action.ref, spec, message);
  message.set_time(action.time);
}

}  // namespace

absl::Status CheckFrame(const v1::DecideRequest& frame) {
  if (!frame.has_time()) return Invalid("the frame has no time; send the game's clock in seconds");
  return CheckFrameTime(frame.time());
}

absl::Status ReadNpcFrame(const v1::NpcFrame& npc, double time, const Archetype& archetype,
                          ObservationBuilder& observation) {
  observation.Begin(time);
  absl::Status status;
  ForEachFact(npc, [&](const NamedFact& fact) {
    if (status.ok()) status = AddFact(fact, archetype, observation);
  });
  return status;
}

void WriteNpcFrame(const Observation& observation, const Archetype& archetype, v1::NpcFrame& npc) {
  const ArchetypeSpec& spec = archetype.spec();
  npc.set_archetype(spec.name);
  WritePerceptions(observation.perceptions, 0, observation.perceptions.keys.size(),
                   spec.perceptions, *npc.mutable_perceptions());
  size_t described = 0;
  for (size_t i = 0; i < observation.targets.size(); ++i) {
    v1::Target& target = *npc.add_targets();
    target.set_id(observation.targets[i]);
    const size_t end = described + observation.target_sizes[i];
    WritePerceptions(observation.target_perceptions, described, end, spec.target_perceptions,
                     *target.mutable_perceptions());
    described = end;
  }
  WriteSignals(observation.signals, spec, npc);
  for (const ActionRef& ref : observation.unavailable)
    WriteAction(ref, spec, *npc.add_unavailable());
  for (const ActionRef& ref : observation.finished) WriteAction(ref, spec, *npc.add_finished());
  for (const ActionRef& ref : observation.refused) WriteAction(ref, spec, *npc.add_refused());
  npc.set_reset(observation.reset);
  npc.set_resume(observation.resume);
  for (const TimedAction& action : observation.running)
    WriteTimed(action, spec, *npc.add_running());
  for (const TimedAction& action : observation.ended) WriteTimed(action, spec, *npc.add_ended());
  for (const ActionRef& ref : observation.did) WriteAction(ref, spec, *npc.add_did());
  npc.set_watch(observation.watch && observation.did.empty());
  if (observation.cohort) npc.set_cohort(std::string(*observation.cohort));
  if (observation.won) npc.set_outcome(*observation.won ? "won" : "lost");
  if (observation.skill) npc.set_skill(*observation.skill);
}

void WriteNpcReply(const Decision& decision, const Archetype& archetype, v1::NpcReply& reply) {
  const ArchetypeSpec& spec = archetype.spec();
  for (const ChosenAction& action : decision.actions) {
    v1::ChosenAction& chosen = *reply.add_actions();
    WriteAction(action.ref, spec, chosen);
    for (const int resource : spec.actions[action.ref.action].uses) {
      chosen.add_resources(spec.resources[resource]);
    }
    chosen.set_started(action.started);
  }
  for (const ActionRef& action : decision.stopped) WriteAction(action, spec, *reply.add_stopped());
}

void ForEachFact(const v1::NpcFrame& npc, Visitor visit) {
  VisitPerceptions(Kind::kPerception, npc.perceptions(), visit);
  for (const v1::Target& target : npc.targets()) {
    NamedFact fact = {.kind = Kind::kTarget};
    if (target.has_id()) fact.target = target.id();
    visit(fact);
    VisitPerceptions(Kind::kTargetPerception, target.perceptions(), visit);
  }
  VisitSignals(npc.motivations(), visit);
  VisitEvents(Kind::kUnavailable, npc.unavailable(), visit);
  VisitEvents(Kind::kFinished, npc.finished(), visit);
  VisitEvents(Kind::kRefused, npc.refused(), visit);
  if (npc.reset()) visit({.kind = Kind::kReset});
  if (npc.resume()) visit({.kind = Kind::kResume});
  VisitTimed(Kind::kRunning, npc.running(), visit);
  VisitTimed(Kind::kEnded, npc.ended(), visit);
  if (npc.watch()) visit({.kind = Kind::kWatch});
  VisitEvents(Kind::kDid, npc.did(), visit);
  if (npc.has_cohort()) visit({.kind = Kind::kCohort, .text = npc.cohort()});
  if (!npc.outcome().empty()) visit({.kind = Kind::kOutcome, .text = npc.outcome()});
  if (npc.has_skill()) visit({.kind = Kind::kSkill, .number = npc.skill()});
}

absl::Status AddFact(const NamedFact& fact, const Archetype& archetype,
                     ObservationBuilder& observation) {
  switch (fact.kind) {
    case Kind::kPerception:
    case Kind::kTargetPerception:
      return AddPerception(fact, archetype, observation);
    case Kind::kMotivation:
    case Kind::kSignal:
      return AddSignal(fact, archetype, observation);
    case Kind::kUnavailable:
    case Kind::kFinished:
    case Kind::kRefused:
    case Kind::kRunning:
    case Kind::kEnded:
    case Kind::kDid:
      return AddEvent(fact, archetype, observation);
    case Kind::kOutcome:
      return AddOutcome(fact, observation);
    case Kind::kCohort:
      if (!IsValidUtf8(fact.text)) return Invalid("a cohort's name must be UTF-8 text");
      observation.Cohort(fact.text);
      break;
    case Kind::kSkill:
      observation.Skill(fact.number);
      break;
    case Kind::kWatch:
      observation.Watch();
      break;
    case Kind::kTarget:
      if (!fact.target) return Invalid("a target has no id");
      observation.AddTarget(*fact.target);
      break;
    case Kind::kReset:
      observation.Reset();
      break;
    case Kind::kResume:
      observation.Resume();
      break;
  }
  return absl::OkStatus();
}

}  // namespace mhics
