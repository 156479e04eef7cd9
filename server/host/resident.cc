#include "mhics/server/host/resident.h"

#include <utility>

namespace mhics {

absl::Status CheckClaim(const Claim& other, const Wish& wish) {
  const bool ours = wish.client != 0 && other.client == wish.client;
  if (ours ? other.sequence < wish.sequence : wish.take_over) return absl::OkStatus();
  return absl::AlreadyExistsError(
      ours ? "a stream of this client that is no older drives this NPC"
           : "another stream drives this NPC; detach it there, or attach it with take_over");
}

void Resident::Upgrade() {
  if (brain) mhics::Upgrade(version->latest(), version, *brain, carryover.stranded);
}

void Resident::SetBrain(VersionedBrain loaded, HostStats& stats) {
  if (!brain) ++stats.resident_brains;
  brain = std::move(loaded.brain);
  version = loaded.version;
  carryover = std::move(loaded.carryover);
  state = State::kReady;
  Upgrade();  // A patch may have been published, and passed this Resident by, since it was read.
  Measure(stats);
}

void Resident::DropBrain(HostStats& stats) {
  if (brain) --stats.resident_brains;
  brain.reset();
  carryover = {};
  state = State::kAbsent;
  Measure(stats);
}

void Resident::Measure(HostStats& stats) {
  const size_t now = brain ? sizeof(Resident) + id.size() + brain->MemoryBytes() : 0;
  stats.resident_bytes += now - std::exchange(bytes, now);  // Wraps around if it shrank.
}

void Resident::Grant(Claim& granted, HostStats& stats) {
  claim = &granted;
  called = false;
  ++stats.attached_brains;
}

void Resident::Revoke(absl::Status why, HostStats& stats) {
  if (claim == nullptr) return;
  std::exchange(claim, nullptr)->lost = std::move(why);
  --stats.attached_brains;
}

}  // namespace mhics
