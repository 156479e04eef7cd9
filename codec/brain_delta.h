// A brain as a list of pieces that change apart from each other, so that a save writes only those
// that have. BrainDelta in store.proto gives the format.

#ifndef MHICS_CODEC_BRAIN_DELTA_H_
#define MHICS_CODEC_BRAIN_DELTA_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/engine/brain.h"
#include "mhics/v1/store.pb.h"

namespace mhics {

// Enough of a list of pieces to know them again. It is good only within this process.
struct PieceIndex {
  // The pieces of a byte queue, whose front had reached `origin`.
  struct Queue {
    uint32_t tag = 0;
    uint32_t first = 0;
    uint64_t origin = 0;
    std::vector<uint16_t> sizes;
  };

  size_t HeapBytes() const;

  std::vector<uint64_t> hashes;
  std::vector<Queue> queues;
};

// Fills `delta` with what turns the pieces of `index` into the brain's, and makes `index` that of
// those. Any index will do, also another brain's, but not that of another archetype with the same
// `version`. Returns whether any piece differs.
bool EncodeDelta(const Brain& brain, uint64_t version, PieceIndex& index, v1::BrainDelta& delta);

// Puts a brain together from its deltas, which must outlive it. Faults are kDataLoss.
class BrainPieces {
 public:
  absl::Status Apply(const v1::BrainDelta& delta);

  // What EncodeBrain gave for the brain of the last delta.
  absl::StatusOr<std::string> Assemble() const;

  // For a brain that is decoded from that.
  PieceIndex Index() const;

 private:
  std::vector<std::string_view> pieces_;
};

}  // namespace mhics

#endif  // MHICS_CODEC_BRAIN_DELTA_H_
