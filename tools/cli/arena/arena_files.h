// The files that `mhics arena` reads results from and writes them to.

#ifndef MHICS_TOOLS_CLI_ARENA_ARENA_FILES_H_
#define MHICS_TOOLS_CLI_ARENA_ARENA_FILES_H_

#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/report/report.h"
#include "mhics/tools/arena/summary.h"

namespace mhics::cli {

// Paths; an empty one is not wanted.
struct ArenaFiles {
  std::string save;
  std::string report;
  std::string curve;
};

// Fails if a file cannot be written, is another of them or of `inputs`, or would replace a file of
// another kind. It changes nothing, so call it before a long run.
absl::Status CheckArenaFiles(const ArenaFiles& files, std::vector<std::string> inputs);

// Writes as many as it can. `save` gets the first of `results`.
absl::Status WriteArenaFiles(const ArenaFiles& files, std::span<const arena::Results> results);

absl::StatusOr<arena::Results> ReadArenaResults(const std::string& path);

// Makes the only match of `experiments` one that its script plays, and writes to `log`, a new file.
absl::Status LogMatch(const std::string& path, std::span<arena::Experiment> experiments,
                      std::ofstream& log);

// The first fails unless there is one contender with brains, and nothing to overwrite.
absl::Status CheckExports(const std::string& folder,
                          std::span<const arena::Experiment> experiments);
absl::Status WriteExports(const std::string& folder, const arena::Played& played);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_ARENA_ARENA_FILES_H_
