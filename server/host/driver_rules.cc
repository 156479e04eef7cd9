// The rules that a Driver hands to its game, to act by during an outage.

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/steering.h"
#include "mhics/server/host/driver.h"

namespace mhics {

absl::Status Driver::CopyRules(const v1::RulesRequest& request, v1::RulesResponse& response) {
  if (request.handles_size() > kMaxRulesInRequest) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the request asks for the rules of ", request.handles_size(),
                     " NPCs, and the limit is ", kMaxRulesInRequest, "; split it into several"));
  }
  response.Clear();
  std::map<std::pair<uint64_t, uint64_t>, Migration> ways_back;
  for (const uint64_t handle : request.handles()) {
    v1::FrozenRules& rules = *response.add_npcs();
    const Seat* seat = Find(handle);
    if (seat == nullptr) continue;
    NpcLock lock(*seat->resident);
    const Resident& owner = lock.shared() != nullptr ? *lock.shared() : *seat->resident;
    if (seat->resident->claim != &seat->claim || !owner.brain) continue;
    const ArchetypeVersion& version = *owner.version;
    const ArchetypeVersion& spoken = *seat->claim.version;
    Brain copy = FrozenCopy(*owner.brain);
    lock.Unlock();

    if (version.Earlier(spoken.id) == nullptr) continue;
    const ArchetypeVersion& known = *FindSameNames(version, spoken.archetype->spec());
    if (&known != &version) {
      // A game from before a patch gets the rules that it has the names for.
      copy = ways_back.try_emplace({version.id, known.id}, version.archetype, known.archetype)
                 .first->second.Apply(copy);
    }
    rules.set_archetype_version(known.id);
    rules.set_brain(EncodeBrain(copy));
    SendVersion(known.id, *response.mutable_archetypes());
  }
  return absl::OkStatus();
}

}  // namespace mhics
