#include "mhics/server/host/version.h"

#include <utility>

#include "mhics/engine/steering.h"
#include "mhics/engine/succession.h"

namespace mhics {
namespace {

template <typename Npc>
void UpgradeNpc(const ArchetypeVersion& to, const ArchetypeVersion*& version, Npc& npc,
                std::vector<StrandedAction>& stranded) {
  while (version->id < to.id) {
    const ArchetypeVersion* next = version->next;
    if (next == nullptr || !next->migration) return;
    for (const ActionRef& running : npc.running()) {
      if (!next->migration->names().actions[running.action]) stranded.push_back({version, running});
    }
    npc = next->migration->Apply(npc);
    version = next;
  }
}

}  // namespace

const ArchetypeVersion& ArchetypeVersion::latest() const {
  const ArchetypeVersion* at = this;
  while (const ArchetypeVersion* later = at->next) at = later;
  return *at;
}

const ArchetypeVersion* ArchetypeVersion::Earlier(uint64_t version_id) const {
  const ArchetypeVersion* at = this;
  while (at != nullptr && at->id != version_id) at = at->previous;
  return at;
}

void Upgrade(const ArchetypeVersion& to, const ArchetypeVersion*& version, Brain& brain,
             std::vector<StrandedAction>& stranded) {
  UpgradeNpc(to, version, brain, stranded);
}

void Upgrade(const ArchetypeVersion& to, const ArchetypeVersion*& version, Member& member,
             std::vector<StrandedAction>& stranded) {
  UpgradeNpc(to, version, member, stranded);
}

void Upgrade(const ArchetypeVersion& to, VersionedBrain& brain) {
  UpgradeNpc(to, brain.version, brain.brain, brain.carryover.stranded);
}

std::shared_ptr<const VersionedBrain> LastHeard(const ArchetypeVersion& version, const Brain& brain,
                                                const Carryover& carryover) {
  if (carryover.predecessor != nullptr) return carryover.predecessor;
  VersionedBrain heard{&version, brain, carryover};
  StartingBrain(version.archetype).Overwrite(heard.brain).IgnoreError();  // Of the same version.
  return std::make_shared<const VersionedBrain>(std::move(heard));
}

void Inherit(std::shared_ptr<const VersionedBrain> heard, bool may_replay, VersionedBrain& heir) {
  heir.carryover.predecessor = nullptr;
  if (heard->version->archetype->name() != heir.version->archetype->name()) return;
  if (heard->version == heir.version && AtSameMoment(heard->brain, heir.brain)) {
    heir.carryover.stranded = heard->carryover.stranded;
    return;
  }
  heir.carryover.predecessor = std::move(heard);
  heir.carryover.may_replay = may_replay;
}

}  // namespace mhics
