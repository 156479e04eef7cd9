// The wrapping of every stored record. Any thread may call these.

#ifndef MHICS_STORAGE_ENVELOPE_H_
#define MHICS_STORAGE_ENVELOPE_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/storage/store.h"

namespace mhics {

// The newest formats that this program reads, and the ones that it writes.
inline constexpr int kStoreFormat = 2;
inline constexpr int kRecordFormat = 1;

// A record ends with these.
inline constexpr size_t kChecksumBytes = 8;

// Where Table::kMeta has a store's format.
inline constexpr const char* kStoreFormatKey = "format";

// Marks an empty store with kStoreFormat. Refuses a newer store with kFailedPrecondition, and one
// that has records but no readable mark with kDataLoss.
absl::Status EnsureStoreFormat(Store& store);

// For a store that has passed that, before it is given what only kStoreFormat has.
absl::Status MarkStoreFormat(Store& store);

// Eight bytes that depend on both arguments.
std::string Checksum(std::string_view key, std::string_view bytes);

// `payload` with a format version and a checksum. The checksum also covers `key`, so a record found
// under another key counts as damaged.
std::string Seal(std::string_view key, std::string_view payload);

// The payload, as a view into `record`. Damage is kDataLoss, a newer format kFailedPrecondition.
absl::StatusOr<std::string_view> Unseal(std::string_view key, std::string_view record);

}  // namespace mhics

#endif  // MHICS_STORAGE_ENVELOPE_H_
