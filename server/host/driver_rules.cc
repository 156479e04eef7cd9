// The rules that a Driver hands to its game, to act by during an outage.

#include <map>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/steering.h"
#include "mhics/server/host/driver.h"

namespace mhics {
namespace {

// A game from before a patch gets the rules that it has the names for, under today's `never`.
Migration WayBack(const ArchetypeVersion& latest, const ArchetypeVersion& known) {
  const auto guarded = Archetype::Create(Translation(known, latest).GamesSpecWithBrainsNever());
  // It can only have grown past a limit on size.
  return {latest.archetype, guarded.value_or(known.archetype)};
}

}  // namespace

absl::Status Driver::CopyRules(const v1::RulesRequest& request, v1::RulesResponse& response) {
  if (request.handles_size() > kMaxRulesInRequest) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the request asks for the rules of ", request.handles_size(),
                     " NPCs, and the limit is ", kMaxRulesInRequest, "; split it into several"));
  }
  response.Clear();
  std::map<uint64_t, Migration> ways_back;
  for (const uint64_t handle : request.handles()) {
    v1::FrozenRules& rules = *response.add_npcs();
    const Seat* seat = Find(handle);
    if (seat == nullptr) continue;
    NpcLock lock(*seat->resident);
    const Resident& owner = lock.shared() != nullptr ? *lock.shared() : *seat->resident;
    if (seat->resident->claim != &seat->claim || !owner.brain) continue;
    const ArchetypeVersion& spoken = *seat->claim.version;
    VersionedBrain copy{owner.version, FrozenCopy(*owner.brain)};
    lock.Unlock();

    Upgrade(copy.version->latest(), copy);
    const ArchetypeVersion& version = *copy.version;
    if (version.Earlier(spoken.id) == nullptr) continue;
    const ArchetypeVersion& known = *FindSameNames(version, spoken.archetype->spec());
    uint64_t id = version.id;
    if (&known != &version) {
      id = known.id << 32 | version.id;
      if (!ways_back.contains(id)) ways_back.emplace(id, WayBack(version, known));
      copy.brain = ways_back.at(id).Apply(copy.brain);
    }
    rules.set_archetype_version(id);
    rules.set_brain(EncodeBrain(copy.brain));
    SendVersion(id, *copy.brain.archetype(), *response.mutable_archetypes());
  }
  return absl::OkStatus();
}

}  // namespace mhics
