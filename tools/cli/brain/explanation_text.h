// Explanations as a designer reads them. Any thread may call these.

#ifndef MHICS_TOOLS_CLI_BRAIN_EXPLANATION_TEXT_H_
#define MHICS_TOOLS_CLI_BRAIN_EXPLANATION_TEXT_H_

#include <ostream>
#include <string>

#include "mhics/v1/explanation.pb.h"

namespace mhics::cli {

// The outcome, then the four levels. Unless `all` is set, only the options that won or came close
// are shown in full, and long lists are folded.
void PrintExplanation(const v1::ExplainBrainResponse& response, bool all, std::ostream& out);

// To the millisecond.
std::string GameTimeText(double time);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_BRAIN_EXPLANATION_TEXT_H_
