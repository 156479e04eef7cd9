#include "mhics/server/host/editor.h"

#include <algorithm>
#include <future>
#include <limits>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/succession.h"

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
void SteerBrain(const Steering& steering, Spawner& spawner, const ArchetypeVersion*& version,
                Brain& brain, Carryover& carryover) {
  if (steering.reset) spawner.Restart(version, brain, carryover);
  if (steering.reheat) Reheat(brain);
  ApplySettings(steering, brain).IgnoreError();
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
  RETURN_IF_ERROR(host_.Gather(filter));
  auto summaries = host_.List(filter, "", kAll);
  if (summaries.ok() && summaries->empty() && !filter.id.empty()) return host_.NoBrain(filter.id);
  return summaries;
}

absl::StatusOr<std::vector<std::string>> Editor::Pick(const BrainFilter& filter) {
  ASSIGN_OR_RETURN(auto summaries, Survey(filter));
  std::vector<std::string> ids;
  ids.reserve(summaries.size());
  for (BrainSummary& summary : summaries) ids.push_back(std::move(summary.id));
  return ids;
}

absl::StatusOr<PatchForecast> Editor::Forecast(const Patch& patch) {
  PatchForecast forecast;
  if (!patch.migration || !patch.changes()) return forecast;
  const Migration& migration = *patch.migration;
  const auto count = [&](const std::string& id) {
    const absl::StatusOr<InspectedBrain> inspected = host_.InspectHere(id);
    forecast.counted.damaged += absl::IsDataLoss(inspected.status()) ? 1 : 0;
    if (absl::IsDataLoss(inspected.status()) || absl::IsNotFound(inspected.status())) {
      return absl::OkStatus();
    }
    if (!inspected.ok()) return inspected.status();
    if (inspected->brain.archetype() != migration.from()) {
      return absl::AbortedError("the archetype changed during the dry run; run it again");
    }
    MigrationCounts counts;
    migration.Apply(inspected->brain, &counts);
    ++forecast.counted.brains;
    forecast.rules_kept += counts.rules_kept;
    forecast.rules_added += counts.rules_added;
    forecast.rules_dropped += counts.rules_dropped;
    forecast.learned_rules_dropped += counts.learned_rules_dropped;
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const auto ids, Pick({.archetype = patch.archetype->name()}));
  RETURN_IF_ERROR(InBatches(ids, [&](std::span<const std::string> batch) {
    absl::Status counted;
    for (const std::string& id : batch) counted.Update(count(id));
    return counted;
  }));
  return forecast;
}

absl::StatusOr<const ArchetypeVersion*> Editor::Apply(const Patch& patch, bool applied) {
  auto version = host_.catalog_->Publish(host_.store_, patch, applied);
  if (!version.ok()) return version;
  // A brain that this misses is loaded or made later, and so finds the new version itself. The
  // version is published, so the pass goes on even if its caller has gone.
  const Residents residents = host_.table_.Scan("", "", kAll);
  for (size_t done = 0; done < residents.size(); ++done) {
    if (done % kBatchBrains == 0) Report(done, residents.size());
    const std::lock_guard lock(residents[done]->mutex);
    residents[done]->Upgrade();
  }
  return version;
}

