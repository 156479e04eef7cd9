#ifndef MHICS_SERVER_HOST_DRIVER_H_
#define MHICS_SERVER_HOST_DRIVER_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/server/host/departed.h"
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

  // Overwrites `reply` and the tally of `work`. Takes each NPC's lock in turn. The
  // host's pool helps with a large frame, which changes nothing in the reply or in any brain.
  void Decide(const v1::PackedFrame& frame, FrameWork& work, v1::PackedReply& reply);

  // Fails if the request has more than kMaxRulesInRequest handles.
  static constexpr int kMaxRulesInRequest = 64;
  absl::Status CopyRules(const v1::RulesRequest& request, v1::RulesResponse& response);

  Residents Detach(const v1::DetachRequest& request);
  Residents DetachAll();
  Residents Attached();

 private:
  // What a handle names. A handle is its seat's generation above its seat's position plus one.
  struct Seat {
    std::shared_ptr<Resident> resident;  // Null while the seat is free.
    const Resident* shared = nullptr;    // The brain that it joined, if any; only ever compared.
    uint64_t last_frame = 0;
    uint64_t last_recording = 0;
    uint32_t generation = 0;
    uint32_t position = 0;
    Claim claim;
  };

  struct Awaited {
    Pin pin;
    uint64_t since = 0;  // In frames.
  };

  // One NPC of a frame that has a seat.
  struct Turn {
    Seat* seat = nullptr;
    const Resident* brain = nullptr;  // Its own or the shared one; only ever compared.
    int npc = 0;                      // Its position in the frame.
  };

  // What one NPC of a frame is answered.
  struct Outcome {
    absl::Status status;
    int lane = 0;
    uint32_t first_action = 0;  // Among its lane's.
    uint32_t actions = 0;
    bool loading = false;
  };

  // Of a member, whose seat has yet to be vacated.
  struct Death {
    Seat* seat = nullptr;
    std::shared_ptr<Resident> shared;
  };

  // What one thread works with during a frame. No two share a cache line.
  struct alignas(64) Lane {
    std::unique_ptr<FrameWork> work;  // Null in the first lane, which uses the caller's.
    Translations translations;
    std::vector<PackedAction> actions;
    std::vector<Death> deaths;
  };

  void Learn(const v1::Archetype& known);
  void ForgetUnclaimed();
  absl::Status AttachOne(const v1::Attachment& npc, Pin pin, Pin shared_pin,
                         v1::Attached& attached);
  absl::StatusOr<const ArchetypeVersion*> Judge(const v1::Attachment& npc, Resident& resident,
                                                const Resident* shared, const Seat* held);
  absl::StatusOr<const ArchetypeVersion*> Spoken(const ArchetypeVersion& latest);
  void SendVersion(uint64_t id, const Archetype& archetype,
                   google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& to);
  Seat& TakeSeat(const std::shared_ptr<Resident>& resident);
  // Adds the brain to `freed` if this stream still had it.
  void Vacate(Seat& seat, Residents& freed);
  // Null if the handle does not work.
  Seat* Find(uint64_t handle);
  void RecordDeparture(const Seat& seat);

  // The steps of Decide, in driver_frame.cc.
  void Enlist();
  void GroupByBrain();
  void Divide(int lanes);
  void RunTasks(int lanes, FrameWork& work);
  void RunTask(int begin, int end, int lane, FrameWork& work);
  absl::Status DecideOne(const Turn& turn, FrameWork& work, Outcome& outcome);
  void Answer(FrameWork& work, v1::PackedReply& reply);

  Host& host_;
  OpenStream& stream_;
  std::deque<Seat> seats_;  // A deque, as Residents point to the seats' claims.
  std::vector<Seat*> free_seats_;
  // The keys of both maps are the Residents' ids.
  std::unordered_map<std::string_view, Seat*> seat_of_;
  // Brains that the game was told to attach again, held so that the answer is there when it does.
  std::unordered_map<std::string_view, Awaited> awaited_;
  uint64_t sweep_awaited_at_ = 0;
  std::unordered_set<uint64_t> sent_versions_;
  // By archetype: the version that the game knows, which a patch does not change.
  std::unordered_map<std::string, const ArchetypeVersion*> spoken_;
  // By archetype: the game's copies that no published version fits so far.
  std::unordered_map<std::string, absl::StatusOr<std::shared_ptr<const Archetype>>> declared_;
  bool declared_too_many_ = false;
  Departed departed_;
  v1::StreamOrigin origin_;
  uint64_t frames_ = 0;
  std::weak_ptr<FrameTap> last_tap_;
  uint64_t recordings_ = 0;  // How many taps there have been.

  // Of the frame under way. They keep their memory for the next.
  PackedFrameReader reader_;
  std::vector<Turn> turns_;
  bool has_members_ = false;
  std::vector<int> task_starts_;  // Positions in `turns_`, and last its size.
  std::vector<Lane> lanes_;
  std::vector<Outcome> outcomes_;                 // By NPC.
  std::vector<std::optional<TappedNpc>> tapped_;  // By NPC; empty unless the stream is recorded.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DRIVER_H_
