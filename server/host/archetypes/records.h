// Brains and archetype versions as rows of a Store. Any thread may call these; those that take the
// store wait for the disk.

#ifndef MHICS_SERVER_HOST_ARCHETYPES_RECORDS_H_
#define MHICS_SERVER_HOST_ARCHETYPES_RECORDS_H_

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
#include "mhics/server/host/archetypes/version.h"
#include "mhics/storage/store.h"
#include "mhics/v1/rollout.pb.h"
#include "mhics/v1/store.pb.h"

namespace mhics {

struct ArchetypeRecord {
  uint64_t version = 0;
  std::shared_ptr<const Archetype> archetype;  // Null once it has been freed.
  bool applied = false;                        // As in ArchetypeVersion.
  bool tracked = true;                         // As in StoredArchetype.
};

struct BrainRecord {
  uint64_t archetype_version = 0;
  std::string state;      // For DecodeBrain.
  std::string carryover;  // A serialized StoredCarryover.
};

// What Spawner stores.
struct SpawnRecords {
  struct Model {
    BrainRecord brain;
    std::string promoted_from;
  };

  std::vector<Model> models;
  std::vector<v1::StoredRollout> rollouts;
  std::optional<Mode> default_mode;
};

// One line of a listing.
struct BrainSummary {
  std::string id;
  uint64_t archetype_version = 0;
  int rule_count = 0;
  std::optional<double> last_time;
  uint64_t used_at = 0;  // As in StoredSummary.
  bool resident = false;
  bool attached = false;
  int members = 0;     // The NPCs that share it now.
  absl::Status fault;  // If it is known to be damaged; only `id` is then sure.
  std::string node;    // The address of another node that has it in memory.
};

// The server's clock, rounded up.
uint64_t UnixSeconds();

// Seals a message into a change. Returns the number of bytes that it added.
size_t AppendRecord(Table table, const std::string& key,
                    const google::protobuf::MessageLite& message, std::vector<Change>& changes);
absl::Status ParseRecord(std::string_view key, std::string_view record,
                         google::protobuf::MessageLite& message);

BrainSummary Summarize(std::string_view id, uint64_t archetype_version, const Brain& brain);

void AppendArchetype(const ArchetypeRecord& record, std::vector<Change>& changes);
void AppendArchetypeRemoval(uint64_t version, std::vector<Change>& changes);

// Adds the brain's whole record and then its summary. Returns the number of bytes that it added.
size_t AppendBrain(const std::string& id, const VersionedBrain& brain, std::vector<Change>& changes,
                   uint64_t used_at = UnixSeconds());
v1::StoredSummary EncodeSummary(const ArchetypeVersion& version, const Brain& brain,
                                const Carryover& carryover, uint64_t used_at);
void EncodeCarryover(const Carryover& carryover, v1::StoredBrain& stored);
void AppendBrainRemoval(const std::string& id, std::vector<Change>& changes);

void ToStored(const VersionedBrain& brain, v1::StoredBrain& stored);
BrainRecord ToRecord(v1::StoredBrain& stored);  // Takes its state.

// `version` is the record's own. Does not migrate.
absl::StatusOr<VersionedBrain> DecodeBrainRecord(const BrainRecord& record,
                                                 const ArchetypeVersion& version);

v1::StoredSpawnModel EncodeSpawnModel(const VersionedBrain& model,
                                      const std::string& promoted_from);
void AppendSpawnModel(const VersionedBrain& model, const std::string& promoted_from,
                      std::vector<Change>& changes);
void AppendRollout(const v1::StoredRollout& rollout, std::vector<Change>& changes);
void AppendSpawnDefaults(std::optional<Mode> mode, std::vector<Change>& changes);
absl::StatusOr<SpawnRecords> ReadSpawns(Store& store);
// Whether ReadSpawns reads this key of Table::kMeta.
bool IsSpawnKey(std::string_view key);

// Every version after the first `known`, oldest first.
absl::StatusOr<std::vector<ArchetypeRecord>> ReadArchetypes(Store& store, uint64_t known = 0);

// For a record that is whole, as all in a cluster's database are.
absl::StatusOr<BrainRecord> ParseBrainRecord(std::string_view id, std::string_view record);
std::string SealBrainRecord(std::string_view id, const BrainRecord& record);

// As Store::Scan. Reads no brain.
absl::StatusOr<std::vector<BrainSummary>> ReadSummaries(Store& store, std::string_view prefix,
                                                        std::string_view from, size_t limit);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_RECORDS_H_
