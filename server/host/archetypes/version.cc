#include "mhics/server/host/archetypes/version.h"

#include <utility>

#include "mhics/engine/steering.h"
#include "mhics/engine/succession.h"

namespace mhics {
namespace {

using Positions = std::vector<std::optional<int>>;
using Perceptions = std::vector<NameMap::Perception>;

Positions Unmoved(size_t count) {
  Positions positions(count);
  for (size_t i = 0; i < count; ++i) positions[i] = static_cast<int>(i);
  return positions;
}

Perceptions Unmoved(const std::vector<PerceptionSpec>& specs) {
  Perceptions perceptions;
  for (const PerceptionSpec& spec : specs) {
    perceptions.push_back({static_cast<int>(perceptions.size()), Unmoved(spec.values.size())});
  }
  return perceptions;
}

// The last version up to `to` that equals `version`, which may be that itself.
const ArchetypeVersion* SkipUndone(const ArchetypeVersion* version, const ArchetypeVersion& to) {
  for (const ArchetypeVersion* again = version->again; again != nullptr && again->id <= to.id;
       again = again->again) {
    version = again;
  }
  return version;
}

// `from` has been through SkipUndone, and `to` is a later version of its name.
std::shared_ptr<const Migration> Shortcut(const ArchetypeVersion& from,
                                          const ArchetypeVersion& to) {
  const MutexLock lock(from.shortcut_mutex);
  if (from.shortcut_to == to.id) return from.shortcut;
  std::shared_ptr<Migration> way;
  for (const ArchetypeVersion* at = &from; at != &to; at = SkipUndone(at, to)) {
    at = at->next;
    if (way == nullptr) {
      way = std::make_shared<Migration>(at->migration.value());
    } else {
      way->Extend(at->migration.value());
    }
  }
  from.shortcut_to = to.id;
  return from.shortcut = std::move(way);
}

// For an action that is gone by `to`.
StrandedAction Strand(const ArchetypeVersion* at, const ArchetypeVersion& to, ActionRef running) {
  while (true) {
    const ArchetypeVersion* next = at->next;
    const std::optional<int> kept = next->migration.value().names().actions[running.action];
    if (!kept) return {at, running};
    running.action = *kept;
    at = SkipUndone(next, to);
  }
}

template <typename Npc>
void UpgradeNpc(const ArchetypeVersion& to, const ArchetypeVersion*& version, Npc& npc,
                std::vector<StrandedAction>& stranded) {
  if (version->id >= to.id || version->rollout != to.rollout) return;
  version = SkipUndone(version, to);
  if (version == &to) return;
  const std::shared_ptr<const Migration> way = Shortcut(*version, to);
  for (const ActionRef& running : npc.running()) {
    if (!way->names().actions[running.action]) stranded.push_back(Strand(version, to, running));
  }
  npc = way->Apply(npc);
  version = &to;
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

NameMap NamesBetween(const ArchetypeVersion& earlier, const ArchetypeVersion& later) {
  const ArchetypeSpec& spec = earlier.archetype->spec();
  NameMap names = {Unmoved(spec.perceptions), Unmoved(spec.target_perceptions),
                   Unmoved(spec.actions.size()), Unmoved(spec.motivations.size())};
  for (const ArchetypeVersion* at = SkipUndone(&earlier, later); at != &later;
       at = SkipUndone(at, later)) {
    at = at->next;
    names.Extend(at->migration->names());
  }
  return names;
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

std::shared_ptr<const VersionedBrain> AsPredecessor(const ArchetypeVersion& version,
                                                    const Brain& brain,
                                                    const Carryover& carryover) {
  if (carryover.predecessor != nullptr) return carryover.predecessor;
  VersionedBrain predecessor{&version, brain, carryover};
  StartingBrain(version.archetype)
      .Overwrite(predecessor.brain)
      .IgnoreError();  // Of the same version.
  return std::make_shared<const VersionedBrain>(std::move(predecessor));
}

void Inherit(std::shared_ptr<const VersionedBrain> predecessor, bool may_replay,
             VersionedBrain& replacement) {
  replacement.carryover.predecessor = nullptr;
  if (predecessor->version->archetype->name() != replacement.version->archetype->name()) return;
  if (predecessor->version == replacement.version &&
      AtSameMoment(predecessor->brain, replacement.brain)) {
    replacement.carryover.stranded = predecessor->carryover.stranded;
    return;
  }
  replacement.carryover.predecessor = std::move(predecessor);
  replacement.carryover.may_replay = may_replay;
}

}  // namespace mhics
