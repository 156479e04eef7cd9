#ifndef MHICS_SERVER_HOST_FRAME_WORK_H_
#define MHICS_SERVER_HOST_FRAME_WORK_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/observation.h"
#include "mhics/server/host/catalog.h"

namespace mhics {

// What one frame did, gathered so that metrics are recorded once a frame rather than once an NPC.
struct FrameTally {
  struct OfVersion {
    const ArchetypeVersion* version = nullptr;
    uint64_t npcs = 0;
    std::vector<double> motivation_values;  // Summed over the NPCs.
  };

  static constexpr int kStatusCodes = 17;

  std::vector<OfVersion> versions;  // By version id; most have no NPCs.
  uint64_t loading = 0;
  std::array<uint64_t, kStatusCodes> errors{};  // By absl::StatusCode.
};

// The memory for running frames, named or packed. Keep one a thread, and it stops allocating.
class FrameWork {
 public:
  // Empties the tally.
  void BeginFrame();

  // Runs one NPC's frame. The caller holds the brain's lock.
  absl::Status Decide(Brain& brain, const ArchetypeVersion& version,
                      const Observation& observation);

  void CountLoading() { ++tally_.loading; }
  void CountError(const absl::Status& status) { ++tally_.errors[static_cast<int>(status.code())]; }

  // Of the last Decide that succeeded.
  const Decision& decision() const { return decision_; }
  const FrameTally& tally() const { return tally_; }

 private:
  Workspace workspace_;
  Decision decision_;
  FrameTally tally_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAME_WORK_H_
