#include "mhics/codec/yaml/cover_search.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mhics::internal {
namespace {

constexpr int64_t kStepsPerQuestion = 100'000;
constexpr int kDeepestSearch = 256;

}  // namespace

size_t SlotOf(const ArchetypeSpec& spec, const Condition& condition) {
  return condition.perception + (condition.on_target ? spec.perceptions.size() : 0);
}

size_t SourceSlotOf(const ArchetypeSpec& spec, const Condition& condition) {
  const PerceptionSpec& read = PerceptionIn(spec, SlotOf(spec, condition));
  return SlotOf(spec,
                {condition.on_target, read.is_derived() ? read.number : condition.perception});
}

const PerceptionSpec& PerceptionIn(const ArchetypeSpec& spec, size_t slot) {
  const size_t own = spec.perceptions.size();
  return slot < own ? spec.perceptions[slot] : spec.target_perceptions[slot - own];
}

Conditions Both(Conditions first, const Conditions& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

CoverSearch::CoverSearch(const ArchetypeSpec& spec)
    : spec_(spec), thresholds_(spec.perceptions.size() + spec.target_perceptions.size()) {
  for (size_t slot = 0; slot < thresholds_.size(); ++slot) {
    const PerceptionSpec& perception = PerceptionIn(spec, slot);
    possible_.push_back(~ValueSet() >> (kMaxValues - perception.values.size()));
    if (perception.kind != PerceptionKind::kThreshold) continue;
    const size_t number = SlotOf(spec, {slot >= spec.perceptions.size(), perception.number});
    if (thresholds_[number].empty()) compared_.push_back(number);
    thresholds_[number].push_back(slot);
  }
}

bool CoverSearch::Covers(const Clauses& covers, const Conditions& situation) {
  if (!Spend(1 + std::ssize(possible_) / 8)) return false;
  steps_ = kStepsPerQuestion;
  open_ = possible_;
  Narrow(situation);
  const bool covered = !Overlaps(situation) || CoversOpen(covers, 0);
  Spend(kStepsPerQuestion - steps_);
  return covered;
}

bool CoverSearch::CanRun(int action, const Conditions& situation) {
  if (!Spend(std::ssize(spec_.actions[action].never))) return true;
  Clauses never;
  for (const Conditions& clause : spec_.actions[action].never) never.push_back(&clause);
  return !Covers(never, situation);
}

bool CoverSearch::CanStart(int action, Conditions situation) {
  Clauses never;
  for (const ActionSpec* next = &spec_.actions[action];; next = &spec_.actions[next->steps[0]]) {
    if (!Spend(1 + std::ssize(next->never) + std::ssize(next->required))) return true;
    for (const Conditions& clause : next->never) never.push_back(&clause);
    situation = Both(std::move(situation), next->required);
    if (next->steps.empty()) return !Covers(never, situation);
  }
}

CoverSearch::ValueSet CoverSearch::ToSet(const Condition& condition) {
  steps_ -= 1 + std::ssize(condition.values);
  ValueSet set;
  for (const int value : condition.values) set.set(value);
  return set;
}

void CoverSearch::Narrow(const Conditions& situation) {
  for (const Condition& condition : situation) {
    const size_t slot = SlotOf(spec_, condition);
    open_[slot] &= ToSet(condition);
    Narrow(PerceptionIn(spec_, slot).among);
  }
}

// Takes the first cover that overlaps what is open, and asks the later ones about the remainder,
// which falls into one piece for each of its conditions.
bool CoverSearch::CoversOpen(std::span<const Conditions* const> covers, int depth) {
  while (!covers.empty() && !Overlaps(*covers.front())) covers = covers.subspan(1);
  if (steps_ <= 0 || depth == kDeepestSearch) return false;
  if (covers.empty()) {
    // A piece that is left over does not count if its thresholds contradict each other.
    return !std::ranges::all_of(compared_, [this](size_t slot) { return SomeNumberFits(slot); });
  }
  std::vector<std::pair<size_t, ValueSet>> saved;
  bool covered = true;
  for (const Condition& condition : *covers.front()) {
    const size_t slot = SlotOf(spec_, condition);
    const ValueSet before = open_[slot];
    const ValueSet inside = ToSet(condition);
    saved.emplace_back(slot, before);
    open_[slot] = before & ~inside;
    covered = open_[slot].none() || CoversOpen(covers.subspan(1), depth + 1);
    if (!covered) break;
    open_[slot] = before & inside;
  }
  for (const auto& [slot, values] : saved) open_[slot] = values;
  return covered;
}

bool CoverSearch::Overlaps(const Conditions& cover) {
  return std::ranges::all_of(cover, [this](const Condition& condition) {
    return (open_[SlotOf(spec_, condition)] & ToSet(condition)).any();
  });
}

bool CoverSearch::SomeNumberFits(size_t slot) {
  const PerceptionSpec& number = PerceptionIn(spec_, slot);
  steps_ -= std::ssize(thresholds_[slot]) + std::ssize(number.cuts);
  double below = std::numeric_limits<double>::infinity();
  double at_least = number.kind == PerceptionKind::kTimer ? 0 : -below;
  for (const size_t threshold : thresholds_[slot]) {
    const double cut = PerceptionIn(spec_, threshold).cuts.front();
    if (!open_[threshold][0]) at_least = std::max(at_least, cut);
    if (!open_[threshold][1]) below = std::min(below, cut);
  }
  // Hysteresis keeps a number in its band for this far past the cuts.
  const double slack = number.hysteresis;
  for (size_t band = 0; band <= number.cuts.size() && at_least < below; ++band) {
    if (open_[slot][band] && (band == 0 || number.cuts[band - 1] - slack < below) &&
        (band == number.cuts.size() || at_least < number.cuts[band] + slack)) {
      return true;
    }
  }
  return false;
}

}  // namespace mhics::internal
