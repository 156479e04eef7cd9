#include "mhics/tools/cli/common/report.h"

#include <iostream>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "mhics/codec/text.h"

namespace mhics::cli {

int Fail(std::string_view message) {
  std::cerr << "mhics: " + Printable(message) + "\n";
  return kExitFailure;
}

int ExitCode(const absl::Status& status) {
  return status.ok() ? 0 : Fail(std::string(status.message()));
}

}  // namespace mhics::cli
