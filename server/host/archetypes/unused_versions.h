#ifndef MHICS_SERVER_HOST_ARCHETYPES_UNUSED_VERSIONS_H_
#define MHICS_SERVER_HOST_ARCHETYPES_UNUSED_VERSIONS_H_

#include <memory>
#include <span>
#include <vector>

#include "mhics/server/host/archetypes/records.h"

namespace mhics {

// So many of an archetype's newest versions stay, to be shown or gone back to.
inline constexpr size_t kRecentVersions = 16;

// Frees those of `records` that nothing in the store uses, that none of `files` says, that no game
// needs for their names, and without which older brains migrate as they do with them. It adds their
// new rows to `changes`. Nothing else may be using the store. If any of it cannot be read, all
// stay.
void FreeUnusedVersions(Store& store, std::span<const std::shared_ptr<const Archetype>> files,
                        std::vector<ArchetypeRecord>& records, std::vector<Change>& changes);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_UNUSED_VERSIONS_H_
