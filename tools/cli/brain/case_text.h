#ifndef MHICS_TOOLS_CLI_BRAIN_CASE_TEXT_H_
#define MHICS_TOOLS_CLI_BRAIN_CASE_TEXT_H_

#include <string>

#include "mhics/v1/explanation.pb.h"

namespace mhics::cli {

// A file for `mhics test`, whose one case has the decision's situation and expects its actions.
// `archetype` is the path of the archetype's file, from that file's folder.
std::string CaseText(const v1::GetBrainHistoryResponse& decision, const std::string& archetype);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_BRAIN_CASE_TEXT_H_
