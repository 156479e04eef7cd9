#include "mhics/client/npc_story.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace mhics::internal {
namespace {

constexpr double kLongAgo = -1e15;  // The earliest time that a brain takes.

void Note(const Readings& readings, size_t keys, std::vector<double>& last) {
  last.resize(keys, std::numeric_limits<double>::quiet_NaN());
  for (size_t i = 0; i < readings.keys.size(); ++i) last[readings.keys[i]] = readings.values[i];
}

}  // namespace

// A brain takes a jump for a reset, but cannot see one in a frame that resumes.
bool NpcStory::IsJump(const ArchetypeSpec& spec, double time) const {
  const double gap = time - last_time_.value_or(time);
  return gap < 0 || gap > spec.learning.max_gap + kTimeSlack;
}

void NpcStory::Retell(const ArchetypeSpec& spec, double time,
                      ObservationBuilder& observation) const {
  for (int key = 0; key < std::ssize(perceptions_); ++key) {
    if (!std::isnan(perceptions_[key])) observation.Perceive(key, perceptions_[key]);
  }
  for (uint32_t key = 0; key < signals_.size(); ++key) {
    if (std::isnan(signals_[key])) continue;
    observation.Signal(static_cast<int>(key / kSignalFields),
                       static_cast<SignalField>(key % kSignalFields), signals_[key]);
  }
  observation.Resume();
  if (IsJump(spec, time)) {
    observation.Reset();
    return;
  }
  for (const TimedAction& action : running_) observation.Running(action);
  for (const TimedAction& action : ended_) observation.Ended(action);
}

void NpcStory::End(const ArchetypeSpec& spec, int action, double time) {
  std::erase_if(ended_, [&](const TimedAction& old) { return old.ref.action == action; });
  if (spec.actions[action].cooldown > 0) ended_.push_back({{.action = action}, time});
}

void NpcStory::Continue(const ArchetypeSpec& spec, const Observation& seen, bool died,
                        Decision& decision) {
  Note(seen.perceptions, spec.perceptions.size(), perceptions_);
  Note(seen.signals, spec.motivations.size() * kSignalFields, signals_);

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
  if (seen.reset || died || IsJump(spec, seen.time)) {
    // A brain that resumes keeps the cooldowns that it is not told about.
    for (int action = 0; action < std::ssize(spec.actions); ++action) End(spec, action, kLongAgo);
  }
  last_time_ = seen.time;
}

void NpcStory::GoOn(const ArchetypeSpec& spec, const Observation& seen) {
  Decision unchanged;
  for (const TimedAction& action : running_) {
    if (!Lists(seen.finished, action.ref) && !Lists(seen.refused, action.ref)) {
      unchanged.actions.push_back({action.ref});
    }
  }
  Continue(spec, seen, /*died=*/false, unchanged);
}

}  // namespace mhics::internal
