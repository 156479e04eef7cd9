// Who owns which brain. Each claim takes a new epoch from one sequence, and a write counts only
// with its row's epoch, the fencing token. Leases only say when a claim may be made.

#ifndef MHICS_STORAGE_POSTGRES_CLAIMS_H_
#define MHICS_STORAGE_POSTGRES_CLAIMS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mhics/storage/postgres/lease.h"
#include "mhics/storage/postgres/sql.h"

namespace mhics {

struct HeldClaim {
  std::string id;
  uint64_t epoch = 0;
};

struct BrainCopy {
  std::string_view id;
  uint64_t epoch = 0;
  uint64_t seq = 0;  // Rises within an epoch, so that a write that arrives late changes nothing.
  std::string_view state;
  std::string_view summary;
};

// All zero if the id has no row.
struct BrainRow {
  LiveNode owner;  // Zero if it is free, or the lease has run out.
  uint64_t epoch = 0;
  bool replaced = false;  // Its epoch is from a commit, not a claim.
  std::optional<std::string> state;
};

// Any thread may call it. Results are in the order of the arguments, whose ids must differ.
class Claims {
 public:
  // Few enough that the reply fits in a socket's buffers: a node that is paused before it has read
  // a longer one would keep the rows locked.
  static constexpr size_t kMostClaims = 256;

  // Both must outlive it.
  Claims(sql::Pool& pool, const Lease& lease) : pool_(pool), lease_(lease) {}

  // The new epoch of each brain that was free or this node's, and 0 for the others.
  absl::StatusOr<std::vector<uint64_t>> Claim(std::span<const std::string_view> ids);

  enum class States : uint8_t { kNone, kOwn, kAll };
  absl::StatusOr<std::vector<BrainRow>> Lookup(std::span<const std::string_view> ids,
                                               States states);

  // Whether each was written. Not atomic.
  absl::StatusOr<std::vector<bool>> Save(std::span<const BrainCopy> copies);

  // These two do nothing to a row with another epoch.
  absl::Status Release(std::span<const HeldClaim> holdings);
  absl::Status Transfer(std::span<const HeldClaim> holdings, uint64_t heir);

 private:
  sql::Pool& pool_;
  const Lease& lease_;
};

}  // namespace mhics

#endif  // MHICS_STORAGE_POSTGRES_CLAIMS_H_