absl::StatusOr<std::vector<const ArchetypeVersion*>> Editor::ArchetypesOf(
    const BrainFilter& filter) {
  const Catalog& catalog = host_.catalog();
  if (!filter.id.empty()) {
    ASSIGN_OR_RETURN(const auto summaries, host_.List(filter, "", 1, /*survey=*/true));
    if (summaries.empty()) return host_.NoBrain(filter.id);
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
  absl::Status status = Check(filter, steering);
  // Spawns first: a brain made after that has the settings, and one made before it is picked.
  if (status.ok()) status = SteerSpawns(filter, steering);
  if (!status.ok()) return status;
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
  const std::lock_guard lock(host_.editing_);
  ASSIGN_OR_RETURN(const auto versions, ArchetypesOf(filter));
  std::vector<SpawnModel> models;
  for (const ArchetypeVersion* version : versions) {
    models.push_back(host_.spawner_.Model(*version));
    ApplySettings(steering, models.back().model.brain).IgnoreError();
  }
  std::optional<Mode> default_mode = host_.spawner_.default_mode();
  if (filter.archetype.empty() && steering.mode) default_mode = *steering.mode;
  return host_.spawner_.Write(host_.store_, std::move(models), default_mode);
}

bool Editor::SteerResident(Resident& resident, const Steering& steering) {
  if (!resident.brain) return false;
  resident.Upgrade();
  SteerBrain(steering, host_.spawner_, resident.version, *resident.brain, resident.carryover);
  ++resident.changes;
  ++(steering.reset ? resident.replacements : resident.steerings);
  return true;
}

absl::StatusOr<std::vector<std::string>> Editor::SteerHere(std::span<const std::string> ids,
                                                           const Steering& steering,
                                                           EditOutcome& outcome) {
  const std::vector<Pin> pins =
      host_.Reserve(std::vector<std::string_view>(ids.begin(), ids.end()));
  const auto loaded = std::make_shared<std::promise<void>>();
  WhenLoaded(pins, [loaded] { loaded->set_value(); });
  loaded->get_future().wait();

  std::vector<std::string> missed;
  Residents steered;
  for (const Pin& pin : pins) {
    if (pin.resident() == nullptr) continue;
    Resident& resident = *pin.resident();
    const std::lock_guard lock(resident.mutex);
    if (absl::IsDataLoss(resident.fault)) {
      ++outcome.damaged;
    } else if (resident.state == Resident::State::kFailed || resident.guest()) {
      missed.push_back(resident.id);
    } else if (SteerResident(resident, steering)) {
      steered.push_back(pin.resident());
    }
  }
  outcome.brains += steered.size();
  RETURN_IF_ERROR(host_.SaveAndWait(std::move(steered)));
  return missed;
}

absl::Status Editor::SteerBatch(std::span<const std::string> ids, const Steering& steering,
                                EditOutcome& outcome) {
  const Host::Edit edit(host_, ids);
  Residents steered;
  std::vector<Change> changes;
  absl::Status status;
  for (size_t i = 0; i < ids.size() && status.ok(); ++i) {
    if (const std::shared_ptr<Resident>& resident = edit.resident(i)) {
      const std::lock_guard lock(resident->mutex);
      if (!SteerResident(*resident, steering)) continue;
      steered.push_back(resident);
      ++outcome.brains;
      continue;
    }
    auto read = host_.catalog().ReadBrain(host_.store_, ids[i]);
    if (absl::IsDataLoss(read.status())) {
      ++outcome.damaged;
    } else if (!read.ok()) {
      status = read.status();
    } else if (std::optional<VersionedBrain>& stored = *read; stored) {
      SteerBrain(steering, host_.spawner_, stored->version, stored->brain, stored->carryover);
      AppendBrain(ids[i], *stored, changes);
      ++outcome.brains;
    }
  }
  if (!changes.empty()) status.Update(host_.store_.Commit(changes));
  status.Update(host_.SaveAndWait(std::move(steered)));
  return status;
}

absl::StatusOr<EditOutcome> Editor::Delete(const BrainFilter& filter) {
  ASSIGN_OR_RETURN(const auto ids, Pick(filter));
  RETURN_IF_ERROR(InBatches(ids, [&](auto batch) { return host_.Replace({}, batch); }));
  return EditOutcome{.brains = ids.size()};
}

absl::Status Editor::Clone(std::string_view from, const std::string& to, bool overwrite) {
  RETURN_IF_ERROR(CheckNpcId(to));
  ASSIGN_OR_RETURN(const InspectedBrain source, host_.Inspect(from));
  RETURN_IF_ERROR(host_.Gather({&to, 1}));
  ASSIGN_OR_RETURN(const auto taken, host_.List({.id = to}, "", 1));
  if (taken.empty()) {
    if (absl::Status status = host_.NoBrain(to); !absl::IsNotFound(status)) return status;
  } else if (!overwrite) {
    return absl::AlreadyExistsError(
        absl::StrCat(Quoted(to), " has a brain already; replace it with --overwrite"));
  }
  Brain clone = StartingBrain(source.brain).Spawn(host_.options_.seed, to);
  CopySettings(source.brain, clone);
  return host_.ReplaceBrains({{to, source.summary.archetype_version, EncodeBrain(clone)}}, {}, {},
                             nullptr, /*restoring=*/false);
}

absl::Status Editor::Promote(VersionedBrain rules, std::string promoted_from) {
  const std::lock_guard lock(host_.editing_);
  SpawnModel spawn = host_.spawner_.Model(*rules.version);
  Upgrade(*spawn.model.version, rules);
  spawn.promoted_from = std::move(promoted_from);
  RETURN_IF_ERROR(StartingBrain(rules.brain).Overwrite(spawn.model.brain));
  return host_.spawner_.Write(host_.store_, {spawn}, host_.spawner_.default_mode());
}

absl::StatusOr<std::vector<std::string>> Editor::ControlsWithPromotedRules(
    const ArchetypeVersion& version) {
  if (version.archetype->spec().learning.control_group == 0) return std::vector<std::string>();
  const Brain promoted = host_.spawner_.Model(version).model.brain;
  const auto holds_them = [&](const Brain& brain) {
    if (brain.archetype() != promoted.archetype()) return false;
    for (int m = 0; m < std::ssize(brain.archetype()->spec().motivations); ++m) {
      if (brain.Rules(m) != promoted.Rules(m)) return false;
    }
    return true;
  };
  auto ids = Pick({.archetype = version.archetype->name()});
  if (!ids.ok()) return ids;
  std::vector<std::string> controls;
  for (std::string& id : *ids) {
    const absl::StatusOr<InspectedBrain> found = host_.InspectHere(id);
    if (absl::IsUnavailable(found.status())) return found.status();
    if (found.ok() && PlaysAsControl(found->brain) && holds_them(found->brain))
      controls.push_back(std::move(id));
  }
  return controls;
}

}  // namespace mhics
