#include "mhics/server/host/archetypes/catalog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/server/host/archetypes/rollout_slot.h"
#include "mhics/server/host/archetypes/unused_versions.h"

namespace mhics {
namespace {

size_t ContentHash(const Archetype& archetype) {
  return std::hash<std::string>()(ArchetypeToProto(archetype).SerializeAsString());
}

// Once a file has caught up with an applied version, that version is the file's: whatever the file
// says afterwards is a change, even if it goes back.
void Adopt(const Archetype& file, Catalog::Archetypes files, std::vector<ArchetypeRecord>& records,
           std::vector<Change>& changes) {
  const auto last = std::find_if(records.rbegin(), records.rend(), [&](const auto& record) {
    return record.archetype != nullptr && record.archetype->name() == file.name();
  });
  if (last == records.rend() || !last->applied) return;
  const bool follows_base =
      HaveSameOwnKeys(*last->archetype, file) &&
      std::ranges::find(files, file.spec().extends, &Archetype::name) != files.end();
  if (!follows_base && last->archetype->spec() != file.spec()) return;
  last->applied = false;
  AppendArchetype(*last, changes);
}

bool AreSameOrBaseAndChild(const ArchetypeSpec& a, const ArchetypeSpec& b) {
  return a.name == b.name || a.extends == b.name || b.extends == a.name;
}

}  // namespace

bool HaveSameOwnKeys(const Archetype& a, const Archetype& b) {
  return !a.spec().extends.empty() && a.spec().extends == b.spec().extends &&
         a.spec().overrides == b.spec().overrides;
}

absl::Status UnreadableBrain(std::string_view id, const absl::Status& cause) {
  const char* what = absl::IsDataLoss(cause) ? " is damaged: " : " cannot be read: ";
  return {cause.code(), absl::StrCat("the stored brain ", Quoted(id), what, cause.message())};
}

absl::StatusOr<std::unique_ptr<Catalog>> Catalog::Open(Store& store, Archetypes files,
                                                       bool frees_unused) {
  ASSIGN_OR_RETURN(auto stored, ReadArchetypes(store));
  std::vector<Change> changes;
  for (const std::shared_ptr<const Archetype>& file : files) Adopt(*file, files, stored, changes);
  if (frees_unused) FreeUnusedVersions(store, files, stored, changes);
  std::unique_ptr<Catalog> catalog(new Catalog(files));
  for (const ArchetypeRecord& record : stored) catalog->Add(record, /*served=*/false);
  for (const std::shared_ptr<const Archetype>& file : files) {
    if (catalog->Latest(file->name()) != nullptr) continue;
    if (!stored.empty() && !file->spec().extends.empty()) continue;
    const ArchetypeRecord record{catalog->size() + 1, file};
    catalog->Add(record, /*served=*/true);
    AppendArchetype(record, changes);
  }
  for (const ArchetypeVersion* last : catalog->Latest()) {
    const std::string& name = last->archetype->name();
    if (!last->applied || catalog->ForNewBrain(name).ok()) continue;
    const MutexLock lock(catalog->mutex_);
    catalog->served_.push_back(last->archetype);
  }
  if (!changes.empty()) RETURN_IF_ERROR(store.Commit(changes));
  return catalog;
}

Patch Catalog::Plan(std::shared_ptr<const Archetype> archetype) const {
  const size_t content = ContentHash(*archetype);
  Patch patch{.archetype = std::move(archetype), .planned_at = size()};
  {
    const MutexLock lock(mutex_);
    const auto latest = latest_.find(patch.archetype->name());
    if (latest == latest_.end()) return patch;
    patch.previous = latest->second;
    const auto equal = by_content_.find(content);
    patch.equal = equal != by_content_.end() ? equal->second : patch.previous;
  }
  if (patch.equal->archetype->spec() != patch.archetype->spec()) {
    patch.equal = nullptr;
    patch.migration.emplace(patch.previous->archetype, patch.archetype);
    return patch;
  }
  patch.archetype = patch.equal->archetype;
  patch.migration.emplace(patch.previous->archetype, patch.archetype,
                          NamesBetween(*patch.equal, *patch.previous));
  return patch;
}

absl::StatusOr<std::vector<const ArchetypeVersion*>> Catalog::Publish(
    Store& store, std::span<const Patch> patches) {
  const MutexLock lock(publishing_);
  std::vector<ArchetypeRecord> records;
  for (const Patch& patch : patches) {
    for (uint64_t id = patch.planned_at + 1; id <= size(); ++id) {
      if (AreSameOrBaseAndChild(Find(id)->archetype->spec(), patch.archetype->spec())) {
        return absl::AbortedError("the archetype was patched meanwhile; try again");
      }
    }
    if (patch.changes() || (patch.applied && !ForNewBrain(patch.archetype->name()).ok())) {
      records.push_back({.archetype = patch.archetype, .applied = patch.applied});
    }
  }
  if (!records.empty()) RETURN_IF_ERROR(Commit(store, std::move(records)));
  std::vector<const ArchetypeVersion*> versions;
  for (const Patch& patch : patches) versions.push_back(Latest(patch.archetype->name()));
  return versions;
}

absl::Status Catalog::Register(Store& store, Archetypes history) {
  const auto foreign = [&](const auto& version) { return version->name() != history[0]->name(); };
  if (history.empty() || std::ranges::any_of(history, foreign)) {
    return absl::InvalidArgumentError("an archetype's history is one or more versions of one name");
  }
  const MutexLock lock(publishing_);
  if (Latest(history[0]->name()) != nullptr) return absl::OkStatus();
  std::vector<ArchetypeRecord> records;
  for (const auto& version : history) records.push_back({.archetype = version, .applied = true});
  return Commit(store, std::move(records));
}

absl::Status Catalog::Refresh(Store& store) {
  const MutexLock lock(publishing_);
  ASSIGN_OR_RETURN(const auto newer, ReadArchetypes(store, size()));
  for (const ArchetypeRecord& record : newer) Add(record, /*served=*/true);
  return absl::OkStatus();
}

absl::Status Catalog::Commit(Store& store, std::vector<ArchetypeRecord> records) {
  std::vector<Change> changes;
  uint64_t id = size();
  for (ArchetypeRecord& record : records) {
    record.version = ++id;
    AppendArchetype(record, changes);
  }
  for (uint64_t left = id + 1; left <= written_; ++left) AppendArchetypeRemoval(left, changes);
  written_ = std::max(written_, id);
  RETURN_IF_ERROR(store.Commit(changes));
  for (const ArchetypeRecord& record : records) Add(record, /*served=*/true);
  return absl::OkStatus();
}

void Catalog::Add(const ArchetypeRecord& record, bool served) {
  if (record.archetype == nullptr) {
    const MutexLock lock(mutex_);
    size_ = record.version;
    return;
  }
  const std::string& name = record.archetype->name();
  Patch patch = Plan(record.archetype);
  const size_t content = ContentHash(*patch.archetype);
  // Following its base does not bring back a child that has lost its file.
  if (!record.applied && patch.previous != nullptr &&
      HaveSameOwnKeys(*patch.previous->archetype, *record.archetype)) {
    served = false;
  }

  const MutexLock lock(mutex_);
  ArchetypeVersion& version = versions_[record.version];
  size_ = record.version;
  version.id = record.version;
  version.archetype = patch.archetype;
  version.applied = record.applied;
  version.migration = std::move(patch.migration);
  version.previous = patch.previous;
  version.rollout =
      patch.previous != nullptr ? patch.previous->rollout : std::make_shared<RolloutSlot>();
  latest_[name] = by_content_[content] = &version;
  // In this order, so that whoever finds the version also finds the way to it.
  if (patch.equal != nullptr) versions_[patch.equal->id].again = &version;
  if (patch.previous != nullptr) versions_[patch.previous->id].next = &version;
  const auto named = [&](const auto& archetype) { return archetype->name() == name; };
  if (served && std::ranges::none_of(served_, named)) served_.push_back(patch.archetype);
}

uint64_t Catalog::size() const {
  const MutexLock lock(mutex_);
  return size_;
}

const ArchetypeVersion* Catalog::Find(uint64_t id) const {
  const MutexLock lock(mutex_);
  const auto found = versions_.find(id);
  return found == versions_.end() ? nullptr : &found->second;
}

std::vector<const ArchetypeVersion*> Catalog::All() const {
  const MutexLock lock(mutex_);
  std::vector<const ArchetypeVersion*> versions;
  versions.reserve(versions_.size());
  for (const auto& entry : versions_) versions.push_back(&entry.second);
  return versions;
}

std::vector<const ArchetypeVersion*> Catalog::Latest() const {
  const MutexLock lock(mutex_);
  std::vector<const ArchetypeVersion*> versions;
  versions.reserve(latest_.size());
  for (const auto& entry : latest_) versions.push_back(entry.second);
  return versions;
}

const ArchetypeVersion* Catalog::Latest(std::string_view name) const {
  const MutexLock lock(mutex_);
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
  const MutexLock lock(mutex_);
  return latest_.size() == 1 ? latest_.begin()->second : nullptr;
}

absl::StatusOr<const ArchetypeVersion*> Catalog::ForNewBrain(std::string_view name) const {
  MutexLock lock(mutex_);
  const auto chosen = ChooseArchetype(served_, name);
  lock.Unlock();
  if (chosen.ok()) return Latest((*chosen)->name());
  if (Latest(name) == nullptr) return chosen.status();
  return absl::InvalidArgumentError(absl::StrCat(
      "archetype ", Quoted(name), " is no longer among the server's files and gets no new NPCs"));
}

absl::StatusOr<VersionedBrain> Catalog::DecodeAsStored(const BrainRecord& record) const {
  const ArchetypeVersion* stored = Find(record.archetype_version);
  if (stored == nullptr) {
    return absl::DataLossError(
        absl::StrCat("its archetype version ", record.archetype_version, " is missing"));
  }
  return DecodeBrainRecord(record, *stored);
}

absl::StatusOr<VersionedBrain> Catalog::Decode(const BrainRecord& record) const {
  absl::StatusOr<VersionedBrain> brain = DecodeAsStored(record);
  if (brain.ok()) Upgrade(brain->version->latest(), *brain);
  return brain;
}

absl::StatusOr<std::optional<VersionedBrain>> Catalog::ReadBrain(Store& store, std::string_view id,
                                                                 Chain* chain) const {
  const auto found = ReadBrainRecord(store, id, chain);
  if (found.ok() && !*found) return std::nullopt;
  absl::StatusOr<VersionedBrain> brain = found.ok() ? Decode(**found) : found.status();
  if (!brain.ok()) return UnreadableBrain(id, brain.status());
  return *std::move(brain);
}

}  // namespace mhics
