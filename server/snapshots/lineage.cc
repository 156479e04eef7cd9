#include "mhics/server/snapshots/lineage.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

absl::Status About(const std::string& id, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("the snapshot's brain ", Quoted(id), ": ", status.message())};
}

}  // namespace

absl::StatusOr<Lineage> Lineage::Of(const v1::StoredSnapshot& record, const Catalog& catalog) {
  Lineage lineage(catalog);
  lineage.imported_ = record.info().kind() == v1::SnapshotInfo::KIND_IMPORTED;
  for (const v1::StoredArchetype& stored : record.archetypes()) {
    ASSIGN_OR_RETURN(auto archetype, ArchetypeFromProto(stored.archetype()));
    lineage.versions_[stored.version()] = std::move(archetype);
  }
  if (lineage.imported_) return lineage;
  for (const uint64_t used : record.archetype_versions()) lineage.Include(used);
  return lineage;
}

Lineage::Lineage(const Catalog& catalog, uint64_t version) : catalog_(&catalog) {
  Include(version);
}

void Lineage::Include(uint64_t version) {
  const ArchetypeVersion* first = catalog_->Find(version);
  if (first == nullptr) return;
  for (const ArchetypeVersion* at = catalog_->Latest(first->archetype->name());
       at != first->previous; at = at->previous) {
    versions_[at->id] = at->archetype;
  }
}

void Lineage::WriteVersions(google::protobuf::RepeatedPtrField<v1::StoredArchetype>& to) const {
  for (const auto& [id, archetype] : versions_) {
    v1::StoredArchetype& stored = *to.Add();
    stored.set_version(id);
    *stored.mutable_archetype() = ArchetypeToProto(*archetype);
  }
}

bool Lineage::Picks(const std::string& archetype, const v1::SnapshotEntry& entry) const {
  if (archetype.empty()) return true;
  const auto found = versions_.find(entry.archetype_version());
  return entry.has_state() && found != versions_.end() && found->second->name() == archetype;
}

absl::Status Lineage::CheckVersion(uint64_t version) const {
  if (versions_.contains(version)) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("archetype version ", version, " is missing"));
}

absl::Status Lineage::Check(const v1::SnapshotEntry& entry) const {
  absl::Status status = CheckVersion(entry.archetype_version());
  if (status.ok())
    status = DecodeBrain(entry.state(), versions_.at(entry.archetype_version())).status();
  return About(entry.id(), status);
}

Lineage::History Lineage::HistoryOf(uint64_t version, uint64_t first) const {
  History history;
  for (auto at = versions_.lower_bound(first); at != versions_.end(); ++at) {
    if (at->second->name() == versions_.at(version)->name()) history.push_back(at->second);
  }
  return history;
}

bool Lineage::IsUnknownArchetype(uint64_t version) const {
  return catalog_->Latest(versions_.at(version)->name()) == nullptr;
}

absl::StatusOr<const ImportPath*> Lineage::PathFrom(uint64_t version) {
  auto found = paths_.find(version);
  if (found == paths_.end()) {
    ASSIGN_OR_RETURN(ImportPath path, ImportPath::Plan(*catalog_, HistoryOf(version, version)));
    found = paths_.emplace(version, std::move(path)).first;
  }
  return &found->second;
}

absl::StatusOr<Brain> Lineage::Decode(const v1::SnapshotEntry& entry) {
  const uint64_t version = entry.archetype_version();
  if (absl::Status status = CheckVersion(version); !status.ok()) return About(entry.id(), status);
  if (!IsUnknownArchetype(version)) {
    ASSIGN_OR_RETURN(EncodedBrain local, Localize(entry));
    auto latest = catalog_->Decode({local.archetype_version, std::move(local.state)});
    if (!latest.ok()) return About(entry.id(), latest.status());
    return std::move(latest->brain);
  }
  const History history = HistoryOf(version, version);
  absl::StatusOr<Brain> brain = DecodeBrain(entry.state(), history.front());
  if (!brain.ok()) return About(entry.id(), brain.status());
  for (size_t i = 1; i < history.size(); ++i) {
    *brain = steps_.try_emplace(history[i].get(), history[i - 1], history[i])
                 .first->second.Apply(*brain);
  }
  return brain;
}

absl::StatusOr<std::vector<std::string>> Lineage::Losses(uint64_t version) {
  RETURN_IF_ERROR(CheckVersion(version));
  if (!imported_ || IsUnknownArchetype(version)) return std::vector<std::string>();
  ASSIGN_OR_RETURN(const ImportPath* path, PathFrom(version));
  std::vector<std::string> losses = path->losses();
  for (std::string& loss : losses) {
    loss = absl::StrCat("in ", Quoted(versions_.at(version)->name()), ", ", loss);
  }
  return losses;
}

absl::Status Lineage::Register(uint64_t version, Host& host) const {
  RETURN_IF_ERROR(CheckVersion(version));
  return IsUnknownArchetype(version) ? host.catalog().Register(host.store(), HistoryOf(version, 0))
                                     : absl::OkStatus();
}

absl::StatusOr<EncodedBrain> Lineage::Localize(v1::SnapshotEntry entry) {
  const uint64_t version = entry.archetype_version();
  if (!imported_) return EncodedBrain{entry.id(), version, std::move(*entry.mutable_state())};
  ASSIGN_OR_RETURN(const ImportPath* path, PathFrom(version));
  return path->Convert(entry.id(), entry.state());
}

}  // namespace mhics
