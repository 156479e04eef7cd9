// From a YAML tree to an ArchetypeSpec: the vocabulary of docs/archetypes.md.

#ifndef MHICS_CODEC_YAML_ARCHETYPE_READER_H_
#define MHICS_CODEC_YAML_ARCHETYPE_READER_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "mhics/codec/yaml/archetype_warnings.h"
#include "mhics/codec/yaml_tree.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// Finds every fault that Archetype::Create would, and gives it a place.
absl::StatusOr<ArchetypeSpec> ReadArchetypeSpec(const YamlTree& tree);

// Where the subject of a warning is written, in a tree that ReadArchetypeSpec accepted.
size_t SubjectOffset(const YamlTree& tree, const ArchetypeWarning& warning);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_ARCHETYPE_READER_H_
