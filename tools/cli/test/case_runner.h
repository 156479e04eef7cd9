#ifndef MHICS_TOOLS_CLI_TEST_CASE_RUNNER_H_
#define MHICS_TOOLS_CLI_TEST_CASE_RUNNER_H_

#include <memory>
#include <ostream>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/codec/test_file.h"

namespace mhics::cli {

// Plays the case on `runs` new, frozen brains called `id`, with the seeds from 0 up. Returns
// whether it passed; if not, `out` gets the first failed check and the explanation of that
// decision. A frame that a brain refuses is kInvalidArgument.
absl::StatusOr<bool> RunCase(const TestCase& test,
                             const std::shared_ptr<const Archetype>& archetype,
                             const std::string& id, int runs, std::ostream& out);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_TEST_CASE_RUNNER_H_
