// The admin RPCs that patch archetypes and steer brains.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/steering.h"
#include "mhics/server/host/editor.h"
#include "mhics/server/host/expiry.h"
#include "mhics/server/reports/brain_report.h"
#include "mhics/server/rpc/admin_handlers.h"
#include "mhics/server/snapshots/family_plan.h"
#include "mhics/server/snapshots/patching.h"

namespace mhics {
namespace {

absl::StatusOr<v1::PatchOutcome> ApplyArchetype(const AdminContext& admin,
                                                const v1::ApplyArchetypeRequest& request,
                                                const Proceed& proceed) {
  const auto archetype = ArchetypeFromProto(request.archetype());
  if (!archetype.ok()) return absl::InvalidArgumentError(archetype.status().message());
  const Catalog& catalog = admin.host.catalog();
  if (const std::string& base = (*archetype)->spec().extends; !base.empty()) {
    RETURN_IF_ERROR(catalog.Named(base).status());
  }
  ASSIGN_OR_RETURN(
      const FamilyPlan plan,
      PlanFamilies(catalog, {&*archetype, 1},
                   {.discard_learning = request.discard_learning() || request.dry_run()}));
  const std::vector<Patch>& family = plan.families.front();
  if (request.dry_run()) return DryRunPatches(admin.host, admin.snapshots, family, proceed);
  ASSIGN_OR_RETURN(auto outcome, ApplyPatches(admin.host, admin.snapshots, family,
                                              !request.no_snapshot(), proceed));
  for (const std::string& line : plan.left_behind) admin.host.Warn(line);
  return outcome;
}

absl::StatusOr<BrainFilter> ReadSelection(const v1::BrainSelection& brains) {
  if (brains.npc().empty() && brains.prefix().empty() && brains.archetype().empty() &&
      !brains.all()) {
    return absl::InvalidArgumentError(
        "pick brains by an id, a prefix or an archetype that is not empty, or pick all");
  }
  return BrainFilter{
      .prefix = brains.prefix(), .archetype = brains.archetype(), .id = brains.npc()};
}

std::optional<double> ReadSetting(const v1::NumberSetting& setting) {
  return setting.has_value() ? std::optional(setting.value()) : std::nullopt;
}

absl::StatusOr<Steering> ReadSteering(const v1::SteerBrainsRequest& request) {
  Steering steering{.reheat = request.reheat(), .reset = request.reset()};
  if (request.has_mode()) {
    std::optional<Mode>& asked = steering.mode.emplace();
    for (const Mode mode : {Mode::kDiscover, Mode::kTune, Mode::kFrozen}) {
      if (ReportMode(mode) == request.mode()) asked = mode;
    }
    if (!asked && request.mode() != v1::LearningSpec::MODE_UNSPECIFIED) {
      return absl::InvalidArgumentError("the mode is unknown");
    }
  }
  if (request.has_exploration()) steering.exploration.emplace(ReadSetting(request.exploration()));
  for (const auto& entry : request.personalities()) {
    steering.personalities.push_back({entry.first, ReadSetting(entry.second)});
  }
  if (!steering.sets() && !steering.reheat && !steering.reset) {
    return absl::InvalidArgumentError("there is nothing to change");
  }
  return steering;
}

// Runs `edit`. If it drops learning, `reason` is set, and an automatic snapshot comes first.
absl::StatusOr<v1::SteeringOutcome> EditSafely(
    const AdminContext& admin, const BrainFilter& filter, const std::string& reason,
    bool no_snapshot, const Proceed& proceed,
    const std::function<absl::StatusOr<EditOutcome>(Editor)>& edit) {
  v1::SteeringOutcome outcome;
  UndoScope scope;
  if (!reason.empty()) {
    ASSIGN_OR_RETURN(auto brains, Editor(admin.host).Survey(filter));
    for (BrainSummary& brain : brains) {
      outcome.set_rules(outcome.rules() + brain.rule_count);
      if (!no_snapshot) scope.ids.push_back(std::move(brain.id));
    }
  }
  ASSIGN_OR_RETURN(const auto undo,
                   admin.snapshots.WithUndo(
                       absl::StrCat(reason, " ", filter.id.empty() ? "brains" : Quoted(filter.id)),
                       scope, proceed, [&](const Proceed& rest) {
                         ASSIGN_OR_RETURN(const EditOutcome edited, edit(Editor(admin.host, rest)));
                         outcome.set_brains(edited.brains);
                         outcome.set_damaged_brains(edited.damaged);
                         return absl::OkStatus();
                       }));
  outcome.set_undo_snapshot(undo);
  return outcome;
}

}  // namespace

absl::Status Handle(const AdminContext& admin, const v1::ApplyArchetypeRequest& request,
                    const Replies<v1::ApplyArchetypeResponse>& replies) {
  return WithProgress(
      replies, &v1::ApplyArchetypeResponse::mutable_outcome,
      [&](const Proceed& proceed) { return ApplyArchetype(admin, request, proceed); });
}

absl::StatusOr<v1::ListArchetypesResponse> Handle(const AdminContext& admin,
                                                  const v1::ListArchetypesRequest& request) {
  v1::ListArchetypesResponse response;
  for (const ArchetypeVersion* version : admin.host.catalog().Latest()) {
    const std::string& name = version->archetype->name();
    if (name <= request.page_token()) continue;
    if (response.archetypes_size() == PageSize(0)) {
      response.set_next_page_token(response.archetypes().rbegin()->name());
      break;
    }
    const SpawnModel spawn = admin.host.spawner().Model(*version);
    v1::ArchetypeSummary& summary = *response.add_archetypes();
    summary.set_name(name);
    summary.set_version(version->id);
    summary.set_applied(version->applied);
    summary.set_served(admin.host.catalog().ForNewBrain(name).ok());
    summary.set_mode(ReportMode(spawn.model.brain.mode()));
    summary.set_exploration(spawn.model.brain.exploration());
    summary.set_promoted_from(spawn.promoted_from);
  }
  return response;
}

absl::StatusOr<v1::GetArchetypeResponse> Handle(const AdminContext& admin,
                                                const v1::GetArchetypeRequest& request) {
  ASSIGN_OR_RETURN(const auto latest, admin.host.catalog().Named(request.name()));
  const ArchetypeVersion* version =
      request.version() == 0 ? latest : latest->Earlier(request.version());
  if (request.version() == 1) {
    for (version = latest; version->previous != nullptr;) version = version->previous;
  }
  if (version == nullptr) {
    std::string known;
    for (const ArchetypeVersion* at = latest; at != nullptr; at = at->previous) {
      absl::StrAppend(&known, known.empty() ? "" : ", ", at->id);
    }
    return absl::NotFoundError(absl::StrCat("archetype ", Quoted(request.name()),
                                            " has no version ", request.version(), "; it has ",
                                            known));
  }
  v1::GetArchetypeResponse response;
  response.set_version(version->id);
  *response.mutable_archetype() = ArchetypeToProto(*version->archetype);
  return response;
}

absl::Status Handle(const AdminContext& admin, const v1::SteerBrainsRequest& request,
                    const Replies<v1::SteerBrainsResponse>& replies) {
  ASSIGN_OR_RETURN(const auto filter, ReadSelection(request.brains()));
  ASSIGN_OR_RETURN(const auto steering, ReadSteering(request));
  RETURN_IF_ERROR(Editor(admin.host).Check(filter, steering));
  const char* reason = "";
  if (request.reheat()) reason = "reheating";
  if (request.reset()) reason = "resetting";
  return WithProgress(
      replies, &v1::SteerBrainsResponse::mutable_outcome, [&](const Proceed& proceed) {
        return EditSafely(admin, filter, reason, request.no_snapshot(), proceed,
                          [&](Editor editor) { return editor.Steer(filter, steering); });
      });
}

absl::Status Handle(const AdminContext& admin, const v1::DeleteBrainsRequest& request,
                    const Replies<v1::DeleteBrainsResponse>& replies) {
  const bool idle = request.has_idle_brains();
  if (idle ? request.has_brains() || !(request.idle_seconds() > 0) : request.idle_seconds() != 0) {
    return absl::InvalidArgumentError(
        "idle_seconds must be above 0, and go with idle_brains alone");
  }
  ASSIGN_OR_RETURN(auto filter, ReadSelection(idle ? request.idle_brains() : request.brains()));
  if (idle) filter.unused_since = UnusedSince(request.idle_seconds());
  return WithProgress(replies, &v1::DeleteBrainsResponse::mutable_outcome,
                      [&](const Proceed& proceed) {
                        return EditSafely(admin, filter, "deleting", request.no_snapshot(), proceed,
                                          [&](Editor editor) { return editor.Delete(filter); });
                      });
}

absl::StatusOr<v1::CloneBrainResponse> Handle(const AdminContext& admin,
                                              const v1::CloneBrainRequest& request) {
  UndoScope scope;
  if (request.overwrite() && !request.target().empty()) {
    RETURN_IF_ERROR(BrainReader(admin.host).Inspect(request.source()).status());
    auto taken = Editor(admin.host).Pick({.id = request.target()});
    if (!taken.ok() && !absl::IsNotFound(taken.status())) return taken.status();
    if (taken.ok()) scope.ids = *std::move(taken);
  }
  const auto clone = [&](const Proceed&) {
    return Editor(admin.host).Clone(request.source(), request.target(), request.overwrite());
  };
  v1::CloneBrainResponse response;
  ASSIGN_OR_RETURN(
      *response.mutable_undo_snapshot(),
      admin.snapshots.WithUndo("overwriting " + Quoted(request.target()), scope, nullptr, clone));
  return response;
}

absl::StatusOr<v1::PromoteBrainResponse> Handle(const AdminContext& admin,
                                                const v1::PromoteBrainRequest& request) {
  ASSIGN_OR_RETURN(const InspectedBrain source, BrainReader(admin.host).Inspect(request.id()));
  const ArchetypeVersion* version = admin.host.catalog().Find(source.summary.archetype_version);
  UndoScope scope;
  if (!admin.host.spawner().Model(*version).promoted_from.empty())
    scope.archetypes = {&version->latest()};
  ASSIGN_OR_RETURN(
      const auto undo,
      admin.snapshots.WithUndo(
          "promoting " + Quoted(request.id()), scope, nullptr, [&](const Proceed&) {
            return Editor(admin.host).Promote({version, source.brain}, source.summary.id);
          }));
  v1::PromoteBrainResponse response;
  response.set_archetype(version->archetype->name());
  response.set_undo_snapshot(undo);
  return response;
}

absl::StatusOr<v1::UnpromoteBrainResponse> Handle(const AdminContext& admin,
                                                  const v1::UnpromoteBrainRequest& request) {
  ASSIGN_OR_RETURN(const auto version, admin.host.catalog().Named(request.archetype()));
  v1::UnpromoteBrainResponse response;
  response.set_promoted_from(admin.host.spawner().Model(*version).promoted_from);
  if (response.promoted_from().empty()) return response;
  Editor editor(admin.host);
  ASSIGN_OR_RETURN(const auto controls, editor.ControlsWithPromotedRules(*version));
  ASSIGN_OR_RETURN(
      const auto undo,
      admin.snapshots.WithUndo(
          "unpromoting " + Quoted(response.promoted_from()), {controls, {version}}, nullptr,
          [&](const Proceed&) {
            RETURN_IF_ERROR(editor.SteerIds(controls, {.reset = true}).status());
            return editor.Promote({version, Brain(version->archetype, /*seed=*/0, /*id=*/"")}, "");
          }));
  response.set_undo_snapshot(undo);
  return response;
}

absl::StatusOr<v1::ExportBrainResponse> Handle(const AdminContext& admin,
                                               const v1::ExportBrainRequest& request) {
  ASSIGN_OR_RETURN(const auto inspected, BrainReader(admin.host).Inspect(request.id()));
  ASSIGN_OR_RETURN(const auto archetype, Archetype::Create(ExportArchetype(inspected.brain)));
  v1::ExportBrainResponse response;
  *response.mutable_archetype() = ArchetypeToProto(*archetype);
  if (request.with_copy()) {
    v1::StoredBrain copy;
    ToStored({admin.host.catalog().Find(inspected.summary.archetype_version), inspected.brain},
             copy);
    response.set_copy(copy.SerializeAsString());
  }
  return response;
}

}  // namespace mhics
