// The file of situations and expected actions that `mhics test` runs. docs/testing.md is its
// reference.

#ifndef MHICS_CODEC_TEST_FILE_H_
#define MHICS_CODEC_TEST_FILE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/codec/file_limits.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics {

// Each `place` below reads "FILE:LINE:COLUMN".

struct ActionCheck {
  std::string place;
  bool expected = true;  // Otherwise forbidden.
  // Unset for idling. Without a target it stands for any.
  std::optional<ActionRef> action;
};

struct TestFrame {
  std::string place;
  ObservationBuilder observation;
  std::vector<ActionCheck> checks;
};

struct TestCase {
  std::string name;
  double share = 1;  // Of the runs, that must pass every check.
  Blackboard start;  // Memory and timers at the first frame.
  std::vector<TestFrame> frames;
};

struct TestFile {
  std::string file;
  std::shared_ptr<const Archetype> archetype;
  std::vector<TestCase> cases;
};

// A result for each file of `path`, which is a file or a folder as for LoadArchetypes. A fault
// reads "FILE:LINE:COLUMN: what is wrong".
//
// `trained`, unless null, takes the place of the archetype that has its name. The files of other
// archetypes then have no cases.
std::vector<absl::StatusOr<TestFile>> LoadTestFiles(const std::string& path,
                                                    const std::shared_ptr<const Archetype>& trained,
                                                    const FileLimits& limits);

}  // namespace mhics

#endif  // MHICS_CODEC_TEST_FILE_H_
