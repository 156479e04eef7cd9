// Brains and archetype versions as rows of a Store. Any thread may call these; those that take the
// store wait for the disk.

#ifndef MHICS_SERVER_HOST_RECORDS_H_
#define MHICS_SERVER_HOST_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"
#include "mhics/storage/store.h"

namespace mhics {

struct ArchetypeRecord {
  uint64_t version = 0;
  std::shared_ptr<const Archetype> archetype;
};

struct BrainRecord {
  uint64_t archetype_version = 0;
  std::string state;  // For DecodeBrain.
};

// One line of a listing.
struct BrainSummary {
  std::string id;
  uint64_t archetype_version = 0;
  int rule_count = 0;
  std::optional<double> last_time;
  bool resident = false;
  bool attached = false;
  absl::Status fault;  // If the stored summary is unreadable; only `id` is then known.
};

BrainSummary Summarize(std::string_view id, uint64_t archetype_version, const Brain& brain);

void AppendArchetype(const ArchetypeRecord& record, std::vector<Change>& changes);

// Returns the number of bytes that it added.
size_t AppendBrain(const std::string& id, uint64_t archetype_version, const Brain& brain,
                   std::vector<Change>& changes);

// Every version, oldest first.
absl::StatusOr<std::vector<ArchetypeRecord>> ReadArchetypes(Store& store);

// Unset if the store has no brain of this id.
absl::StatusOr<std::optional<BrainRecord>> ReadBrainRecord(Store& store, std::string_view id);

// As Store::Scan. Reads no brain.
absl::StatusOr<std::vector<BrainSummary>> ReadSummaries(Store& store, std::string_view prefix,
                                                        std::string_view from, size_t limit);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RECORDS_H_
