// The key `extends`: a file's own keys over those of its base. docs/archetypes.md has the rules.

#ifndef MHICS_CODEC_YAML_ARCHETYPE_MERGE_H_
#define MHICS_CODEC_YAML_ARCHETYPE_MERGE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/codec/yaml_tree.h"
#include "mhics/engine/archetype.h"

namespace mhics::internal {

// The name that a parsed file gives its base; empty if it has none.
absl::StatusOr<std::string> ReadBaseName(const YamlTree& tree);

// A fault at the key `extends`, which the file must have.
absl::Status BaseFault(const YamlTree& tree, const std::string& message);

// The archetype of a parsed file. `base` is the one that it names, or null if it names none.
// Afterwards the tree's root holds the two merged.
absl::StatusOr<std::shared_ptr<const Archetype>> ResolveArchetype(YamlTree& tree,
                                                                  const Archetype* base);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_ARCHETYPE_MERGE_H_
