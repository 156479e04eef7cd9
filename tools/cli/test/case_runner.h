#ifndef MHICS_TOOLS_CLI_TEST_CASE_RUNNER_H_
#define MHICS_TOOLS_CLI_TEST_CASE_RUNNER_H_

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "mhics/codec/test_file.h"

namespace mhics::cli {

struct TestRun {
  std::vector<std::string> paths;  // Test files, or folders of them.
  FileLimits file_limits;
  int runs = 1000;  // Each case is played on so many new, frozen brains, with the seeds from 0 up.
  std::string brain;  // The id of the trained one, if any.
};

// Plays every file on `trained`, or if that is null on the file's own archetype, and returns the
// exit status. For a failed case, `out` gets its first failed check and the explanation of that
// decision.
int RunTestFiles(const TestRun& run, const std::shared_ptr<const Archetype>& trained,
                 std::ostream& out);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_TEST_CASE_RUNNER_H_
