#ifndef MHICS_TOOLS_CLI_COMMON_AGREEMENT_TEXT_H_
#define MHICS_TOOLS_CLI_COMMON_AGREEMENT_TEXT_H_

#include <string>

#include "mhics/v1/admin.pb.h"

namespace mhics::cli {

// Whole lines, for at least one frame. `frames` says what they are, as in "held-out frames".
std::string AgreementText(const v1::GetAgreementResponse& agreement, const char* frames);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_AGREEMENT_TEXT_H_
