#include "mhics/server/snapshots/patching.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/editor.h"
#include "mhics/server/snapshots/pacer.h"

namespace mhics {
namespace {

constexpr size_t kMostRulesNamed = 20;

// An export that lacks its `export_id`, whose strengths would be added to what brains have learned:
// it freezes an archetype that was learning, and is the first version to list discovered rules.
bool IsUnmarkedExport(const Migration& migration) {
  const ArchetypeSpec& from = migration.from()->spec();
  const ArchetypeSpec& to = migration.to()->spec();
  if (!to.export_id.empty() || to.learning.mode != Mode::kFrozen ||
      from.learning.mode == Mode::kFrozen) {
    return false;
  }
  const auto discovered = [](const ArchetypeSpec& spec) {
    return std::ranges::any_of(spec.motivations, [](const MotivationSpec& motivation) {
      return std::ranges::count(motivation.rules, Origin::kDiscovered, &RuleSpec::origin) > 0;
    });
  };
  return discovered(to) && !discovered(from);
}

void LogPatch(const v1::PatchOutcome& outcome, size_t brains, const Host& host) {
  const std::string version =
      absl::StrCat("version ", outcome.version(), " of archetype ", Quoted(outcome.archetype()));
  if (outcome.goes_back_to() != 0) {
    std::string line = absl::StrCat(version, " goes back to version ", outcome.goes_back_to());
    if (!outcome.earlier_snapshot().empty()) {
      absl::StrAppend(&line, ". To bring back what was dropped since: mhics snapshot restore ",
                      outcome.earlier_snapshot());
    }
    host.Warn(line);
  }
  std::vector<std::string> dropped(outcome.losses().begin(), outcome.losses().end());
  dropped.insert(dropped.end(), outcome.dropped_rules().begin(), outcome.dropped_rules().end());
  if (dropped.empty() || (brains == 0 && outcome.undo_snapshot().empty())) return;
  host.Warn(
      absl::StrCat(version, " drops learning from ", brains,
                   brains == 1 ? " brain: " : " brains: ", absl::StrJoin(dropped, "; "),
                   outcome.undo_snapshot().empty() ? "" : ". To undo: mhics snapshot restore ",
                   outcome.undo_snapshot()));
}

v1::PatchOutcome DescribePatch(const Patch& patch, Snapshots& snapshots) {
  v1::PatchOutcome outcome;
  outcome.set_archetype(patch.archetype->name());
  outcome.set_changed(patch.changes());
  if (!patch.migration) return outcome;
  outcome.set_previous_version(patch.previous->id);
  if (!patch.changes()) return outcome;

  for (const std::string& loss : patch.migration->losses()) outcome.add_losses(loss);
  std::vector<std::string> rules = patch.migration->DroppedRules();
  if (const size_t count = rules.size(); count > kMostRulesNamed) {
    rules.resize(kMostRulesNamed);
    rules.push_back(absl::StrCat(count, " rules in all are removed or changed"));
  }
  outcome.mutable_dropped_rules()->Assign(rules.begin(), rules.end());

  if (!IsRollback(patch)) return outcome;
  outcome.set_goes_back_to(patch.equal->id);
  snapshots.Refresh().IgnoreError();  // It is only a hint.
  for (const v1::SnapshotInfo& info :
       snapshots.snapshot_store().OfKind(v1::SnapshotInfo::KIND_AUTOMATIC)) {
    if (info.patched_version() == patch.equal->id) outcome.set_earlier_snapshot(info.name());
  }
  return outcome;
}

bool Drops(const v1::PatchOutcome& outcome) {
  return !outcome.losses().empty() || !outcome.dropped_rules().empty();
}

v1::PatchOutcome AsFamily(const std::vector<v1::PatchOutcome>& outcomes) {
  v1::PatchOutcome first = outcomes.front();
  first.mutable_children()->Add(outcomes.begin() + 1, outcomes.end());
  return first;
}

}  // namespace

bool IsRollback(const Patch& patch) {
  if (patch.equal == nullptr) return false;
  const bool replaces_learning = !patch.archetype->spec().export_id.empty() &&
                                 !patch.migration->keeps_learning() &&
                                 !patch.migration->losses().empty();
  return !replaces_learning || patch.equal->previous == nullptr;
}

absl::Status CheckConsent(std::span<const Patch> patches, bool discard_learning) {
  std::vector<std::string> losses;
  for (const Patch& patch : patches) {
    if (!patch.migration || IsRollback(patch)) continue;
    const std::string name = Quoted(patch.archetype->name());
    if (patch.equal == nullptr && IsUnmarkedExport(*patch.migration)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the file of ", name,
          " looks like a brain's export, and would freeze every brain with its strengths counted "
          "twice. Give it another name; or to replace what they have learned, add `export_id: 1`"));
    }
    if (patch.migration->losses().empty()) continue;
    losses.push_back(
        absl::StrCat("in ", name, ", ", absl::StrJoin(patch.migration->losses(), "; ")));
  }
  if (losses.empty() || discard_learning) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the changed archetypes would discard learning: ", absl::StrJoin(losses, "; "),
      ". Mark a rename with `was`, undo the change, or accept the loss with --discard-learning"));
}

