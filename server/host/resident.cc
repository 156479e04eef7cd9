#include "mhics/server/host/resident.h"

#include <utility>

namespace mhics {

void Resident::SetBrain(VersionedBrain loaded, HostStats& stats) {
  if (!brain) ++stats.resident_brains;
  brain = std::move(loaded.brain);
  version = loaded.version;
  state = State::kReady;
  Measure(stats);
}

void Resident::DropBrain(HostStats& stats) {
  if (brain) --stats.resident_brains;
  brain.reset();
  state = State::kAbsent;
  Measure(stats);
}

void Resident::Measure(HostStats& stats) {
  const size_t now = brain ? sizeof(Resident) + id.size() + brain->MemoryBytes() : 0;
  stats.resident_bytes += now - std::exchange(bytes, now);  // Wraps around if it shrank.
}

void Resident::Grant(Claim& granted, HostStats& stats) {
  claim = &granted;
  ++stats.attached_brains;
}

void Resident::Revoke(absl::Status why, HostStats& stats) {
  if (claim == nullptr) return;
  std::exchange(claim, nullptr)->lost = std::move(why);
  --stats.attached_brains;
}

}  // namespace mhics
