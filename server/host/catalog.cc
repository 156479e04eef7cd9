#include "mhics/server/host/catalog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/named_frame.h"
#include "mhics/codec/text.h"

namespace mhics {
namespace {

absl::Status WouldDiscard(const std::vector<std::string>& losses) {
  return absl::FailedPreconditionError(absl::StrCat(
      "the changed archetypes would discard learning: ", absl::StrJoin(losses, "; "),
      ". Mark a rename with `was`, undo the change, or accept the loss with --discard-learning"));
}

std::string LossesIn(const Archetype& archetype, const std::vector<std::string>& losses) {
  return absl::StrCat("in ", Quoted(archetype.name()), ", ", absl::StrJoin(losses, "; "));
}

// The version that `file` equals, if a later one has been applied to the running server.
const ArchetypeVersion* Overtaken(const Archetype& file, const ArchetypeVersion& latest,
                                  bool shared) {
  if (!latest.applied && !shared) return nullptr;
  const ArchetypeVersion* at = latest.previous;
  while (at != nullptr && at->archetype->spec() != file.spec()) at = at->previous;
  return at;
}

// Once a file has caught up with an applied version, that version is the file's: whatever the file
// says afterwards is a change, even if it goes back.
void Adopt(const Archetype& file, std::vector<ArchetypeRecord>& records,
           std::vector<Change>& changes) {
  const auto last = std::find_if(records.rbegin(), records.rend(), [&](const auto& record) {
    return record.archetype->name() == file.name();
  });
  if (last == records.rend() || !last->applied || last->archetype->spec() != file.spec()) return;
  last->applied = false;
  AppendArchetype(*last, changes);
}

}  // namespace

absl::Status UnreadableBrain(std::string_view id, const absl::Status& cause) {
  const char* what = absl::IsDataLoss(cause) ? " is damaged: " : " cannot be read: ";
  return {cause.code(), absl::StrCat("the stored brain ", Quoted(id), what, cause.message())};
}

absl::StatusOr<std::unique_ptr<Catalog>> Catalog::Open(
    Store& store, Archetypes files, bool discard_learning, bool shared,
    const std::function<void(const std::string&)>& warn) {
  auto stored = ReadArchetypes(store);
  if (!stored.ok()) return stored.status();
  std::vector<Change> changes;
  for (const std::shared_ptr<const Archetype>& file : files) Adopt(*file, *stored, changes);
  std::unique_ptr<Catalog> catalog(new Catalog);
  catalog->served_.assign(files.begin(), files.end());
  for (const ArchetypeRecord& record : *stored) catalog->Add(record, /*served=*/false);

  std::vector<std::string> losses;
  for (const std::shared_ptr<const Archetype>& archetype : files) {
    if (const ArchetypeVersion* last = catalog->Latest(archetype->name())) {
      if (last->archetype->spec() == archetype->spec()) continue;
      if (const ArchetypeVersion* stale = Overtaken(*archetype, *last, shared)) {
        warn(absl::StrCat("the file of archetype ", Quoted(archetype->name()),
                          " is stale: it is "
                          "version ",
                          stale->id, ", and version ", last->id,
                          " was applied since "
                          "and stays. Update the file, or go back with 'mhics archetype apply'"));
        continue;
      }
      if (last->applied) {
        warn(absl::StrCat("the changed file of archetype ", Quoted(archetype->name()),
                          " replaces the applied version ", last->id,
                          "; to see what that had, run 'mhics archetype show' with --version ",
                          last->id));
      }
    }
    const ArchetypeRecord record{catalog->versions_.size() + 1, archetype};
    const ArchetypeVersion& version = catalog->Add(record, /*served=*/true);
    AppendArchetype(record, changes);
    if (version.migration && !version.migration->losses().empty()) {
      losses.push_back(LossesIn(*archetype, version.migration->losses()));
    }
  }
  for (const ArchetypeVersion* last : catalog->Latest()) {
    const std::string& name = last->archetype->name();
    if (last->applied && !catalog->ForNewBrain(name).ok())
      catalog->served_.push_back(last->archetype);
  }
  if (!losses.empty() && !discard_learning) return WouldDiscard(losses);
  if (!changes.empty()) {
    if (absl::Status status = store.Commit(changes); !status.ok()) return status;
  }
  return catalog;
}

absl::StatusOr<Publication> Catalog::Publish(Store& store,
                                             const std::shared_ptr<const Archetype>& archetype,
                                             bool discard_learning) {
  const std::lock_guard lock(publishing_);
  Publication publication{.previous = Latest(archetype->name())};
  if (const ArchetypeVersion* last = publication.previous) {
    if (last->archetype->spec() == archetype->spec() && ForNewBrain(archetype->name()).ok()) {
      return Publication{last, last};
    }
    publication.losses = Migration(last->archetype, archetype).losses();
  }
  if (!publication.losses.empty() && !discard_learning) {
    return WouldDiscard({LossesIn(*archetype, publication.losses)});
  }
  if (absl::Status status = Commit(store, {&archetype, 1}); !status.ok()) return status;
  publication.version = Latest(archetype->name());
  return publication;
}

absl::Status Catalog::Register(Store& store, Archetypes history) {
  const auto foreign = [&](const auto& version) { return version->name() != history[0]->name(); };
  if (history.empty() || std::ranges::any_of(history, foreign)) {
    return absl::InvalidArgumentError("an archetype's history is one or more versions of one name");
  }
  const std::lock_guard lock(publishing_);
  return Latest(history[0]->name()) != nullptr ? absl::OkStatus() : Commit(store, history);
}

absl::Status Catalog::Refresh(Store& store) {
  const std::lock_guard lock(publishing_);
  const auto newer = ReadArchetypes(store, versions_.size());
  if (!newer.ok()) return newer.status();
  for (const ArchetypeRecord& record : *newer) Add(record, /*served=*/true);
  return absl::OkStatus();
}

absl::Status Catalog::Commit(Store& store, Archetypes archetypes) {
  std::vector<ArchetypeRecord> records;
  std::vector<Change> changes;
  uint64_t id = versions_.size();
  for (const std::shared_ptr<const Archetype>& archetype : archetypes) {
    records.push_back({++id, archetype, /*applied=*/true});
    AppendArchetype(records.back(), changes);
  }
  for (uint64_t left = id + 1; left <= written_; ++left) AppendArchetypeRemoval(left, changes);
  written_ = std::max(written_, id);
  if (absl::Status status = store.Commit(changes); !status.ok()) return status;
  for (const ArchetypeRecord& record : records) Add(record, /*served=*/true);
  return absl::OkStatus();
}

const ArchetypeVersion& Catalog::Add(const ArchetypeRecord& record, bool served) {
  const std::string& name = record.archetype->name();
  std::optional<Migration> migration;
  if (const ArchetypeVersion* last = Latest(name))
    migration.emplace(last->archetype, record.archetype);

  const std::lock_guard lock(mutex_);
  ArchetypeVersion& version = versions_.emplace_back();
  version.id = record.version;
  version.archetype = record.archetype;
  version.applied = record.applied;
  version.migration = std::move(migration);
  ArchetypeVersion* previous = std::exchange(latest_[name], &version);
  version.previous = previous;
  if (previous != nullptr) previous->next = &version;
  const auto named = [&](const auto& archetype) { return archetype->name() == name; };
  if (served && std::ranges::none_of(served_, named)) served_.push_back(record.archetype);
  return version;
}

const ArchetypeVersion* Catalog::Find(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  return id >= 1 && id <= versions_.size() ? &versions_[id - 1] : nullptr;
}

std::vector<const ArchetypeVersion*> Catalog::Latest() const {
  const std::lock_guard lock(mutex_);
  std::vector<const ArchetypeVersion*> versions;
  versions.reserve(latest_.size());
  for (const auto& entry : latest_) versions.push_back(entry.second);
  return versions;
}

const ArchetypeVersion* Catalog::Latest(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = latest_.find(name);
  return found == latest_.end() ? nullptr : found->second;
}

absl::StatusOr<const ArchetypeVersion*> Catalog::Named(std::string_view name) const {
  if (const ArchetypeVersion* version = Latest(name)) return version;
  std::vector<std::string> names;
  for (const ArchetypeVersion* version : Latest()) names.push_back(version->archetype->name());
  return absl::InvalidArgumentError(UnknownName("archetype", name, names));
}

const ArchetypeVersion* Catalog::Expected(std::string_view name) const {
  if (!name.empty()) return Latest(name);
  const std::lock_guard lock(mutex_);
  return latest_.size() == 1 ? latest_.begin()->second : nullptr;
}

absl::StatusOr<const ArchetypeVersion*> Catalog::ForNewBrain(std::string_view name) const {
  std::unique_lock lock(mutex_);
  const auto chosen = ChooseArchetype(served_, name);
  lock.unlock();
  if (chosen.ok()) return Latest((*chosen)->name());
  if (Latest(name) == nullptr) return chosen.status();
  return absl::InvalidArgumentError(absl::StrCat(
      "archetype ", Quoted(name), " is no longer among the server's files and gets no new NPCs"));
}

absl::StatusOr<VersionedBrain> Catalog::Decode(const BrainRecord& record) const {
  const ArchetypeVersion* stored = Find(record.archetype_version);
  if (stored == nullptr) {
    return absl::DataLossError(
        absl::StrCat("its archetype version ", record.archetype_version, " is missing"));
  }
  absl::StatusOr<VersionedBrain> brain = DecodeBrainRecord(record, *stored);
  if (brain.ok()) Upgrade(stored->latest(), *brain);
  return brain;
}

absl::StatusOr<std::optional<VersionedBrain>> Catalog::ReadBrain(Store& store,
                                                                 std::string_view id) const {
  const auto found = ReadBrainRecord(store, id);
  if (!found.ok()) return UnreadableBrain(id, found.status());
  const std::optional<BrainRecord>& record = *found;
  if (!record) return std::nullopt;
  absl::StatusOr<VersionedBrain> brain = Decode(*record);
  if (!brain.ok()) return UnreadableBrain(id, brain.status());
  return *std::move(brain);
}

}  // namespace mhics
