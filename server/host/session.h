#ifndef MHICS_SERVER_HOST_SESSION_H_
#define MHICS_SERVER_HOST_SESSION_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/host/frames/frame_scheduler.h"
#include "mhics/server/host/frames/handle_table.h"
#include "mhics/server/host/frames/version_negotiator.h"
#include "mhics/server/host/host.h"
#include "mhics/v1/decision.pb.h"

namespace mhics {

// One stream on a host. It attaches NPCs, and owns the parts that serve them. One thread at a time
// may call it and its parts, and no method waits for the disk. Those that return Residents leave it
// to the caller to pass them to Saver::SaveNow.
class Session {
 public:
  explicit Session(Host& host, std::string peer = "");
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // Detaches and saves what is still attached.
  ~Session();

  // Attaching has two steps, so that the caller can put WhenLoaded between them.
  std::vector<Pin> Reserve(const v1::AttachRequest& request);
  void Attach(const v1::AttachRequest& request, std::vector<Pin> pins,
              v1::AttachResponse& response);
  Residents DetachAll();

  // The frozen rules that a game acts by during an outage. Fails past kMaxRulesInRequest handles.
  static constexpr int kMaxRulesInRequest = 64;
  absl::Status CopyRules(const v1::RulesRequest& request, v1::RulesResponse& response);

  HandleTable& handles() { return handles_; }
  FrameScheduler& frames() { return frames_; }

 private:
  struct Awaited {
    Pin pin;
    uint64_t since = 0;  // In frames.
  };

  void ForgetUnclaimed();
  absl::Status AttachOne(const v1::Attachment& npc, Pin pin, Pin shared_pin,
                         v1::Attached& attached);
  absl::StatusOr<const ArchetypeVersion*> Validate(const v1::Attachment& npc, Resident& resident,
                                                   const Resident* shared, bool loading,
                                                   const HandleSlot* held)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex());

  Host& host_;
  OpenStream& stream_;
  HandleTable handles_{host_.table(), stream_, host_.cluster() != nullptr};
  VersionNegotiator versions_{host_.catalog()};
  FrameScheduler frames_{handles_,       stream_,       host_.frame_pool(),
                         host_.limits(), host_.stats(), host_.decision_log()};
  v1::StreamOrigin origin_;
  // Brains that the game was told to attach again, held so that the answer is there when it does.
  // Keys are the Residents' ids.
  std::unordered_map<std::string_view, Awaited> awaited_;
  uint64_t sweep_awaited_at_ = 0;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_SESSION_H_
