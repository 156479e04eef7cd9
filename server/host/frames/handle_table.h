#ifndef MHICS_SERVER_HOST_FRAMES_HANDLE_TABLE_H_
#define MHICS_SERVER_HOST_FRAMES_HANDLE_TABLE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/types/span.h"
#include "mhics/server/host/frames/detached_brains.h"
#include "mhics/server/host/frames/streams.h"
#include "mhics/server/host/residents/resident_table.h"

namespace mhics {

// What a handle names.
struct HandleSlot {
  std::shared_ptr<Resident> resident;  // Null while the slot is free.
  const Resident* shared = nullptr;    // The brain that it joined, if any; only ever compared.
  uint64_t last_frame = 0;
  Whereabouts whereabouts;                 // As of its last frame.
  const Membership* membership = nullptr;  // Likewise, and only ever prefetched.
  uint64_t last_recording = 0;
  uint32_t generation = 0;
  uint32_t position = 0;
  uint8_t lane = 0;  // Of a member.
  bool wants_blackboard = false;
  bool woken = false;  // It is among those that the game has yet to be told of.
  Claim claim;

  uint64_t handle() const { return uint64_t{generation} << 32 | (position + 1); }
};

// The NPCs that one stream has attached. One thread at a time may call it, holding no Resident's
// lock except for Allocate.
class HandleTable {
 public:
  HandleTable(ResidentTable& residents, OpenStream& stream, bool in_cluster)
      : residents_(residents), stream_(stream), detached_(in_cluster) {}

  size_t size() const { return by_id_.size(); }
  // Null if the handle does not work, or the id has none.
  HandleSlot* Find(uint64_t handle) {
    const uint32_t position = static_cast<uint32_t>(handle) - 1;
    if (position >= slots_.size()) return nullptr;
    HandleSlot& slot = slots_[position];
    return slot.resident != nullptr && slot.generation == handle >> 32 ? &slot : nullptr;
  }
  HandleSlot* FindId(std::string_view id);

  // Attaching calls Allocate under the NpcLock, then Index, which frees the id's old slot.
  HandleSlot& Allocate(const std::shared_ptr<Resident>& resident);
  void Index(HandleSlot& slot);

  // The next three return the brains that must be saved. Detach skips handles that do not work.
  Residents Detach(absl::Span<const uint64_t> handles);
  Residents DetachAll();
  // Detaches nothing.
  Residents ToFlush();
  // For a member of `shared` that has died, and so left it.
  void FreeDead(HandleSlot& slot, const std::shared_ptr<Resident>& shared);

  // As KeepStill in step.h. Skips a handle that does not work.
  void KeepStill(uint64_t handle, double until);

  WakeList& wake_list() { return wake_list_; }
  // For what a Resident does not report itself.
  void WakeAll(bool only_members);
  // Adds the handles of up to `most` NPCs whose game must not leave them out of its next frame.
  void TakeWoken(int most, google::protobuf::RepeatedField<uint64_t>& woken);

 private:
  // Adds the brain to `freed` if this stream still had it.
  void Free(HandleSlot& slot, Residents& freed);
  void RecordDeparture(const HandleSlot& slot);

  ResidentTable& residents_;
  OpenStream& stream_;
  std::deque<HandleSlot> slots_;  // A deque, as Residents point to the slots' claims.
  std::vector<HandleSlot*> free_slots_;
  std::unordered_map<std::string_view, HandleSlot*> by_id_;  // Keys are the Residents' ids.
  DetachedBrains detached_;
  WakeList wake_list_;
  std::vector<HandleSlot*> woken_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_HANDLE_TABLE_H_
