#include "mhics/server/host/editor.h"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/succession.h"
#include "mhics/server/host/brain_writer.h"

namespace mhics {
namespace {

constexpr size_t kBatchBrains = 256;
constexpr size_t kAll = std::numeric_limits<size_t>::max();

absl::Status ApplySettings(const Steering& steering, Brain& brain) {
  absl::Status status;
  if (steering.mode) SetMode(brain, *steering.mode);
  if (steering.exploration) status = SetExploration(brain, *steering.exploration);
  for (const Steering::Personality& personality : steering.personalities) {
    const std::optional<int> motivation = brain.archetype()->FindMotivation(personality.motivation);
    if (motivation) status.Update(SetPersonality(brain, *motivation, personality.value));
  }
  return status;
}

// `steering` has passed Editor::Check.
void SteerBrain(const Steering& steering, Spawner& spawner, VersionedBrain& npc) {
  if (steering.reset) spawner.Restart(npc);
  if (steering.reheat) Reheat(npc.brain);
  ApplySettings(steering, npc.brain).IgnoreError();
}

}  // namespace

bool Editor::Report(size_t done, size_t total) const {
  return !proceed_ || proceed_(static_cast<double>(done) / static_cast<double>(total));
}

absl::Status Editor::InBatches(
    std::span<const std::string> ids,
    const std::function<absl::Status(std::span<const std::string>)>& edit) {
  for (size_t done = 0; done < ids.size(); done += kBatchBrains) {
    absl::Status status = !Report(done, ids.size())
                              ? absl::CancelledError("the call was cancelled")
                              : edit(ids.subspan(done, std::min(kBatchBrains, ids.size() - done)));
    if (!status.ok()) {
      return {status.code(),
              absl::StrCat(status.message(), " (after ", done, " of ", ids.size(), " brains)")};
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<BrainSummary>> Editor::Survey(const BrainFilter& filter) {
  RETURN_IF_ERROR(BrainReader(host_).Gather(filter));
  auto summaries = BrainReader(host_).List(filter, "", kAll);
  if (summaries.ok() && summaries->empty() && !filter.id.empty() && !filter.unused_since)
    return BrainReader(host_).NoBrain(filter.id);
  return summaries;
}

absl::StatusOr<std::vector<std::string>> Editor::Pick(const BrainFilter& filter) {
  ASSIGN_OR_RETURN(auto summaries, Survey(filter));
  std::vector<std::string> ids;
  ids.reserve(summaries.size());
  for (BrainSummary& summary : summaries) ids.push_back(std::move(summary.id));
  return ids;
}

absl::StatusOr<std::vector<std::string>> Editor::PickIf(
    const std::string& archetype, absl::FunctionRef<bool(const InspectedBrain&)> wanted) {
  ASSIGN_OR_RETURN(auto ids, Pick({.archetype = archetype}));
  std::vector<std::string> picked;
  for (std::string& id : ids) {
    const absl::StatusOr<InspectedBrain> found = BrainReader(host_).InspectHere(id);
    if (absl::IsUnavailable(found.status())) return found.status();
    if (found.ok() && wanted(*found)) picked.push_back(std::move(id));
  }
  return picked;
}

absl::Status Editor::DryRun(const Patch& patch, v1::PatchOutcome& outcome) {
  if (!patch.migration || !patch.changes()) return absl::OkStatus();
  const auto count = [&](const std::string& id) {
    const absl::StatusOr<InspectedBrain> inspected = BrainReader(host_).InspectHere(id);
    const bool damaged = absl::IsDataLoss(inspected.status());
    if (damaged) outcome.set_damaged_brains(outcome.damaged_brains() + 1);
    if (damaged || absl::IsNotFound(inspected.status())) return absl::OkStatus();
    if (!inspected.ok()) return inspected.status();
    if (inspected->brain.archetype() != patch.migration->from()) {
      return absl::AbortedError("the archetype changed during the dry run; run it again");
    }
    MigrationCounts counts;
    patch.migration->Apply(inspected->brain, &counts);
    outcome.set_brains(outcome.brains() + 1);
    outcome.set_rules_kept(outcome.rules_kept() + counts.rules_kept);
    outcome.set_rules_added(outcome.rules_added() + counts.rules_added);
    outcome.set_rules_dropped(outcome.rules_dropped() + counts.rules_dropped);
    outcome.set_learned_rules_dropped(outcome.learned_rules_dropped() +
                                      counts.learned_rules_dropped);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const auto ids, Pick({.archetype = patch.archetype->name()}));
  return InBatches(ids, [&](std::span<const std::string> batch) {
    for (const std::string& id : batch) RETURN_IF_ERROR(count(id));
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<const ArchetypeVersion*>> Editor::Apply(std::span<const Patch> patches) {
  ASSIGN_OR_RETURN(auto versions, host_.catalog().Publish(host_.store(), patches));
  // A brain that this misses is loaded or made later, and so finds the new version itself. The
  // version is published, so the pass goes on even if its caller has gone.
  const Residents residents = host_.table().All();
  for (size_t done = 0; done < residents.size(); ++done) {
    if (done % kBatchBrains == 0) Report(done, residents.size());
    const MutexLock lock(residents[done]->mutex());
    residents[done]->Upgrade();
  }
  return versions;
}

absl::StatusOr<std::vector<const ArchetypeVersion*>> Editor::ArchetypesOf(
    const BrainFilter& filter) {
  const Catalog& catalog = host_.catalog();
  if (!filter.id.empty()) {
    ASSIGN_OR_RETURN(const auto summaries,
                     BrainReader(host_).List(filter, "", 1, /*ask_other_nodes=*/true));
    if (summaries.empty()) return BrainReader(host_).NoBrain(filter.id);
    if (const ArchetypeVersion* version = catalog.Find(summaries.front().archetype_version)) {
      return std::vector{&version->latest()};
    }
  }
  if (filter.archetype.empty()) return catalog.Latest();
  ASSIGN_OR_RETURN(const auto version, catalog.Named(filter.archetype));
  return std::vector{version};
}

absl::Status Editor::Check(const BrainFilter& filter, const Steering& steering) {
  ASSIGN_OR_RETURN(const auto versions, ArchetypesOf(filter));
  std::vector<std::string> motivations;
  for (const ArchetypeVersion* version : versions) {
    Brain trial(version->archetype, /*seed=*/0, /*id=*/"");
    RETURN_IF_ERROR(ApplySettings(steering, trial));
    for (const MotivationSpec& motivation : version->archetype->spec().motivations) {
      motivations.push_back(motivation.name);
    }
  }
  for (const Steering::Personality& personality : steering.personalities) {
    if (std::ranges::find(motivations, personality.motivation) != motivations.end()) continue;
    return absl::InvalidArgumentError(
        UnknownName("motivation", personality.motivation, motivations));
  }
  return absl::OkStatus();
}

absl::StatusOr<EditOutcome> Editor::Steer(const BrainFilter& filter, const Steering& steering) {
  RETURN_IF_ERROR(Check(filter, steering));
  // Spawns first: a brain made after that has the settings, and one made before it is picked.
  RETURN_IF_ERROR(SteerSpawns(filter, steering));
  ASSIGN_OR_RETURN(const auto ids, Pick(filter));
  return SteerIds(ids, steering);
}

absl::StatusOr<EditOutcome> Editor::SteerIds(std::span<const std::string> ids,
                                             const Steering& steering) {
  EditOutcome outcome;
  RETURN_IF_ERROR(InBatches(ids, [&](auto batch) {
    return host_.cluster() != nullptr ? host_.cluster()->Steer(batch, steering, outcome)
                                      : SteerBatch(batch, steering, outcome);
  }));
  return outcome;
}

absl::Status Editor::SteerSpawns(const BrainFilter& filter, const Steering& steering) {
  if (!steering.sets() || !filter.id.empty() || !filter.prefix.empty()) return absl::OkStatus();
  const MutexLock lock(host_.loader().id_locks().edit_mutex());
  ASSIGN_OR_RETURN(const auto versions, ArchetypesOf(filter));
  std::vector<SpawnModel> models;
  for (const ArchetypeVersion* version : versions) {
    models.push_back(host_.spawner().Model(*version));
    ApplySettings(steering, models.back().model.brain).IgnoreError();
  }
  std::optional<Mode> default_mode = host_.spawner().default_mode();
  if (filter.archetype.empty() && steering.mode) default_mode = *steering.mode;
  return host_.spawner().Write(host_.store(), std::move(models), default_mode);
}

bool Editor::SteerResident(Resident& resident, const Steering& steering) {
  if (!resident.brain()) return false;
  resident.Steer([&](VersionedBrain& npc) { SteerBrain(steering, host_.spawner(), npc); },
                 steering.reset);
  return true;
}

absl::StatusOr<std::vector<std::string>> Editor::SteerHere(std::span<const std::string> ids,
                                                           const Steering& steering,
                                                           EditOutcome& outcome) {
  const std::vector<Pin> pins =
      host_.loader().Reserve(std::vector<std::string_view>(ids.begin(), ids.end()));
  AwaitLoads(pins);

  std::vector<std::string> missed;
  Residents steered;
  for (const Pin& pin : pins) {
    if (pin.resident() == nullptr) continue;
    Resident& resident = *pin.resident();
    const MutexLock lock(resident.mutex());
    if (absl::IsDataLoss(resident.fault())) {
      ++outcome.damaged;
    } else if (!resident.fault().ok() || resident.guest()) {
      missed.push_back(resident.id());
    } else if (SteerResident(resident, steering)) {
      steered.push_back(pin.resident());
    }
  }
  outcome.brains += steered.size();
  RETURN_IF_ERROR(host_.saver().SaveAndWait(std::move(steered)));
  return missed;
}

absl::Status Editor::SteerBatch(std::span<const std::string> ids, const Steering& steering,
                                EditOutcome& outcome) {
  const EditLock edit(host_, ids);
  Residents steered;
  std::vector<Change> changes;
  absl::Status status;
  for (size_t i = 0; i < ids.size() && status.ok(); ++i) {
    if (const std::shared_ptr<Resident>& resident = edit.resident(i)) {
      const MutexLock lock(resident->mutex());
      if (!SteerResident(*resident, steering)) continue;
      steered.push_back(resident);
      ++outcome.brains;
      continue;
    }
    auto read = host_.catalog().ReadBrain(host_.store(), ids[i]);
    if (absl::IsDataLoss(read.status())) {
      ++outcome.damaged;
    } else if (!read.ok()) {
      status = read.status();
    } else if (std::optional<VersionedBrain>& stored = *read; stored) {
      SteerBrain(steering, host_.spawner(), *stored);
      status = AppendDeltaRemoval(host_.store(), ids[i], changes);
      if (!status.ok()) break;
      AppendBrain(ids[i], *stored, changes);
      ++outcome.brains;
    }
  }
  if (!changes.empty()) status.Update(host_.store().Commit(changes));
  status.Update(host_.saver().SaveAndWait(std::move(steered)));
  return status;
}

absl::StatusOr<EditOutcome> Editor::Delete(const BrainFilter& filter) {
  ASSIGN_OR_RETURN(const auto ids, Pick(filter));
  EditOutcome outcome;
  RETURN_IF_ERROR(InBatches(ids, [&](std::span<const std::string> batch) {
    std::vector<std::string> doomed(batch.begin(), batch.end());
    if (filter.unused_since) RETURN_IF_ERROR(KeepUnused(*filter.unused_since, doomed));
    outcome.brains += doomed.size();
    return BrainWriter(host_).Replace({}, doomed);
  }));
  return outcome;
}

// A game may have attached some since they were picked.
absl::Status Editor::KeepUnused(uint64_t since, std::vector<std::string>& ids) {
  std::set<std::string> used;
  for (const std::string& id : ids) {
    const std::shared_ptr<Resident> resident = host_.table().Find(id);
    if (resident == nullptr) continue;
    const MutexLock lock(resident->mutex());
    if (resident->used_at() > since || resident->in_play()) used.insert(id);
  }
  for (std::string from = ids.front(); host_.cluster() != nullptr && from <= ids.back();) {
    ASSIGN_OR_RETURN(auto others, host_.cluster()->Survey("", from, kBatchBrains));
    std::ranges::sort(others, {}, &BrainSummary::id);
    for (const BrainSummary& other : others) {
      if (other.attached || other.members > 0) used.insert(other.id);
    }
    if (others.size() < kBatchBrains) break;
    from = others[kBatchBrains - 1].id + '\0';
  }
  std::erase_if(ids, [&](const std::string& id) { return used.contains(id); });
  return absl::OkStatus();
}

absl::Status Editor::Clone(std::string_view from, const std::string& to, bool overwrite) {
  RETURN_IF_ERROR(CheckNpcId(to));
  ASSIGN_OR_RETURN(const InspectedBrain source, BrainReader(host_).Inspect(from));
  RETURN_IF_ERROR(BrainReader(host_).Gather({&to, 1}));
  ASSIGN_OR_RETURN(const auto taken, BrainReader(host_).List({.id = to}, "", 1));
  if (taken.empty()) {
    if (absl::Status status = BrainReader(host_).NoBrain(to); !absl::IsNotFound(status))
      return status;
  } else if (!overwrite) {
    return absl::AlreadyExistsError(
        absl::StrCat(Quoted(to), " has a brain already; replace it with --overwrite"));
  }
  Brain clone = StartingBrain(source.brain).Spawn(host_.options().seed, to);
  CopySettings(source.brain, clone);
  return BrainWriter(host_).Replace({{to, source.summary.archetype_version, EncodeBrain(clone)}},
                                    {}, nullptr, /*restoring=*/false);
}

absl::Status Editor::Promote(VersionedBrain rules, std::string promoted_from) {
  const MutexLock lock(host_.loader().id_locks().edit_mutex());
  SpawnModel spawn = host_.spawner().Model(*rules.version);
  Upgrade(*spawn.model.version, rules);
  spawn.promoted_from = std::move(promoted_from);
  RETURN_IF_ERROR(StartingBrain(rules.brain).Overwrite(spawn.model.brain));
  return host_.spawner().Write(host_.store(), {spawn}, host_.spawner().default_mode());
}

absl::StatusOr<std::vector<std::string>> Editor::ControlsWithPromotedRules(
    const ArchetypeVersion& version) {
  if (version.archetype->spec().learning.control_group == 0) return std::vector<std::string>();
  const Brain promoted = host_.spawner().Model(version).model.brain;
  const auto holds_them = [&](const Brain& brain) {
    if (brain.archetype() != promoted.archetype()) return false;
    for (int m = 0; m < std::ssize(brain.archetype()->spec().motivations); ++m) {
      if (brain.Rules(m) != promoted.Rules(m)) return false;
    }
    return true;
  };
  return PickIf(version.archetype->name(), [&](const InspectedBrain& found) {
    return PlaysAsControl(found.brain) && holds_them(found.brain);
  });
}

}  // namespace mhics
