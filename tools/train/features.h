// Turns what was perceived of each option into the features that rules can read.

#ifndef MHICS_TOOLS_TRAIN_FEATURES_H_
#define MHICS_TOOLS_TRAIN_FEATURES_H_

#include <vector>

#include "mhics/tools/train/dataset.h"

namespace mhics::train {

// One perception, by option. NaN stands for unknown.
struct Column {
  bool on_target = false;
  int perception = 0;
  std::vector<double> values;   // Positions, if it has values or bands.
  std::vector<double> numbers;  // If it is a number.
};

void AddFeatures(const Probe& probe, std::vector<Column> columns, OptionTable& table);

// The bins of a kPick on `numbers`, as the engine picks.
std::vector<uint16_t> Picks(const OptionTable& table, const std::vector<double>& numbers,
                            bool highest, const std::vector<Literal>& among);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_FEATURES_H_
