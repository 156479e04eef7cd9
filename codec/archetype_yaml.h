// The archetype file that a designer writes. docs/archetypes.md is its reference.

#ifndef MHICS_CODEC_ARCHETYPE_YAML_H_
#define MHICS_CODEC_ARCHETYPE_YAML_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/codec/file_limits.h"
#include "mhics/engine/archetype.h"

namespace mhics {

// Gives the archetype that a file `extends`. A kInvalidArgument becomes a fault at that key.
using BaseFinder =
    std::function<absl::StatusOr<std::shared_ptr<const Archetype>>(const std::string& name)>;

// A fault is kInvalidArgument and reads "SOURCE:LINE:COLUMN: what is wrong, and what to write".
absl::StatusOr<std::shared_ptr<const Archetype>> ParseArchetypeYaml(
    std::string_view text, std::string_view source, const FileLimits& limits = {},
    const BaseFinder& find_base = nullptr);

// Without `find_base`, a base is looked for by its name among the files of the same folder.
absl::StatusOr<std::shared_ptr<const Archetype>> LoadArchetype(
    const std::string& file, const FileLimits& limits = {}, const BaseFinder& find_base = nullptr);

// What the file of `child` gives with another version of its base. A fault has no place.
absl::StatusOr<std::shared_ptr<const Archetype>> RebaseArchetype(const Archetype& child,
                                                                 const Archetype& base);

// `path` is one file, or a folder whose .yaml and .yml files are read in the order of their names.
// Hidden files and subfolders are left out. Finding none, or two archetypes of one name, is an
// error. One file is read as by LoadArchetype, so its base is not in the result.
absl::StatusOr<std::vector<std::shared_ptr<const Archetype>>> LoadArchetypes(
    const std::string& path, const FileLimits& limits = {});

struct CheckedArchetype {
  std::string file;
  std::shared_ptr<const Archetype> archetype;
  // Each reads "FILE:LINE:COLUMN: warning: ...". After the first 100, one more counts the rest.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // Each reads "FILE:LINE:COLUMN: note: ...".
};

// What LoadArchetypes does, but with warnings, and going on after a fault: a result for each file.
std::vector<absl::StatusOr<CheckedArchetype>> CheckArchetypes(const std::string& path,
                                                              const FileLimits& limits = {});
// The same for each path in turn. A base may be in any of them.
std::vector<absl::StatusOr<CheckedArchetype>> CheckArchetypes(std::span<const std::string> paths,
                                                              const FileLimits& limits = {});

// A file that a designer can edit, and that ParseArchetypeYaml reads back as an equal archetype.
// Defaults are left out. `spec` is one that Archetype::Create accepts. One that has a base is
// written merged, and reads back without `extends` and `overrides`.
std::string ArchetypeToYaml(const ArchetypeSpec& spec);

}  // namespace mhics

#endif  // MHICS_CODEC_ARCHETYPE_YAML_H_
