// The form in which the old AI is learned: rules in order, of which the first that matches takes
// its action's resources. Later rules for that action only choose among its targets.

#ifndef MHICS_TOOLS_TRAIN_DECISION_LIST_H_
#define MHICS_TOOLS_TRAIN_DECISION_LIST_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "mhics/tools/train/dataset.h"

namespace mhics::train {

struct Entry {
  // Which options of the action it matches.
  struct Matches {
    std::vector<uint8_t> options;
    std::vector<int> examples;  // That have one, ascending.
  };

  int action = 0;
  // It is no rule, but says to go on with the action wherever a rule for it matches.
  bool goes_on = false;
  std::vector<Literal> when;
  std::shared_ptr<const Matches> matches;
};

using DecisionList = std::vector<Entry>;

Entry MakeRule(const Dataset& data, int action, std::vector<Literal> when);
// Works out the matches of the entries that go on. Call it after every change to a list.
void Link(const Dataset& data, DecisionList& list);

// What a list does with one action in one example.
struct Choice {
  enum class Verdict : uint8_t { kNotChosen, kRight, kWrongTarget, kWrong };
  static constexpr uint16_t kOpen = UINT16_MAX;

  uint16_t closed_by = kOpen;  // The entry that took its resources, which may be its own.
  Verdict verdict = Verdict::kNotChosen;
  uint8_t ties = 0;  // How many other targets were as good.
};

// Losses, beside 1 for an action too many or too few.
inline constexpr double kWrongTargetLoss = 1.5;
// At most. It is small, as any target may be right where the AI takes one of several at random.
inline constexpr double kTieLoss = 0.3;

inline double TieLoss(const Choice& choice) { return kTieLoss * choice.ties / (choice.ties + 1); }

struct Play {
  double loss = 0;
  std::vector<std::vector<Choice>> choices;  // By action and example.
};

Play PlayList(const Dataset& data, const DecisionList& list);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_DECISION_LIST_H_
