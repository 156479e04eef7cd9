// Where the service keeps its bytes. docs/storage.md says what they mean.

#ifndef MHICS_STORAGE_STORE_H_
#define MHICS_STORAGE_STORE_H_

#include <cstddef>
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
  kMeta = 'm',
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
};

}  // namespace mhics

#endif  // MHICS_STORAGE_STORE_H_
