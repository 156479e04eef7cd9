#include "mhics/engine/observation.h"

#include <algorithm>

namespace mhics {

bool Lists(std::span<const ActionRef> entries, const ActionRef& action) {
  return std::ranges::any_of(entries, [&](const ActionRef& entry) {
    return entry.action == action.action && (!entry.target || entry.target == action.target);
  });
}

void ObservationBuilder::Columns::Add(uint32_t key, double value) {
  keys.push_back(key);
  values.push_back(value);
}

void ObservationBuilder::Columns::Clear() {
  keys.clear();
  values.clear();
}

ObservationBuilder& ObservationBuilder::Begin(double time) {
  time_ = time;
  perceptions_.Clear();
  signals_.Clear();
  targets_.clear();
  target_sizes_.clear();
  target_perceptions_.Clear();
  unavailable_.clear();
  finished_.clear();
  refused_.clear();
  reset_ = false;
  resume_ = false;
  running_.clear();
  ended_.clear();
  watch_ = false;
  did_.clear();
  won_.reset();
  has_cohort_ = false;
  skill_.reset();
  still_until_.reset();
  return *this;
}

ObservationBuilder& ObservationBuilder::Perceive(int perception, double value) {
  perceptions_.Add(perception, value);
  return *this;
}

ObservationBuilder& ObservationBuilder::Signal(int motivation, SignalField field, double value) {
  signals_.Add(SignalKey(motivation, field), value);
  return *this;
}

ObservationBuilder& ObservationBuilder::AddTarget(uint64_t id) {
  targets_.push_back(id);
  target_sizes_.push_back(0);
  return *this;
}

ObservationBuilder& ObservationBuilder::PerceiveTarget(int target_perception, double value) {
  target_perceptions_.Add(target_perception, value);
  // With no target the columns disagree, and the brain refuses the observation.
  if (!target_sizes_.empty()) ++target_sizes_.back();
  return *this;
}

ObservationBuilder& ObservationBuilder::Unavailable(ActionRef action) {
  unavailable_.push_back(action);
  return *this;
}

ObservationBuilder& ObservationBuilder::Finished(ActionRef action) {
  finished_.push_back(action);
  return *this;
}

ObservationBuilder& ObservationBuilder::Refused(ActionRef action) {
  refused_.push_back(action);
  return *this;
}

ObservationBuilder& ObservationBuilder::Reset() {
  reset_ = true;
  return *this;
}

ObservationBuilder& ObservationBuilder::Resume() {
  resume_ = true;
  return *this;
}

ObservationBuilder& ObservationBuilder::Running(TimedAction action) {
  running_.push_back(action);
  return *this;
}

ObservationBuilder& ObservationBuilder::Ended(TimedAction action) {
  ended_.push_back(action);
  return *this;
}

ObservationBuilder& ObservationBuilder::Watch() {
  watch_ = true;
  return *this;
}

ObservationBuilder& ObservationBuilder::Did(ActionRef action) {
  did_.push_back(action);
  return Watch();
}

ObservationBuilder& ObservationBuilder::Outcome(bool won) {
  won_ = won;
  return *this;
}

ObservationBuilder& ObservationBuilder::Cohort(std::string_view cohort) {
  has_cohort_ = true;
  cohort_ = cohort;
  return *this;
}

ObservationBuilder& ObservationBuilder::Skill(double skill) {
  skill_ = skill;
  return *this;
}

ObservationBuilder& ObservationBuilder::StillUntil(std::optional<double> time) {
  still_until_ = time;
  return *this;
}

ObservationBuilder& ObservationBuilder::CopyUnnamed(const Observation& seen) {
  reset_ = seen.reset;
  resume_ = seen.resume;
  watch_ = seen.watch;
  won_ = seen.won;
  skill_ = seen.skill;
  still_until_ = seen.still_until;
  return seen.cohort ? Cohort(*seen.cohort) : *this;
}

Observation ObservationBuilder::View() const {
  return {.time = time_,
          .perceptions = {perceptions_.keys, perceptions_.values},
          .signals = {signals_.keys, signals_.values},
          .targets = targets_,
          .target_sizes = target_sizes_,
          .target_perceptions = {target_perceptions_.keys, target_perceptions_.values},
          .unavailable = unavailable_,
          .finished = finished_,
          .refused = refused_,
          .reset = reset_,
          .resume = resume_,
          .running = running_,
          .ended = ended_,
          .watch = watch_,
          .did = did_,
          .won = won_,
          .cohort = has_cohort_ ? std::optional<std::string_view>(cohort_) : std::nullopt,
          .skill = skill_,
          .still_until = still_until_};
}

}  // namespace mhics
