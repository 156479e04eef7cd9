// Why each option of an explanation won or lost, in the words that the commands and the inspector
// share. Any thread may call these.

#ifndef MHICS_CODEC_WIRE_VERDICT_TEXT_H_
#define MHICS_CODEC_WIRE_VERDICT_TEXT_H_

#include <string>
#include <vector>

#include "mhics/v1/explanation.pb.h"

namespace mhics {

// "shoot 12", for a v1::ActionRef or a v1::ChosenAction.
template <typename Action>
std::string ActionText(const Action& action) {
  return action.has_target() ? action.action() + " " + std::to_string(action.target())
                             : action.action();
}

// Or "idle (legs)".
std::string OptionText(const v1::Explanation::Option& option);

// To two decimals, unless that would hide it.
std::string IntensityText(double number);

// One for each option, such as "beat flee by 2.33" or "in its cooldown".
std::vector<std::string> Verdicts(const v1::Explanation& explanation);

// Whether the NPC runs what the explanation chooses. If not, the brain has changed since.
bool RunsWhatItChose(const v1::Explanation& explanation);

}  // namespace mhics

#endif  // MHICS_CODEC_WIRE_VERDICT_TEXT_H_
