#ifndef MHICS_SERVER_HOST_UNARY_CALL_H_
#define MHICS_SERVER_HOST_UNARY_CALL_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/observation.h"
#include "mhics/server/host/frames/frame_runner.h"
#include "mhics/server/host/host.h"
#include "mhics/v1/frame.pb.h"

namespace mhics {

// One frame by name, from a caller that has no stream. It claims no brain, so calls that name the
// same NPC at once take turns on that brain's lock. One thread at a time may use it.
class UnaryCall {
 public:
  // Starts to load the frame's brains. `request` must outlive the call.
  UnaryCall(Host& host, const v1::DecideRequest& request);

  // For WhenLoaded, which must come before Decide.
  std::span<const Pin> pins() const { return pins_; }

  // Overwrites `response` and the tally of `runner`. Call it once.
  void Decide(FrameRunner& runner, v1::DecideResponse& response);

 private:
  absl::Status DecideOne(const v1::NpcFrame& npc, const std::shared_ptr<Resident>& resident,
                         const std::shared_ptr<Resident>& named, FrameRunner& runner,
                         v1::NpcReply& reply);

  Host& host_;
  const v1::DecideRequest& request_;
  const absl::Status frame_status_;
  std::vector<Pin> pins_;
  ObservationBuilder observation_;
  Translations translations_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_UNARY_CALL_H_
