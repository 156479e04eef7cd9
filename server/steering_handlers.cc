#include "mhics/server/steering_handlers.h"

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/engine/steering.h"
#include "mhics/server/brain_report.h"
#include "mhics/server/host/editor.h"

namespace mhics {
namespace {

constexpr int kPageArchetypes = 1000;

// Reports the editor's work as the part of the whole that begins at `start`.
Editor MakeEditor(Host& host, const Proceed& proceed, double start = 0) {
  return Editor(host, [&proceed, start](size_t done, size_t total) {
    return proceed(start + (1 - start) * static_cast<double>(done) / static_cast<double>(total));
  });
}

absl::StatusOr<v1::PatchOutcome> Patch(Editor editor, const v1::ApplyArchetypeRequest& request) {
  const auto archetype = ArchetypeFromProto(request.archetype());
  if (!archetype.ok()) return absl::InvalidArgumentError(archetype.status().message());
  v1::PatchOutcome outcome;
  outcome.set_archetype((*archetype)->name());
  const auto describe = [&](const auto& patch) {
    if (patch.previous != nullptr) outcome.set_previous_version(patch.previous->id);
    for (const std::string& loss : patch.losses) outcome.add_losses(loss);
  };
  if (!request.dry_run()) {
    const auto publication = editor.Apply(*archetype, request.discard_learning());
    if (!publication.ok()) return publication.status();
    describe(*publication);
    outcome.set_changed(publication->version != publication->previous);
    outcome.set_version(publication->version->id);
    return outcome;
  }
  const auto forecast = editor.Forecast(*archetype);
  if (!forecast.ok()) return forecast.status();
  describe(*forecast);
  outcome.set_changed(forecast->changed);
  outcome.set_brains(forecast->counted.brains);
  outcome.set_damaged_brains(forecast->counted.damaged);
  outcome.set_rules_kept(forecast->rules_kept);
  outcome.set_rules_added(forecast->rules_added);
  outcome.set_rules_dropped(forecast->rules_dropped);
  outcome.set_learned_rules_dropped(forecast->learned_rules_dropped);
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

// Runs `edit`, after an automatic snapshot if there is a `reason` and more than one brain.
absl::StatusOr<v1::SteeringOutcome> EditSafely(
    Host& host, Snapshots& snapshots, const BrainFilter& filter, const char* reason,
    const Proceed& proceed, const std::function<absl::StatusOr<EditOutcome>(Editor)>& edit) {
  v1::SteeringOutcome outcome;
  double start = 0;
  if (reason != nullptr) {
    const auto ids = Editor(host).Pick(filter);
    if (!ids.ok()) return ids.status();
    if (!ids->empty() && filter.id.empty()) {
      start = 0.5;
      const auto undo = snapshots.CreateAutomatic(
          reason, *ids, [&](double share_done) { return proceed(share_done * start); });
      if (!undo.ok()) {
        return absl::Status(undo.status().code(),
                            absl::StrCat("nothing was changed, as the automatic snapshot failed: ",
                                         undo.status().message(), "; --no-snapshot skips it"));
      }
      outcome.set_undo_snapshot(undo->name());
    }
  }
  const absl::StatusOr<EditOutcome> edited = edit(MakeEditor(host, proceed, start));
  if (!edited.ok()) return edited.status();
  outcome.set_brains(edited->brains);
  outcome.set_damaged_brains(edited->damaged);
  return outcome;
}

}  // namespace

absl::Status Handle(Host& host, const v1::ApplyArchetypeRequest& request,
                    const Replies<v1::ApplyArchetypeResponse>& replies) {
  return WithProgress(
      replies, &v1::ApplyArchetypeResponse::mutable_outcome,
      [&](const Proceed& proceed) { return Patch(MakeEditor(host, proceed), request); });
}

absl::StatusOr<v1::ListArchetypesResponse> Handle(Host& host,
                                                  const v1::ListArchetypesRequest& request) {
  v1::ListArchetypesResponse response;
  for (const ArchetypeVersion* version : host.catalog().Latest()) {
    const std::string& name = version->archetype->name();
    if (name <= request.page_token()) continue;
    if (response.archetypes_size() == kPageArchetypes) {
      response.set_next_page_token(response.archetypes().rbegin()->name());
      break;
    }
    const SpawnModel spawn = host.SpawnModelOf(*version);
    v1::ArchetypeSummary& summary = *response.add_archetypes();
    summary.set_name(name);
    summary.set_version(version->id);
    summary.set_applied(version->applied);
    summary.set_served(host.catalog().ForNewBrain(name).ok());
    summary.set_mode(ReportMode(spawn.model.brain.mode()));
    summary.set_exploration(spawn.model.brain.exploration());
    summary.set_promoted_from(spawn.promoted_from);
  }
  return response;
}

absl::StatusOr<v1::GetArchetypeResponse> Handle(Host& host,
                                                const v1::GetArchetypeRequest& request) {
  const auto latest = host.catalog().Named(request.name());
  if (!latest.ok()) return latest.status();
  const ArchetypeVersion* version =
      request.version() == 0 ? *latest : (*latest)->Earlier(request.version());
  if (version == nullptr) {
    std::string known;
    for (const ArchetypeVersion* at = *latest; at != nullptr; at = at->previous) {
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

absl::Status Handle(Host& host, Snapshots& snapshots, const v1::SteerBrainsRequest& request,
                    const Replies<v1::SteerBrainsResponse>& replies) {
  const auto filter = ReadSelection(request.brains());
  if (!filter.ok()) return filter.status();
  const auto steering = ReadSteering(request);
  if (!steering.ok()) return steering.status();
  if (absl::Status status = Editor(host).Check(*filter, *steering); !status.ok()) return status;
  const char* reason = nullptr;
  if (request.reheat()) reason = "reheating brains";
  if (request.reset()) reason = "resetting brains";
  return WithProgress(
      replies, &v1::SteerBrainsResponse::mutable_outcome, [&](const Proceed& proceed) {
        return EditSafely(host, snapshots, *filter, request.no_snapshot() ? nullptr : reason,
                          proceed, [&](Editor editor) { return editor.Steer(*filter, *steering); });
      });
}

absl::Status Handle(Host& host, Snapshots& snapshots, const v1::DeleteBrainsRequest& request,
                    const Replies<v1::DeleteBrainsResponse>& replies) {
  const auto filter = ReadSelection(request.brains());
  if (!filter.ok()) return filter.status();
  const char* reason = request.no_snapshot() ? nullptr : "deleting brains";
  return WithProgress(replies, &v1::DeleteBrainsResponse::mutable_outcome,
                      [&](const Proceed& proceed) {
                        return EditSafely(host, snapshots, *filter, reason, proceed,
                                          [&](Editor editor) { return editor.Delete(*filter); });
                      });
}

absl::StatusOr<v1::CloneBrainResponse> Handle(Host& host, const v1::CloneBrainRequest& request) {
  absl::Status status = Editor(host).Clone(request.source(), request.target(), request.overwrite());
  if (!status.ok()) return status;
  return v1::CloneBrainResponse();
}

absl::StatusOr<v1::PromoteBrainResponse> Handle(Host& host,
                                                const v1::PromoteBrainRequest& request) {
  const auto archetype = Editor(host).Promote(request.id());
  if (!archetype.ok()) return archetype.status();
  v1::PromoteBrainResponse response;
  response.set_archetype(*archetype);
  return response;
}

absl::StatusOr<v1::UnpromoteBrainResponse> Handle(Host& host,
                                                  const v1::UnpromoteBrainRequest& request) {
  const auto promoted_from = Editor(host).Unpromote(request.archetype());
  if (!promoted_from.ok()) return promoted_from.status();
  v1::UnpromoteBrainResponse response;
  response.set_promoted_from(*promoted_from);
  return response;
}

absl::StatusOr<v1::ExportBrainResponse> Handle(Host& host, const v1::ExportBrainRequest& request) {
  const auto inspected = host.Inspect(request.id());
  if (!inspected.ok()) return inspected.status();
  const auto archetype = Archetype::Create(ExportArchetype(inspected->brain));
  if (!archetype.ok()) return archetype.status();
  v1::ExportBrainResponse response;
  *response.mutable_archetype() = ArchetypeToProto(**archetype);
  return response;
}

}  // namespace mhics
