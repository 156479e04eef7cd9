// Where the service keeps its bytes. docs/storage.md says what they mean.

#ifndef MHICS_STORAGE_STORE_H_
#define MHICS_STORAGE_STORE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace mhics {

// A separate space of keys. The letters are part of the stored format.
enum class Table : char {
  kArchetypes = 'a',
  kBrains = 'b',
  kDeltas = 'd',
  kMeta = 'm',
  kSnapshotEntries = 'e',
  kSnapshots = 'n',
  kSummaries = 's',
};

struct Row {
  std::string key;
  std::string value;

  bool operator==(const Row&) const = default;
};

struct Change {
  Table table = Table::kMeta;
  std::string key;
  std::optional<std::string> value;  // Unset: remove the key.
};

struct Backup {
  uint32_t id = 0;  // Counts up within a backup folder.
  int64_t created_unix_seconds = 0;
  uint64_t bytes = 0;
};

struct StoreStats {
  uint64_t bytes = 0;
  uint64_t write_stalls = 0;  // How often the store has begun to hold writes back.
  bool write_stalled = false;
  bool write_failing = false;  // The last write failed. An empty Commit tries again.
  bool damaged = false;        // It has come upon a damaged file, and no longer reclaims space.
};

// Long work calls this now and then, from one thread at a time, with an estimate from 0 to 1 of how
// far it is. If the answer is false, the work gives up with kCancelled.
using Proceed = std::function<bool(double share_done)>;

// Tables of byte strings, in the order of their keys' unsigned bytes. Any thread may call any
// method, and each may wait for the disk. Damage is kDataLoss; a failure that may pass is
// kUnavailable.
class Store {
 public:
  virtual ~Store() = default;

  // Unset if there is no such key.
  virtual absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) = 0;

  // The first `limit` rows whose keys start with `prefix` and are not less than `from`.
  virtual absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix,
                                                std::string_view from, size_t limit) = 0;

  // Applies the changes in order, all or none. On success they survive a power cut; on failure
  // either may have happened.
  virtual absl::Status Commit(std::span<const Change> changes) = 0;

  // Adds rows that will never be rewritten, at less cost to other callers than Commit. Their keys
  // are new, and ascend. On success they survive a power cut.
  virtual absl::Status Append(Table table, std::span<const Row> rows);

  // Removes every row whose key starts with `prefix`. A failure may leave some of them.
  virtual absl::Status Erase(Table table, std::string_view prefix);

  // Adds a backup of the whole store, as it is at one moment, to those in `folder`, and then
  // deletes all but the newest `keep`, unless that is 0. A folder that is in use is refused.
  // kUnimplemented for a store that is backed up by other means.
  virtual absl::StatusOr<Backup> BackUp(const std::string& folder, uint32_t keep,
                                        const Proceed& proceed);

  // Gives the space of deleted brains back, if there have been many since it last did. Call it now
  // and then. It ends early once `stop` is set.
  virtual void Reclaim(std::atomic<bool>& /*stop*/) {}

  // How many more bytes its disk takes. Unset if that is not known.
  virtual std::optional<uint64_t> FreeBytes() { return std::nullopt; }

  // Reads no rows. All zero for a store that is watched by other means.
  virtual StoreStats Stats() { return {}; }
};

}  // namespace mhics

#endif  // MHICS_STORAGE_STORE_H_
