#include "mhics/tools/train/dataset.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/explanation.h"
#include "mhics/tools/train/features.h"

namespace mhics::train {
namespace {

using Option = Explanation::Option;

// Bounds on the sample: in examples, and in the bins of all their options.
constexpr double kMostExamples = 16'000;
constexpr double kMostCells = 3e7;
// At a high frame rate nearly every frame is steady, and "go on as before" would explain them all.
constexpr double kSteadyPerChange = 3;

bool IsPossible(const Option& option) {
  using enum Explanation::Verdict;
  return option.action && !option.step &&
         (option.verdict == kChosen || option.verdict == kOutbid || option.verdict == kUnproposed ||
          option.verdict == kOutsideRules);
}

class DatasetBuilder {
 public:
  explicit DatasetBuilder(const Probe& probe)
      : probe_(probe), spec_(probe.archetype->spec()), columns_(spec_.actions.size()) {
    data_.actions.resize(spec_.actions.size());
    for (size_t a = 0; a < spec_.actions.size(); ++a) {
      const ActionSpec& action = spec_.actions[a];
      std::vector<uint8_t>& conflicts = data_.conflicts.emplace_back();
      for (const ActionSpec& other : spec_.actions) {
        conflicts.push_back(&other == &action || std::ranges::find_first_of(
                                                     action.uses, other.uses) != action.uses.end());
      }
      for (const bool on_target : {false, true}) {
        const auto& list = on_target ? spec_.target_perceptions : spec_.perceptions;
        for (int i = 0; i < std::ssize(list) && (!on_target || action.takes_target); ++i) {
          if (!list[i].is_derived()) columns_[a].push_back({on_target, i});
        }
      }
    }
  }

  // Leaves out what a commitment or a priority decides, and frames in which the AI did the
  // impossible.
  void Add(Explanation seen, std::span<const ActionRef> did) {
    std::vector<Option>& options = seen.options;
    std::vector<ActionRef> free(did.begin(), did.end());
    std::vector<int> decided;
    for (const Option& option : options) {
      if (option.verdict != Explanation::Verdict::kChosen || !option.action ||
          !(option.committed || option.priority > 0)) {
        continue;
      }
      if (std::erase(free, option.step.value_or(*option.action)) == 0) return;
      decided.push_back(option.action->action);
    }
    std::erase_if(options, [&](const Option& option) {
      return !IsPossible(option) || std::ranges::any_of(decided, [&](int action) {
        return data_.Conflict(action, option.action->action);
      });
    });
    const auto is_option = [&](const ActionRef& ref) {
      return std::ranges::count(options, ref, &Option::action) > 0;
    };
    if (options.empty() || !std::ranges::all_of(free, is_option)) return;

    std::ranges::sort(options, {}, &Option::action);
    size_t situation = 0;
    for (const Option& option : options) {
      situation = absl::HashOf(situation, AddOption(seen, option, free));
    }
    for (int action = 0; action < std::ssize(data_.actions); ++action) {
      OptionTable& table = data_.actions[action];
      if (table.size() > table.starts.back()) {
        const auto takes_its_place = [&](const ActionRef& ref) {
          return data_.Conflict(ref.action, action);
        };
        table.idle += std::ranges::none_of(free, takes_its_place) ? 1 : 0;
        ++choices_[{situation, action}][std::ranges::count(free, action, &ActionRef::action)];
      }
      table.starts.push_back(table.size());
    }
    ++data_.examples;
  }

  Dataset Finish() && {
    for (const auto& [key, counts] : choices_) {
      data_.actions[key.second].contradictions += std::ranges::min(counts);
    }
    for (size_t a = 0; a < columns_.size(); ++a) {
      AddFeatures(probe_, std::move(columns_[a]), data_.actions[a]);
    }
    return std::move(data_);
  }

 private:
  // Returns a hash of all that the designer's archetype knows of the option.
  size_t AddOption(const Explanation& seen, const Option& option, std::span<const ActionRef> did) {
    constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    const ActionRef ref = option.action.value_or(ActionRef());
    OptionTable& table = data_.actions[ref.action];
    table.did.push_back(std::ranges::count(did, ref));
    table.running.push_back(option.running ? 1 : 0);
    const auto target = std::ranges::find(seen.targets, ref.target, &Explanation::Target::id);
    size_t hash = absl::HashOf(ref.action, option.running);
    for (Column& column : columns_[ref.action]) {
      const int i = column.perception;
      const PerceptionSpec& read =
          (column.on_target ? spec_.target_perceptions : spec_.perceptions)[i];
      const std::optional<int> value =
          (column.on_target ? target->perceptions : seen.perceptions)[i];
      double number = (column.on_target ? target->numbers : seen.numbers)[i].value_or(kNone);
      if (read.kind == PerceptionKind::kTimer) number += kTimeSlack;  // As the engine compares it.
      if (read.kind <= PerceptionKind::kBands) column.values.push_back(value ? *value : kNone);
      if (read.is_number()) column.numbers.push_back(number);
      if (column.on_target || i < probe_.first_timer) {
        hash = absl::HashOf(hash, value.value_or(-1), std::bit_cast<uint64_t>(number));
      }
    }
    return hash;
  }

  const Probe& probe_;
  const ArchetypeSpec& spec_;
  Dataset data_;
  std::vector<std::vector<Column>> columns_;  // By action.
  // By situation and action: how often the AI did not choose it, and did.
  absl::flat_hash_map<std::pair<size_t, int>, std::array<int, 2>> choices_;
};

}  // namespace

absl::StatusOr<Dataset> MakeDataset(const Demonstrations& demonstrations, const Probe& probe) {
  const ArchetypeSpec& spec = probe.archetype->spec();
  const auto changes = static_cast<double>(probe.changes);
  const auto all_steady = static_cast<double>(probe.steady);
  const double targets = static_cast<double>(probe.targets) / std::max(1.0, changes + all_steady);
  double options = 0;
  for (const ActionSpec& action : spec.actions) options += action.takes_target ? targets + 1 : 1;
  double features = 0;
  for (const auto* list : {&spec.perceptions, &spec.target_perceptions}) {
    for (const PerceptionSpec& perception : *list) features += 1 + perception.values.size();
  }
  const double steady = std::min(all_steady, kSteadyPerChange * std::max(changes, 100.0));
  const double kept = std::min(1.0, std::min(kMostExamples, kMostCells / options / features) /
                                        std::max(1.0, changes + steady));
  const std::array<double, 2> rates = {kept * steady / std::max(1.0, all_steady), kept};

  DatasetBuilder builder(probe);
  uint64_t generator = 0;
  RETURN_IF_ERROR(demonstrations.Replay(probe.archetype, [&](const Watched& frame) {
    generator = generator * 6364136223846793005U + 1;  // Knuth's, whose high bits are good.
    if (frame.held_out || static_cast<double>(generator >> 11) * 0x1p-53 >=
                              rates[frame.activity.did_changed ? 1 : 0]) {
      return;
    }
    if (std::optional<Explanation> seen = Explain(frame.brain, frame.member)) {
      builder.Add(*std::move(seen), frame.observation.did);
    }
  }));
  return std::move(builder).Finish();
}

}  // namespace mhics::train
