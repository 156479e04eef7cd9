#ifndef MHICS_SERVER_HOST_DRIVER_H_
#define MHICS_SERVER_HOST_DRIVER_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/packed_frame.h"
#include "mhics/server/host/frame_work.h"
#include "mhics/server/host/host.h"
#include "mhics/v1/decision.pb.h"

namespace mhics {

// One stream's brains and handles. One thread at a time may call it, and no method waits for the
// disk. Those that return Residents leave it to the caller to pass them to Host::Save.
class Driver {
 public:
  explicit Driver(Host& host, std::string peer = "");
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  // Detaches and saves what is still attached.
  ~Driver();

  // Attaching has two steps, so that the caller can put WhenLoaded between them.
  std::vector<Pin> Reserve(const v1::AttachRequest& request);
  void Attach(const v1::AttachRequest& request, std::vector<Pin> pins,
              v1::AttachResponse& response);

  // Overwrites `reply` and the tally of `work`. Takes each NPC's lock in turn.
  void Decide(const v1::PackedFrame& frame, FrameWork& work, v1::PackedReply& reply);

  Residents Detach(const v1::DetachRequest& request);
  Residents DetachAll();
  Residents Attached() const;

 private:
  // What a handle names. A handle is its seat's generation above its seat's position plus one.
  struct Seat {
    std::shared_ptr<Resident> resident;  // Null while the seat is free.
    const void* brain_memory = nullptr;  // Where it last was; only ever prefetched.
    uint64_t last_frame = 0;
    uint64_t last_recording = 0;
    uint32_t generation = 0;
    uint32_t position = 0;
    Claim claim;
  };

  void Learn(const v1::Archetype& known);
  absl::Status AttachOne(const v1::Attachment& npc, Pin pin, Pin shared_pin,
                         v1::Attached& attached);
  absl::StatusOr<const ArchetypeVersion*> Judge(const v1::Attachment& npc, Resident& resident,
                                                const Resident* shared, const Seat* held);
  absl::StatusOr<const ArchetypeVersion*> Spoken(const ArchetypeVersion& latest);
  void SendVersion(uint64_t id, v1::AttachResponse& response);
  Seat& TakeSeat(const std::shared_ptr<Resident>& resident);
  // Adds the brain to `freed` if this stream still had it.
  void Vacate(Seat& seat, Residents& freed);
  // Null if the handle does not work.
  Seat* Find(uint64_t handle);
  void Bereave(const std::shared_ptr<Resident>& shared);
  void RecordDeparture(const Seat& seat);
  void Prefetch(int npc);
  absl::Status DecideOne(int npc, FrameWork& work, v1::PackedReply& reply, TappedFrame* tapped);

  Host& host_;
  OpenStream& stream_;
  std::deque<Seat> seats_;  // A deque, as Residents point to the seats' claims.
  std::vector<Seat*> free_seats_;
  // The keys of both maps are the Residents' ids.
  std::unordered_map<std::string_view, Seat*> seat_of_;
  // Brains that the game was told to attach again, held so that the answer is there when it does.
  std::unordered_map<std::string_view, Pin> awaited_;
  std::unordered_set<uint64_t> sent_versions_;
  // By archetype: the version that the game knows, which a patch does not change.
  std::unordered_map<std::string, absl::StatusOr<const ArchetypeVersion*>> spoken_;
  // Shared brains whose members died here, which a flush or the end of the stream must save.
  std::unordered_set<std::shared_ptr<Resident>> bereaved_;
  Translations translations_;
  PackedFrameReader reader_;
  uint64_t frames_ = 0;
  std::weak_ptr<FrameTap> last_tap_;
  uint64_t recordings_ = 0;  // How many taps there have been.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DRIVER_H_