absl::StatusOr<v1::PatchOutcome> DryRunPatches(Host& host, Snapshots& snapshots,
                                               std::span<const Patch> patches,
                                               const Proceed& proceed) {
  std::vector<v1::PatchOutcome> outcomes;
  for (const Patch& patch : patches) {
    const Proceed part = PartOf(proceed, ShareDone(outcomes.size(), patches.size()),
                                ShareDone(outcomes.size() + 1, patches.size()));
    RETURN_IF_ERROR(
        Editor(host, part).DryRun(patch, outcomes.emplace_back(DescribePatch(patch, snapshots))));
  }
  return AsFamily(outcomes);
}

absl::StatusOr<v1::PatchOutcome> ApplyPatches(Host& host, Snapshots& snapshots,
                                              std::span<const Patch> patches, bool snapshot,
                                              const Proceed& proceed) {
  std::vector<v1::PatchOutcome> outcomes;
  for (const Patch& patch : patches) outcomes.push_back(DescribePatch(patch, snapshots));
  UndoScope scope{.patch = true};
  std::vector<size_t> brains(patches.size());
  bool loses = false;
  const bool drops = std::ranges::any_of(outcomes, Drops);
  for (size_t i = 0; drops && i < patches.size(); ++i) {
    const ArchetypeVersion* previous = patches[i].previous;
    if (previous == nullptr) continue;
    ASSIGN_OR_RETURN(const auto ids, Editor(host).Pick({.archetype = outcomes[i].archetype()}));
    brains[i] = ids.size();
    loses |= Drops(outcomes[i]) &&
             (!ids.empty() || !host.spawner().Model(*previous).promoted_from.empty());
    scope.ids.insert(scope.ids.end(), ids.begin(), ids.end());
    scope.archetypes.push_back(previous);
  }
  if (!snapshot || !loses) scope = {};
  const auto publish = [&](const Proceed& rest) {
    ASSIGN_OR_RETURN(const auto versions, Editor(host, rest).Apply(patches));
    for (size_t i = 0; i < versions.size(); ++i) outcomes[i].set_version(versions[i]->id);
    return absl::OkStatus();
  };
  std::string reason = "patching " + Quoted(outcomes.front().archetype());
  if (patches.size() > 1) absl::StrAppend(&reason, " and ", patches.size() - 1, " more");
  ASSIGN_OR_RETURN(const std::string undo, snapshots.WithUndo(reason, scope, proceed, publish));
  for (size_t i = 0; i < outcomes.size(); ++i) {
    outcomes[i].set_changed(outcomes[i].version() != outcomes[i].previous_version());
    outcomes[i].set_undo_snapshot(undo);
    LogPatch(outcomes[i], brains[i], host);
  }
  return AsFamily(outcomes);
}

}  // namespace mhics
