#include "mhics/server/host/residents/admitter.h"

#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/server/host/archetypes/rollout_slot.h"

namespace mhics {

absl::StatusOr<const ArchetypeVersion*> Admitter::VersionFor(const Resident& npc,
                                                             const Resident* shared,
                                                             std::string_view shared_brain,
                                                             std::string_view archetype) const {
  RETURN_IF_ERROR(npc.fault());
  if (npc.guest()) {
    return absl::AlreadyExistsError("another node keeps this shared brain, and can drive it alone");
  }
  if (npc.brain() || npc.membership() != nullptr) {
    RETURN_IF_ERROR(
        CheckSameSharedBrain(npc.brain() ? "" : npc.membership()->shared->id(), shared_brain));
  }
  const Resident& owner = shared != nullptr ? *shared : npc;
  owner.AssertHeld();
  if (shared != nullptr && owner.membership() != nullptr)
    return SharedBrainIsMemberError(owner.id());
  RETURN_IF_ERROR(owner.fault());
  if (!owner.brain()) return catalog_.ForNewBrain(archetype);
  RETURN_IF_ERROR(CheckSameArchetype(owner.version()->archetype->name(), archetype));
  return &owner.version()->latest();
}

Admitter::Admission Admitter::Admit(Resident& npc, const std::shared_ptr<Resident>& shared,
                                    const ArchetypeVersion& version, uint64_t seed) {
  Admission admission;
  Resident& owner = shared != nullptr ? *shared : npc;
  owner.AssertHeld();
  if (!owner.brain()) {
    VersionedBrain spawned =
        spawner_.Spawn(version, seed, owner.id(), /*shared=*/shared != nullptr);
    if (owner.orphaned()) Inherit(owner.carryover().predecessor, /*may_replay=*/true, spawned);
    if (shared == nullptr) Enrol(version.rollout->running_id(), spawned.brain, nullptr);
    owner.SetBrain(std::move(spawned));
    owner.MarkChanged();
    ++stats_.created;
    admission.made = &owner;
  }
  if (npc.membership() != nullptr && !owner.CatchUp(*npc.membership())) npc.Leave(/*settle=*/false);
  admission.joined = shared != nullptr && npc.membership() == nullptr;
  if (admission.joined) {
    npc.Join(shared, seed);
    Enrol(version.rollout->running_id(), *owner.brain(), &npc.membership()->member);
  }
  return admission;
}

void Admitter::Undo(const Admission& admission, Resident& npc) {
  if (admission.joined) npc.Leave(/*settle=*/false);
  if (admission.made == nullptr) return;
  Resident& made = *admission.made;
  made.AssertHeld();
  std::shared_ptr<const VersionedBrain> predecessor = made.carryover().predecessor;
  made.DropBrain();
  made.carryover().predecessor = std::move(predecessor);
  made.UnmarkChanged();
  --stats_.created;
}

}  // namespace mhics
