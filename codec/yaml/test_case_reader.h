#ifndef MHICS_CODEC_YAML_TEST_CASE_READER_H_
#define MHICS_CODEC_YAML_TEST_CASE_READER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "mhics/codec/test_file.h"
#include "mhics/codec/yaml_tree.h"

namespace mhics::internal {

// The `cases` of a test file: at least one, and each with a check.
absl::StatusOr<std::vector<TestCase>> ReadTestCases(const YamlTree& tree,
                                                    const Archetype& archetype);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_TEST_CASE_READER_H_
