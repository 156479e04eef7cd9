#include "mhics/client/in_process_brains.h"

#include <utility>

#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/explanation.h"

namespace mhics::internal {

absl::Status InProcessBrains::Attach(NpcEntry& npc, std::string_view archetype,
                                     const NpcEntry* owner) {
  const uint64_t seed = options_.seed.value_or(0);
  const bool shares = !npc.shared_brain.empty();
  if (brains_.contains(npc.id)) RETURN_IF_ERROR(CheckSameSharedBrain("", npc.shared_brain));
  const std::string& id = shares ? npc.shared_brain : npc.id;
  const bool owner_is_member = owner != nullptr && owner->member != nullptr;
  std::shared_ptr<LocalBrain> local = owner_is_member ? owner->local : Find(id);
  if (local == nullptr) {
    ASSIGN_OR_RETURN(const auto chosen, ChooseArchetype(options_.known_archetypes, archetype));
    std::shared_ptr<const NamedVersion>& version = versions_[chosen.get()];
    if (version == nullptr) version = std::make_shared<const NamedVersion>(chosen);
    local = brains_[id] =
        std::make_shared<LocalBrain>(LocalBrain{version, Brain(chosen, seed, id)});
  }
  RETURN_IF_ERROR(CheckSameArchetype(local->brain.archetype()->name(), archetype));
  if (owner_is_member) return SharedBrainIsMemberError(id);
  if (shares) npc.member = std::make_unique<Member>(local->brain.archetype(), seed, npc.id);
  npc.local = std::move(local);
  return absl::OkStatus();
}

std::shared_ptr<LocalBrain> InProcessBrains::Find(const std::string& id) const {
  const auto found = brains_.find(id);
  return found == brains_.end() ? nullptr : found->second;
}

void InProcessBrains::CheckClock(const NpcEntry& npc) {
  if (!options_.log || !HasClockFault(npc.local->brain, npc.member.get())) return;
  const Archetype& archetype = *npc.local->brain.archetype();
  if (warned_of_clock_.insert(&archetype).second) options_.log(ClockWarning(archetype));
}

}  // namespace mhics::internal
