#include "mhics/tools/train/features.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mhics::train {
namespace {

constexpr size_t kMostBins = 1024;
constexpr size_t kMostAmong = 2;
// Costs of conditions, beside 1 for a value or a band.
constexpr double kNumberCost = 1.2;
constexpr double kNumberOfBandsCost = 2.5;
constexpr double kAddedTimerCost = 2.5;

template <typename ToBin>
std::vector<uint16_t> Binned(const std::vector<double>& values, ToBin to_bin) {
  std::vector<uint16_t> bins;
  bins.reserve(values.size());
  for (const double value : values) {
    bins.push_back(std::isnan(value) ? Feature::kUnknown : static_cast<uint16_t>(to_bin(value)));
  }
  return bins;
}

void BinNumbers(Feature& feature) {
  std::vector<double> sorted = feature.numbers;
  std::erase_if(sorted, [](double number) { return std::isnan(number); });
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<double> cuts;
  const size_t stride = sorted.size() / kMostBins + 1;
  for (size_t i = stride; i < sorted.size(); i += stride) cuts.push_back(sorted[i]);
  feature.bin_count = static_cast<int>(cuts.size()) + 1;
  feature.bins = Binned(feature.numbers, [&](double number) {
    return std::ranges::upper_bound(cuts, number) - cuts.begin();
  });
}

// A feature that is the same for every option can explain nothing.
void Keep(Feature feature, OptionTable& table) {
  if (std::ranges::adjacent_find(feature.bins, std::not_equal_to()) == feature.bins.end()) return;
  table.features.push_back(std::move(feature));
}

// Among the targets of a value or two, if that explains clearly more of the AI's.
void AddPicks(int number, bool highest, OptionTable& table) {
  const std::vector<double> numbers = table.features[number].numbers;
  const auto hits = [&](const std::vector<Literal>& among) {
    const std::vector<uint16_t> picks = Picks(table, numbers, highest, among);
    int count = 0;
    for (int option = 0; option < table.size(); ++option)
      count += picks[option] & table.did[option];
    return count;
  };
  const auto add = [&](const std::vector<Literal>& among) {
    Keep({.kind = Feature::Kind::kPick,
          .on_target = true,
          .perception = table.features[number].perception,
          .highest = highest,
          .among = among,
          .cost = 1 + 0.5 * static_cast<double>(among.size()),
          .bins = Picks(table, numbers, highest, among)},
         table);
  };
  std::vector<Literal> among;
  add(among);
  for (int most = hits(among); among.size() < kMostAmong;) {
    std::vector<Literal> best;
    const int enough = most + std::max(2, most / 50);
    for (int feature = 0; feature < std::ssize(table.features); ++feature) {
      const Feature& read = table.features[feature];
      if (read.kind != Feature::Kind::kValue || !read.on_target) continue;
      for (const bool has_it : {true, false}) {
        std::vector<Literal> narrower = among;
        narrower.push_back({feature, 1, has_it});
        const int count = hits(narrower);
        if (count <= std::max(most, enough)) continue;
        most = count;
        best = std::move(narrower);
      }
    }
    if (best.empty()) return;
    add(among = best);
  }
}

}  // namespace

std::vector<uint16_t> Picks(const OptionTable& table, const std::vector<double>& numbers,
                            bool highest, const std::vector<Literal>& among) {
  std::vector<uint16_t> picks(table.size());
  for (size_t example = 0; example + 1 < table.starts.size(); ++example) {
    int best = -1;
    for (int option = table.starts[example]; option < table.starts[example + 1]; ++option) {
      const auto holds = [&](const Literal& literal) {
        return table.features[literal.feature].Holds(literal, option);
      };
      if (std::isnan(numbers[option]) || !std::ranges::all_of(among, holds)) continue;
      if (best < 0 ||
          (numbers[option] == numbers[best] ? table.running[option] != 0
                                            : (numbers[option] > numbers[best]) == highest)) {
        best = option;
      }
    }
    if (best >= 0) picks[best] = 1;
  }
  return picks;
}

void AddFeatures(const Probe& probe, std::vector<Column> columns, OptionTable& table) {
  const ArchetypeSpec& spec = probe.archetype->spec();
  for (Column& column : columns) {
    const PerceptionSpec& perception =
        (column.on_target ? spec.target_perceptions : spec.perceptions)[column.perception];
    const Feature blank = {.on_target = column.on_target, .perception = column.perception};
    const auto values = static_cast<int>(perception.values.size());
    const bool bands = perception.kind == PerceptionKind::kBands;
    if (bands) {
      Feature feature = blank;
      feature.kind = Feature::Kind::kBand;
      feature.bin_count = values;
      feature.bins = Binned(column.values, std::identity());
      Keep(std::move(feature), table);
    }
    // Of two values, one says it all.
    for (int value = values == 2 ? 1 : 0; !perception.is_number() && value < values; ++value) {
      Feature feature = blank;
      feature.value = value;
      feature.bins = Binned(column.values, [&](double one) { return one == value; });
      Keep(std::move(feature), table);
    }
    if (!perception.is_number()) continue;
    const int timer = column.on_target ? -1 : column.perception - probe.first_timer;
    Feature feature = blank;
    feature.kind = Feature::Kind::kNumber;
    feature.cost = bands ? kNumberOfBandsCost : kNumberCost;
    if (timer >= 0 && timer < probe.timers) feature.cost = kAddedTimerCost;
    feature.numbers = std::move(column.numbers);
    BinNumbers(feature);
    Keep(std::move(feature), table);
  }
  for (int number = 0, count = static_cast<int>(table.features.size()); number < count; ++number) {
    const Feature& feature = table.features[number];
    if (feature.kind != Feature::Kind::kNumber || !feature.on_target) continue;
    for (const bool highest : {false, true}) AddPicks(number, highest, table);
  }
  Keep({.kind = Feature::Kind::kRunning, .bins = {table.running.begin(), table.running.end()}},
       table);
}

}  // namespace mhics::train
