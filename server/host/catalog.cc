#include "mhics/server/host/catalog.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/named_frame.h"
#include "mhics/codec/text.h"
#include "mhics/server/host/records.h"

namespace mhics {
namespace {

absl::Status Unreadable(std::string_view id, const absl::Status& cause) {
  const char* what = absl::IsDataLoss(cause) ? " is damaged: " : " cannot be read: ";
  return {cause.code(), absl::StrCat("the stored brain ", Quoted(id), what, cause.message())};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Catalog>> Catalog::Open(
    Store& store, std::span<const std::shared_ptr<const Archetype>> served, bool discard_learning) {
  const auto stored = ReadArchetypes(store);
  if (!stored.ok()) return stored.status();
  std::unique_ptr<Catalog> catalog(new Catalog);
  for (const ArchetypeRecord& record : *stored) catalog->Add(record.archetype);

  std::vector<Change> changes;
  std::vector<std::string> losses;
  for (const std::shared_ptr<const Archetype>& archetype : served) {
    catalog->served_.push_back(archetype);
    const ArchetypeVersion* last = catalog->Latest(archetype->name());
    if (last != nullptr && last->archetype->spec() == archetype->spec()) continue;
    const ArchetypeVersion& version = catalog->Add(archetype);
    AppendArchetype({version.id, archetype}, changes);
    if (version.migration && !version.migration->losses().empty()) {
      losses.push_back(absl::StrCat("in ", Quoted(archetype->name()), ", ",
                                    absl::StrJoin(version.migration->losses(), "; ")));
    }
  }
  if (!losses.empty() && !discard_learning) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the changed archetypes would discard learning: ", absl::StrJoin(losses, "; "),
        ". Mark a rename with `was`, undo the change, or accept the loss with --discard-learning"));
  }
  if (!changes.empty()) {
    if (absl::Status status = store.Commit(changes); !status.ok()) return status;
  }
  return catalog;
}

const ArchetypeVersion& Catalog::Add(std::shared_ptr<const Archetype> archetype) {
  ArchetypeVersion& version = versions_.emplace_back();
  version.id = versions_.size();
  version.archetype = std::move(archetype);
  version.previous = std::exchange(latest_[version.archetype->name()], &version);
  if (version.previous != nullptr) {
    version.migration.emplace(version.previous->archetype, version.archetype);
  }
  return version;
}

const ArchetypeVersion* Catalog::Find(uint64_t id) const {
  return id >= 1 && id <= versions_.size() ? &versions_[id - 1] : nullptr;
}

std::vector<const ArchetypeVersion*> Catalog::Latest() const {
  std::vector<const ArchetypeVersion*> versions;
  versions.reserve(latest_.size());
  for (const auto& entry : latest_) versions.push_back(entry.second);
  return versions;
}

const ArchetypeVersion* Catalog::Latest(std::string_view name) const {
  const auto found = latest_.find(name);
  return found == latest_.end() ? nullptr : found->second;
}

const ArchetypeVersion* Catalog::Expected(std::string_view name) const {
  return name.empty() && latest_.size() == 1 ? latest_.begin()->second : Latest(name);
}

absl::StatusOr<const ArchetypeVersion*> Catalog::ForNewBrain(std::string_view name) const {
  const auto chosen = ChooseArchetype(served_, name);
  if (chosen.ok()) return Latest((*chosen)->name());
  if (Latest(name) == nullptr) return chosen.status();
  return absl::InvalidArgumentError(absl::StrCat(
      "archetype ", Quoted(name), " is no longer among the server's files and gets no new NPCs"));
}

absl::StatusOr<VersionedBrain> Catalog::Decode(uint64_t version_id, std::string_view state) const {
  const ArchetypeVersion* stored = Find(version_id);
  if (stored == nullptr) {
    return absl::DataLossError(absl::StrCat("its archetype version ", version_id, " is missing"));
  }
  absl::StatusOr<Brain> brain = DecodeBrain(state, stored->archetype);
  if (!brain.ok()) return brain.status();

  // A `was` names an entry of the version just before, so no version may be skipped.
  const ArchetypeVersion* latest = Latest(stored->archetype->name());
  std::vector<const Migration*> steps;
  for (const ArchetypeVersion* at = latest; at != stored && at->migration; at = at->previous) {
    steps.push_back(&*at->migration);
  }
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) *brain = (*step)->Apply(*brain);
  return VersionedBrain{latest, *std::move(brain)};
}

absl::StatusOr<std::optional<VersionedBrain>> Catalog::ReadBrain(Store& store,
                                                                 std::string_view id) const {
  const auto found = ReadBrainRecord(store, id);
  if (!found.ok()) return Unreadable(id, found.status());
  const std::optional<BrainRecord>& record = *found;
  if (!record) return std::nullopt;
  absl::StatusOr<VersionedBrain> brain = Decode(record->archetype_version, record->state);
  if (!brain.ok()) return Unreadable(id, brain.status());
  return *std::move(brain);
}

}  // namespace mhics
