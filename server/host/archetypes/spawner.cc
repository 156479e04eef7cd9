#include "mhics/server/host/archetypes/spawner.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/succession.h"
#include "mhics/server/host/archetypes/records.h"
#include "mhics/server/host/archetypes/rollout_slot.h"

namespace mhics {

absl::Status Spawner::Read(Store& store, const Catalog& catalog) {
  const auto unreadable = [](const absl::Status& cause) {
    return absl::Status(cause.code(),
                        absl::StrCat("cannot read what new brains start with: ", cause.message()));
  };
  absl::StatusOr<SpawnRecords> records = ReadSpawns(store);
  if (!records.ok()) return unreadable(records.status());
  for (v1::StoredRollout& rollout : records->rollouts) {
    const ArchetypeVersion* version = catalog.Latest(rollout.report().archetype());
    if (version == nullptr)
      return unreadable(absl::DataLossError("a rollout's archetype is missing"));
    std::optional<VersionedBrain> candidate;
    if (rollout.has_candidate()) {
      auto read = catalog.DecodeAsStored(ToRecord(*rollout.mutable_candidate()));
      if (!read.ok()) return unreadable(read.status());
      candidate = *std::move(read);
    }
    version->rollout->Set(std::move(rollout), std::move(candidate));
  }
  const MutexLock lock(mutex_);
  default_mode_ = records->default_mode;
  for (const SpawnRecords::Model& record : records->models) {
    absl::StatusOr<VersionedBrain> model = catalog.DecodeAsStored(record.brain);
    if (!model.ok()) return unreadable(model.status());
    Put({*std::move(model), record.promoted_from});
  }
  return absl::OkStatus();
}

void Spawner::Put(SpawnModel stored) {
  SpawnModel spawn = stored;
  const ArchetypeVersion& latest = spawn.model.version->latest();
  Upgrade(latest, spawn.model);
  // Without a promotion, new brains must be just what the archetype's file gives.
  if (spawn.promoted_from.empty()) {
    StartingBrain(latest.archetype).Overwrite(spawn.model.brain).IgnoreError();
  }
  StartingBrain rules(spawn.model.brain);
  entries_[latest.archetype->name()] =
      std::make_shared<const Entry>(Entry{std::move(stored), std::move(spawn), std::move(rules)});
}

std::shared_ptr<const Spawner::Entry> Spawner::Find(const ArchetypeVersion& version) {
  const MutexLock lock(mutex_);
  const ArchetypeVersion& latest = version.latest();
  const std::shared_ptr<const Entry>& entry = entries_[latest.archetype->name()];
  if (entry == nullptr) {
    Brain model(latest.archetype, /*seed=*/0, /*id=*/"");
    SetMode(model, default_mode_);
    Put({{&latest, std::move(model)}});
  } else if (entry->spawn.model.version != &latest) {
    Put(entry->stored);
  }
  return entry;
}

VersionedBrain Spawner::Spawn(const ArchetypeVersion& version, uint64_t seed, std::string_view id,
                              bool shared) {
  const std::shared_ptr<const Entry> entry = Find(version);
  const VersionedBrain& model = entry->spawn.model;
  VersionedBrain spawned{model.version, Brain(model.version->archetype, seed, id)};
  if (!entry->spawn.promoted_from.empty() && (shared || !spawned.brain.in_control_group())) {
    spawned.brain = entry->rules.Spawn(seed, id);
  }
  CopySettings(model.brain, spawned.brain);
  return spawned;
}

SpawnModel Spawner::Model(const ArchetypeVersion& version) { return Find(version)->spawn; }

void Spawner::Restart(VersionedBrain& npc) {
  const std::shared_ptr<const Entry> entry = Find(*npc.version);
  Upgrade(*entry->spawn.model.version, npc);
  const bool promoted = !entry->spawn.promoted_from.empty() && !PlaysAsControl(npc.brain);
  // Both are now of one version.
  (promoted ? entry->rules : StartingBrain(npc.version->archetype))
      .Overwrite(npc.brain)
      .IgnoreError();
}

void Spawner::Reshare(VersionedBrain& loaded) {
  if (loaded.brain.mode() != Mode::kFrozen) return;
  const std::shared_ptr<const Entry> entry = Find(*loaded.version);
  if (!entry->spawn.promoted_from.empty()) entry->rules.ShareIfEqual(loaded.brain);
}

std::optional<Mode> Spawner::default_mode() {
  const MutexLock lock(mutex_);
  return default_mode_;
}

absl::Status Spawner::Write(Store& store, std::vector<SpawnModel> models,
                            std::optional<Mode> default_mode) {
  std::vector<Change> changes;
  for (const SpawnModel& spawn : models)
    AppendSpawnModel(spawn.model, spawn.promoted_from, changes);
  AppendSpawnDefaults(default_mode, changes);
  RETURN_IF_ERROR(store.Commit(changes));
  const MutexLock lock(mutex_);
  default_mode_ = default_mode;
  for (SpawnModel& spawn : models) Put(std::move(spawn));
  return absl::OkStatus();
}

}  // namespace mhics
