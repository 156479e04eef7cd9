#include "mhics/engine/internal/frame/perception.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/exact_text.h"

namespace mhics::internal {
namespace {

// Beyond this a double no longer tells one second from the next.
constexpr double kMaxTime = 1e15;

std::string MessagePart(double number) { return ExactText(number); }
template <typename Part>
std::string MessagePart(const Part& part) {
  return absl::StrCat(part);
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] absl::Status Fault(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(MessagePart(parts)...));
}

absl::Status BadReading(const std::vector<PerceptionSpec>& perceptions, const char* kind,
                        uint32_t key, double number) {
  if (key >= perceptions.size()) return Fault("there is no ", kind, " at position ", key);
  const PerceptionSpec& perception = perceptions[key];
  if (!perception.is_sent()) {
    return Fault("'", perception.name, "' is kept by the brain, so a frame cannot send it");
  }
  if (perception.is_number()) {
    return Fault(kind, " '", perception.name, "' needs a finite number, not ", number);
  }
  return Fault(kind, " '", perception.name, "' has no value at position ", number);
}

// The band of `number`, for a perception that was in band `previous`.
Sensed BandOf(const PerceptionSpec& perception, double number, Sensed previous) {
  const std::vector<double>& cuts = perception.cuts;
  int band = 0;
  for (const double cut : cuts) band += number >= cut ? 1 : 0;
  if (previous != kUnknown && perception.hysteresis > 0) {
    const int held = previous - 1;
    if (band > held && number < cuts[held] + perception.hysteresis) return previous;
    if (band < held && number > cuts[held - 1] - perception.hysteresis) return previous;
  }
  return static_cast<Sensed>(band + 1);
}

// Overwrites the entries of `values`, and of `numbers` unless that is null, that `readings` names.
// Returns the first bad reading, or -1.
// Its arguments are copies, since storing a byte could change whatever a reference refers to.
inline int Read(std::span<const PerceptionSpec> perceptions, const double* positions,
                Readings readings, size_t first, size_t count, Sensed* values, double* numbers) {
  for (size_t i = first; i < first + count; ++i) {
    const uint32_t key = readings.keys[i];
    const double number = readings.values[i];
    if (key >= perceptions.size()) return static_cast<int>(i);
    if (positions[key] == 0) {
      if (!std::isfinite(number)) return static_cast<int>(i);
      values[key] = BandOf(perceptions[key], number, values[key]);
      if (numbers != nullptr) numbers[key] = number;
    } else {
      if (!(number >= 0 && number < positions[key])) return static_cast<int>(i);
      const int position = static_cast<int>(number);
      if (position != number) return static_cast<int>(i);
      values[key] = static_cast<Sensed>(position + 1);
    }
  }
  return -1;
}

absl::Status SenseTargets(const Archetype& archetype, const Observation& observation,
                          Percept& percept) {
  const std::span<const uint64_t> ids = observation.targets;
  if (ids.size() > kMaxTargets) {
    return Fault(ids.size(), " targets are more than the limit of ", kMaxTargets);
  }
  percept.targets.assign(ids.begin(), ids.end());
  const bool sorted = std::adjacent_find(ids.begin(), ids.end(), std::greater_equal()) == ids.end();
  if (!sorted) {
    std::sort(percept.targets.begin(), percept.targets.end());
    const auto twice = std::adjacent_find(percept.targets.begin(), percept.targets.end());
    if (twice != percept.targets.end()) return Fault("target ", *twice, " is listed twice");
  }

  const std::vector<PerceptionSpec>& perceptions = archetype.spec().target_perceptions;
  const Readings& readings = observation.target_perceptions;
  percept.target_perceptions.assign(ids.size() * perceptions.size(), kUnknown);
  const double* positions =
      archetype.layout().positions.data() + archetype.layout().vocabulary.own_perceptions();
  double* numbers = nullptr;
  if (archetype.layout().derives) {
    percept.numbers.resize(percept.perceptions.size() + percept.target_perceptions.size(),
                           kNoNumber);
    numbers = percept.numbers.data() + percept.perceptions.size();
  }
  size_t first = 0;
  for (size_t i = 0; i < ids.size(); first += observation.target_sizes[i++]) {
    const size_t rank =
        sorted ? i
               : std::lower_bound(percept.targets.begin(), percept.targets.end(), ids[i]) -
                     percept.targets.begin();
    const size_t offset = rank * perceptions.size();
    const int bad = Read(perceptions, positions, readings, first, observation.target_sizes[i],
                         percept.target_perceptions.data() + offset,
                         numbers != nullptr ? numbers + offset : nullptr);
    if (bad >= 0) {
      return BadReading(perceptions, "target perception", readings.keys[bad], readings.values[bad]);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSignals(const ArchetypeSpec& spec, const Readings& signals) {
  for (size_t i = 0; i < signals.keys.size(); ++i) {
    const uint32_t position = signals.keys[i] / kSignalFields;
    if (position >= spec.motivations.size()) {
      return Fault("there is no motivation at position ", position);
    }
    const MotivationSpec& motivation = spec.motivations[position];
    const double value = signals.values[i];
    const auto out_of_range = [&](const char* field, double low, double high) {
      return Fault("'", field, "' of motivation '", motivation.name, "' must be from ", low, " to ",
                   high, ", not ", value);
    };
    const auto field = static_cast<SignalField>(signals.keys[i] % kSignalFields);
    if (field == SignalField::kPersonality) {
      if (!(value >= 0 && value <= kMaxSetting)) return out_of_range("personality", 0, kMaxSetting);
    } else if (motivation.signal == Signal::kNeed) {
      if (field != SignalField::kNeed) {
        return Fault("motivation '", motivation.name, "' is a need: send 'need', not a score");
      }
      if (!(value >= 0 && value <= 1)) return out_of_range("need", 0, 1);
    } else if (field == SignalField::kNeed) {
      return Fault("motivation '", motivation.name, "' is a score: send 'own', not 'need'");
    } else if (!(std::abs(value) <= kMaxScore)) {
      return out_of_range(field == SignalField::kOwn ? "own" : "rival", -kMaxScore, kMaxScore);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckActions(const ArchetypeSpec& spec, const Observation& observation) {
  for (const auto& list : {observation.unavailable, observation.finished, observation.refused}) {
    for (const ActionRef& ref : list) {
      if (ref.action < 0 || ref.action >= std::ssize(spec.actions)) {
        return Fault("there is no action at position ", ref.action);
      }
    }
  }
  for (const ActionRef& ref : observation.unavailable) {
    if (ref.target && !spec.actions[ref.action].takes_target) {
      return Fault("action '", spec.actions[ref.action].name,
                   "' takes no target, but is unavailable on target ", *ref.target);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckUnderWay(const ArchetypeSpec& spec, const char* what, const ActionRef& ref) {
  const ActionSpec& action = spec.actions[ref.action];
  if (!action.steps.empty()) {
    return Fault(what, " '", action.name, "' is a sequence; name the step that runs");
  }
  if (action.takes_target == ref.target.has_value()) return absl::OkStatus();
  return Fault(what, " '", action.name,
               action.takes_target ? "' needs a target" : "' takes no target");
}

absl::Status CheckResumption(const ArchetypeSpec& spec, const Observation& observation) {
  if (!observation.resume) return Fault("'running' and 'ended' need 'resume'");
  for (const auto& list : {observation.running, observation.ended}) {
    if (list.size() > spec.actions.size()) {
      return Fault("'running' and 'ended' may each name an action once");
    }
    for (const auto& [ref, time] : list) {
      if (ref.action < 0 || ref.action >= std::ssize(spec.actions)) {
        return Fault("there is no action at position ", ref.action);
      }
      if (!(time >= -kMaxTime && time <= observation.time)) {
        return Fault("action '", spec.actions[ref.action].name,
                     "' cannot have started or ended at ", time, ", in a frame at ",
                     observation.time);
      }
    }
  }
  absl::Status status;
  for (const auto& [ref, time] : observation.running) {
    status.Update(CheckUnderWay(spec, "running action", ref));
  }
  return status;
}

absl::Status CheckCircumstances(const ArchetypeSpec& spec, const Observation& observation) {
  if (const double skill = observation.skill.value_or(1); !(skill >= 0 && skill <= 1)) {
    return Fault("skill must be from 0 to 1, not ", skill);
  }
  if (observation.cohort.value_or("").size() > kMaxNameBytes) {
    return Fault("a cohort's name is longer than the limit of ", kMaxNameBytes, " bytes");
  }
  if (!observation.watch && !observation.did.empty()) return Fault("'did' needs 'watch'");
  for (const ActionRef& ref : observation.did) {
    if (ref.action < 0 || ref.action >= std::ssize(spec.actions)) {
      return Fault("there is no action at position ", ref.action);
    }
    if (std::ranges::count(observation.did, ref.action, &ActionRef::action) > 1) {
      return Fault("'did' names action '", spec.actions[ref.action].name, "' twice");
    }
    if (absl::Status status = CheckUnderWay(spec, "in 'did', action", ref); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

bool Fits(const ArchetypeSpec& spec, const Blackboard& board, double now) {
  const auto has = [](const auto& list, int position) {
    return position >= 0 && position < std::ssize(list);
  };
  const auto is_past = [&](double time) { return time >= -kMaxTime && time <= now; };
  const auto sound = [&](const TimedAction& action) {
    return has(spec.actions, action.ref.action) && is_past(action.time);
  };
  const auto& own = spec.perceptions;
  bool fits = std::ranges::all_of(board.ended, sound);
  for (const auto& [memory, value] : board.memory) {
    fits = fits && has(own, memory) && own[memory].memory && has(own[memory].values, value);
  }
  for (const auto& [timer, since] : board.timers) {
    fits = fits && has(own, timer) && own[timer].kind == PerceptionKind::kTimer &&
           is_past(since.value_or(now));
  }
  for (const auto& [action, step, priority] : board.sequences) {
    fits = fits && sound(action) && has(spec.actions[action.ref.action].steps, step) &&
           spec.actions[action.ref.action].takes_target == action.ref.target.has_value();
  }
  return fits;
}

bool ColumnsAgree(const Observation& observation) {
  size_t described = 0;
  for (const uint32_t size : observation.target_sizes) described += size;
  return observation.perceptions.keys.size() == observation.perceptions.values.size() &&
         observation.signals.keys.size() == observation.signals.values.size() &&
         observation.targets.size() == observation.target_sizes.size() &&
         observation.target_perceptions.keys.size() == described &&
         observation.target_perceptions.values.size() == described;
}

}  // namespace

absl::Status Sense(const Archetype& archetype, const Observation& observation, const NpcState& npc,
                   Scratch& scratch) {
  if (!(std::abs(observation.time) <= kMaxTime)) {
    return Fault("time must be from ", -kMaxTime, " to ", kMaxTime, " seconds, not ",
                 observation.time);
  }
  if (const double until = observation.still_until.value_or(0); !(std::abs(until) <= kMaxTime)) {
    return Fault("an NPC cannot have been still until ", until);
  }
  if (!ColumnsAgree(observation)) return Fault("the observation's columns differ in length");

  Percept& percept = scratch.percept;
  Assign(npc.perceptions, percept.perceptions);
  const bool derives = archetype.layout().derives;
  Assign(std::span(npc.numbers).first(derives ? npc.perceptions.size() : 0), percept.numbers);
  const Readings& readings = observation.perceptions;
  const int bad = Read(archetype.spec().perceptions, archetype.layout().positions.data(), readings,
                       0, readings.keys.size(), percept.perceptions.data(),
                       derives ? percept.numbers.data() : nullptr);
  if (bad >= 0) {
    return BadReading(archetype.spec().perceptions, "perception", readings.keys[bad],
                      readings.values[bad]);
  }
  if (absl::Status status = SenseTargets(archetype, observation, percept); !status.ok())
    return status;
  if (absl::Status status = CheckSignals(archetype.spec(), observation.signals); !status.ok()) {
    return status;
  }
  if (observation.skill || observation.cohort || !observation.did.empty()) {
    if (absl::Status status = CheckCircumstances(archetype.spec(), observation); !status.ok()) {
      return status;
    }
  }
  if (!observation.running.empty() || !observation.ended.empty()) {
    if (absl::Status status = CheckResumption(archetype.spec(), observation); !status.ok())
      return status;
  }
  if (const Blackboard* board = observation.blackboard;
      board != nullptr &&
      !(observation.resume && Fits(archetype.spec(), *board, observation.time))) {
    return Fault("a blackboard needs 'resume', and must be one that an earlier reply gave");
  }
  std::vector<ActionRef>& unavailable = percept.unavailable;
  unavailable.clear();
  if (observation.unavailable.empty() && observation.finished.empty() &&
      observation.refused.empty()) {
    return absl::OkStatus();
  }
  if (absl::Status status = CheckActions(archetype.spec(), observation); !status.ok())
    return status;
  for (const ActionRef& ref : observation.unavailable) {
    if (!ref.target ||
        std::binary_search(percept.targets.begin(), percept.targets.end(), *ref.target)) {
      unavailable.push_back(ref);
    }
  }
  std::sort(unavailable.begin(), unavailable.end());
  unavailable.erase(std::unique(unavailable.begin(), unavailable.end()), unavailable.end());
  return absl::OkStatus();
}

bool SeesTheSame(const Percept& percept, const NpcState& npc) {
  const auto same = [](const auto& kept, const auto& seen) {
    return std::equal(kept.begin(), kept.end(), seen.data(), seen.data() + seen.size());
  };
  return same(npc.perceptions, percept.perceptions) &&
         same(npc.target_perceptions, percept.target_perceptions) &&
         same(npc.targets, percept.targets) && npc.unavailable == percept.unavailable;
}

void Perceive(const Percept& percept, NpcState& npc) {
  Assign(percept.perceptions, npc.perceptions);
  Assign(percept.targets, npc.targets);
  Assign(percept.target_perceptions, npc.target_perceptions);
  npc.unavailable = percept.unavailable;
}

}  // namespace mhics::internal
