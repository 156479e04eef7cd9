#include "mhics/client/resume_state.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "mhics/engine/brain.h"

namespace mhics::internal {
namespace {

using Kind = NamedFact::Kind;
using KindFilter = bool (*)(Kind);
// The length makes most comparisons of names unnecessary.
using Subject = std::tuple<Kind, SignalField, size_t, std::string_view, std::optional<uint64_t>>;

constexpr double kLongAgo = -1e15;  // The earliest time that a brain takes.
constexpr size_t kMaxHeldFacts =
    kMaxPerceptions + kSignalFields * kMaxMotivations + 2 * size_t{kMaxActions} + 4;

Subject SubjectOf(const NamedFact& fact) {
  return {fact.kind, fact.field, fact.name.size(), fact.name, fact.target};
}

// Targets, and what is unavailable, hold for one frame.
bool IsReading(Kind kind) {
  return kind == Kind::kPerception || kind == Kind::kSignal || kind == Kind::kCohort ||
         kind == Kind::kSkill;
}
bool IsReadingOrEvent(Kind kind) {
  return IsReading(kind) || kind == Kind::kFinished || kind == Kind::kRefused ||
         kind == Kind::kReset || kind == Kind::kOutcome;
}

// The facts of `older` on subjects that `newer` leaves alone.
FactList NotSuperseded(EncodedFacts older, EncodedFacts newer) {
  // Most frames name the same subjects as the last, in the same order.
  for (EncodedFacts rest = newer; !older.empty() && !rest.empty();) {
    const NamedFact fact = TakeFact(rest);
    if (!IsReadingOrEvent(fact.kind)) continue;
    EncodedFacts next = older;
    if (SubjectOf(TakeFact(next)) != SubjectOf(fact)) break;
    older = next;
  }
  absl::InlinedVector<Subject, 32> subjects;
  while (!older.empty() && !newer.empty()) {
    const NamedFact fact = TakeFact(newer);
    if (IsReadingOrEvent(fact.kind)) subjects.push_back(SubjectOf(fact));
  }
  std::sort(subjects.begin(), subjects.end());
  FactList rest;
  while (!older.empty()) {
    const NamedFact fact = TakeFact(older);
    if (!std::binary_search(subjects.begin(), subjects.end(), SubjectOf(fact))) rest.Add(fact);
  }
  return rest;
}

template <KindFilter kWanted>
void CopyIf(EncodedFacts from, FactList& to) {
  while (!from.empty()) {
    const NamedFact fact = TakeFact(from);
    if (kWanted(fact.kind)) to.Add(fact);
  }
}

}  // namespace

absl::Status ResumeState::Hold(EncodedFacts facts, bool died) {
  FactList merged = NotSuperseded(input_.view(), facts);
  CopyIf<IsReadingOrEvent>(facts, merged);
  // The next frame will be of the NPC's next life.
  if (died) merged.Add({.kind = Kind::kReset});
  size_t count = 0;
  for (EncodedFacts rest = merged.view(); !rest.empty(); TakeFact(rest)) ++count;
  if (count > kMaxHeldFacts) {
    return absl::InvalidArgumentError(absl::StrCat(
        "more than ", kMaxHeldFacts, " facts are waiting for this NPC's brain to load"));
  }
  input_ = std::move(merged);
  return absl::OkStatus();
}

void ResumeState::Record(EncodedFacts facts, bool died, const ArchetypeSpec& spec,
                         const Observation& seen, Decision& decision) {
  const FactList older = NotSuperseded(input_.view(), facts);
  input_.Clear();
  CopyIf<IsReading>(older.view(), input_);
  CopyIf<IsReading>(facts, input_);
  if (!seen.watch || died) return RecordActions(died, spec, seen, decision);
  Decision obeyed;  // The game runs what its own AI chose.
  for (const ActionRef& did : seen.did) obeyed.actions.push_back({did});
  RecordActions(died, spec, seen, obeyed);
}

void ResumeState::RecordActions(bool died, const ArchetypeSpec& spec, const Observation& seen,
                                Decision& decision) {
  std::erase_if(running_, [&](const TimedAction& action) {
    if (Lists(seen.refused, action.ref)) return true;
    if (!Lists(seen.finished, action.ref)) {
      if (std::ranges::count(decision.actions, ChosenAction{action.ref}) > 0) return false;
      if (std::ranges::count(decision.stopped, action.ref) == 0) {
        decision.stopped.insert(std::ranges::upper_bound(decision.stopped, action.ref), action.ref);
      }
    }
    End(spec, action.ref.action, seen.time);
    return true;
  });
  for (ChosenAction& chosen : decision.actions) {
    chosen.started = std::ranges::count(running_, chosen.ref, &TimedAction::ref) == 0;
    if (chosen.started) running_.push_back({chosen.ref, seen.time});
  }
  if (seen.reset || died || seen.time < last_time_) {
    from_blank_ = false;
    // A brain that resumes keeps the cooldowns that it is not told about.
    for (int action = 0; action < std::ssize(spec.actions); ++action) End(spec, action, kLongAgo);
  }
  last_time_ = seen.time;
}

void ResumeState::RecordUndecided(EncodedFacts facts, const ArchetypeSpec& spec,
                                  const Observation& seen) {
  Decision unchanged;
  for (const TimedAction& action : running_) {
    if (!Lists(seen.finished, action.ref) && !Lists(seen.refused, action.ref)) {
      unchanged.actions.push_back({action.ref});
    }
  }
  Record(facts, /*died=*/false, spec, seen, unchanged);
}

const v1::Blackboard& ResumeState::blackboard() const {
  static const auto* const kBlank = [] {
    auto* blank = new v1::Blackboard;
    blank->set_from_blank(true);
    return blank;
  }();
  return blackboard_ != nullptr ? *blackboard_ : *kBlank;
}

void ResumeState::KeepServersBlackboard(const v1::Blackboard& blackboard) {
  from_blank_ = false;
  KeepLocalBlackboard(blackboard);
}

void ResumeState::KeepLocalBlackboard(v1::Blackboard blackboard) {
  blackboard.set_from_blank(from_blank_);
  blackboard_ = std::make_unique<v1::Blackboard>(std::move(blackboard));
}

absl::Status ResumeState::Replay(EncodedFacts facts, double time, const Archetype& archetype,
                                 ObservationBuilder& observation) const {
  if (begun()) observation.Resume();
  // A brain cannot see a jump of the clock in a frame that resumes. A jump back is a reset, and a
  // long absence stops what was running.
  const double gap = time - last_time_.value_or(time);
  if (gap < 0) {
    observation.Reset();
  } else {
    const bool absent = gap > archetype.spec().learning.max_gap + kTimeSlack;
    for (const TimedAction& action : running_) {
      absent ? observation.Ended({action.ref, time}) : observation.Running(action);
    }
    for (const TimedAction& action : ended_) {
      const auto again = [&](const TimedAction& one) {
        return one.ref.action == action.ref.action;
      };
      if (!absent || std::ranges::none_of(running_, again)) observation.Ended(action);
    }
  }
  return AddFacts(NotSuperseded(input_.view(), facts).view(), archetype, observation);
}

void ResumeState::DropInvalid(const std::shared_ptr<const Archetype>& archetype) {
  if (!has_input()) return;
  Brain trial(archetype, /*seed=*/0, /*id=*/"");
  Workspace workspace;
  ObservationBuilder observation;
  Decision decision;
  FactList valid;
  for (EncodedFacts rest = input_.view(); !rest.empty();) {
    const NamedFact fact = TakeFact(rest);
    if (AddFact(fact, *archetype, observation.Begin(0)).ok() &&
        trial.Decide(observation.View(), workspace, decision).ok()) {
      valid.Add(fact);
    }
  }
  input_ = std::move(valid);
}

void ResumeState::End(const ArchetypeSpec& spec, int action, double time) {
  std::erase_if(ended_, [&](const TimedAction& old) { return old.ref.action == action; });
  if (spec.actions[action].cooldown > 0) ended_.push_back({{.action = action}, time});
}

}  // namespace mhics::internal
