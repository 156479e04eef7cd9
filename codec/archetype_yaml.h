// The archetype file that a designer writes. docs/archetypes.md is its reference.

#ifndef MHICS_CODEC_ARCHETYPE_YAML_H_
#define MHICS_CODEC_ARCHETYPE_YAML_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"

namespace mhics {

// A fault is kInvalidArgument and reads "SOURCE:LINE:COLUMN: what is wrong, and what to write".
absl::StatusOr<std::shared_ptr<const Archetype>> ParseArchetypeYaml(std::string_view text,
                                                                    std::string_view source);

absl::StatusOr<std::shared_ptr<const Archetype>> LoadArchetype(const std::string& file);

// `path` is one file, or a folder whose .yaml and .yml files are read in the order of their names.
// Finding none, or two archetypes of one name, is an error.
absl::StatusOr<std::vector<std::shared_ptr<const Archetype>>> LoadArchetypes(
    const std::string& path);

}  // namespace mhics

#endif  // MHICS_CODEC_ARCHETYPE_YAML_H_
