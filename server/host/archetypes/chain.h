// A brain in play is stored as a chain: a first record, and the deltas that have been appended
// since. docs/storage.md gives the keys.

#ifndef MHICS_SERVER_HOST_ARCHETYPES_CHAIN_H_
#define MHICS_SERVER_HOST_ARCHETYPES_CHAIN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mhics/codec/brain_delta.h"
#include "mhics/server/host/archetypes/records.h"

namespace mhics {

// What a store holds of one id, as far as the next save needs to know. For one thread at a time.
class Chain {
 public:
  // Adds what brings the store up to this brain, which may be nothing, and returns its bytes. It
  // starts anew once the deltas outweigh the first record: by far, unless this is the `last` save
  // for now. Call Settle before the next.
  size_t Append(const std::string& id, const ArchetypeVersion& version, const Brain& brain,
                const Carryover& carryover, bool last, std::vector<Change>& changes);

  // After a commit that failed, the store may hold either state, so the next save starts anew.
  void Settle(bool committed);

  // Removes the deltas alone.
  void AppendRemoval(const std::string& id, std::vector<Change>& changes) const;

  size_t HeapBytes() const { return pieces_.HeapBytes(); }

 private:
  friend absl::StatusOr<std::optional<BrainRecord>> ReadBrainRecord(Store&, std::string_view,
                                                                    Chain*);

  void Link(std::string_view record, const v1::StoredBrain& stored);

  PieceIndex pieces_;
  std::string last_checksum_;  // Empty if there is no chain to add to.
  uint64_t version_ = 0;
  bool had_carryover_ = false;
  bool removes_rows_ = false;  // In the commit that is under way.
  float room_ = 0;             // The share of the limits that this chain may use.
  uint32_t first_bytes_ = 0;
  uint32_t delta_bytes_ = 0;
  uint16_t deltas_ = 0;
  uint16_t rows_ = 0;  // No delta from this number on is in the store.
};

// Unset if the store has no brain of this id. Only a caller that keeps others from writing the id
// may ask for its `chain`, which must be a new one.
absl::StatusOr<std::optional<BrainRecord>> ReadBrainRecord(Store& store, std::string_view id,
                                                           Chain* chain = nullptr);

// For whoever replaces or removes a brain's first record without knowing its chain.
absl::Status AppendDeltaRemoval(Store& store, const std::string& id, std::vector<Change>& changes);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_CHAIN_H_
