// A sample of the training frames, as tables that rules can be searched in. An *example* is one
// NPC's frame, and an *option* one action on one target that it was free to choose then.

#ifndef MHICS_TOOLS_TRAIN_DATASET_H_
#define MHICS_TOOLS_TRAIN_DATASET_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/train/probe.h"

namespace mhics::train {

// Holds for the options whose bin of a feature is at least `bin`, or else below it.
struct Literal {
  int feature = 0;
  uint16_t bin = 0;
  bool at_least = true;

  bool operator==(const Literal&) const = default;
};

// Something that is known of every option of one action, in ordered bins.
struct Feature {
  enum class Kind : uint8_t {
    kValue,    // 1 if a perception has `value`.
    kBand,     // Its band.
    kNumber,   // Its number.
    kPick,     // 1 for the target that a rule's `pick` of the number would choose.
    kRunning,  // 1 if the option is under way.
  };
  static constexpr uint16_t kUnknown = UINT16_MAX;

  bool Holds(const Literal& literal, int option) const {
    const uint16_t own = bins[option];
    return own != kUnknown && (own >= literal.bin) == literal.at_least;
  }

  Kind kind = Kind::kValue;
  bool on_target = false;
  int perception = 0;  // In the probe.
  int value = 0;
  bool highest = false;        // kPick.
  std::vector<Literal> among;  // kPick.
  double cost = 1;             // Of a condition on it; more where coincidences are easy to find.
  int bin_count = 2;
  std::vector<uint16_t> bins;   // By option.
  std::vector<double> numbers;  // kNumber, by option.
};

// The options of one action, by example and then by target id.
struct OptionTable {
  int size() const { return static_cast<int>(did.size()); }

  std::vector<int> starts = {0};  // By example, and last the size.
  std::vector<uint8_t> did;
  std::vector<uint8_t> running;
  std::vector<Feature> features;
  // Examples that had it as an option while the AI left its resources unused.
  int idle = 0;
  // Examples in which it was chosen or not against what the AI mostly did with the same
  // perceptions.
  int contradictions = 0;
};

struct Dataset {
  bool Conflict(int a, int b) const { return conflicts[a][b] != 0; }

  int examples = 0;
  std::vector<OptionTable> actions;
  std::vector<std::vector<uint8_t>> conflicts;  // Whether two actions cannot run together.
};

absl::StatusOr<Dataset> MakeDataset(const Demonstrations& demonstrations, const Probe& probe);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_DATASET_H_
