// The methods of Upload that bring the cluster's archetypes in line with the source's.

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/upload.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

// Whether the cluster lacks the archetype, or has it as it was before `version`. Its nodes may have
// started on files that patches have overtaken.
bool IsAhead(const ArchetypeVersion& version, const Catalog& target) {
  const ArchetypeVersion* theirs = target.Latest(version.archetype->name());
  if (theirs == nullptr) return true;
  const ArchetypeVersion* same = &version.latest();
  while (same != nullptr && same->archetype->spec() != theirs->archetype->spec())
    same = same->previous;
  return same != nullptr && same->id < version.id;
}

absl::Status CheckLosses(const UploadOptions& options, const Archetype& archetype,
                         const char* whose, const std::vector<std::string>& losses) {
  if (losses.empty() || options.discard_learning) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "its archetype ", Quoted(archetype.name()), " differs from the cluster's, and ", whose,
      " brains would discard learning: ", absl::StrJoin(losses, "; "),
      ". Apply its archetype to the cluster, or accept the loss with --discard-learning"));
}

}  // namespace

absl::Status Upload::CopyArchetypes() {
  ASSIGN_OR_RETURN(const PostgresStore::Identity identity, cluster_.Identify());
  cluster_.AdvanceRevision(identity.revision);
  RETURN_IF_ERROR(EnsureStoreFormat(cluster_));
  ASSIGN_OR_RETURN(const auto opened, Catalog::Open(cluster_, {}));
  Catalog& target = *opened;

  uint64_t last = target.size();
  std::vector<Change> changes;
  for (const ArchetypeVersion* version : catalog_->All()) {
    if (!IsAhead(*version, target)) continue;
    AppendArchetype({++last, version->archetype, version->applied}, changes);
    if (version->migration && target.Latest(version->archetype->name()) != nullptr) {
      RETURN_IF_ERROR(CheckLosses(options_, *version->archetype, "the cluster's",
                                  version->migration->losses()));
    }
  }
  RETURN_IF_ERROR(cluster_.Commit(changes));
  RETURN_IF_ERROR(target.Refresh(cluster_));
  RETURN_IF_ERROR(PlanPaths(target));
  return CopySpawnSettings(target);
}

absl::Status Upload::PlanPaths(const Catalog& target) {
  for (const ArchetypeVersion* ours : catalog_->All()) {
    const ArchetypeVersion* theirs = target.Find(ours->id);
    same_versions_ &= theirs != nullptr && theirs->archetype->spec() == ours->archetype->spec();
  }
  for (const ArchetypeVersion* version : catalog_->Latest()) {
    ASSIGN_OR_RETURN(ImportPath path, ImportPath::Plan(target, {&version->archetype, 1}));
    RETURN_IF_ERROR(CheckLosses(options_, *version->archetype, "the uploaded", path.losses()));
    paths_.insert_or_assign(version->archetype->name(), std::move(path));
  }
  return absl::OkStatus();
}

// What an operator has set in the cluster stays.
absl::Status Upload::CopySpawnSettings(const Catalog& target) {
  ASSIGN_OR_RETURN(SpawnRecords records, ReadSpawns(*source_));
  std::vector<Change> changes;
  if (records.default_mode) AppendSpawnDefaults(records.default_mode, changes);
  for (const SpawnRecords::Model& record : records.models) {
    ASSIGN_OR_RETURN(const VersionedBrain model, Convert(record.brain, target));
    AppendSpawnModel(model, record.promoted_from, changes);
  }
  for (v1::StoredRollout& rollout : records.rollouts) {
    if (rollout.has_candidate()) {
      ASSIGN_OR_RETURN(const VersionedBrain candidate,
                       Convert(ToRecord(*rollout.mutable_candidate()), target));
      ToStored(candidate, *rollout.mutable_candidate());
    }
    AppendRollout(rollout, changes);
  }
  absl::Status status;
  std::erase_if(changes, [&](const Change& change) {
    const auto theirs = cluster_.Get(change.table, change.key);
    status.Update(theirs.status());
    return theirs.ok() && theirs->has_value();
  });
  return status.ok() ? cluster_.Commit(changes) : status;
}

absl::StatusOr<VersionedBrain> Upload::Convert(const BrainRecord& record,
                                               const Catalog& target) const {
  ASSIGN_OR_RETURN(const VersionedBrain latest, catalog_->Decode(record));
  ASSIGN_OR_RETURN(
      EncodedBrain moved,
      paths_.at(latest.version->archetype->name()).Convert("", EncodeBrain(latest.brain)));
  return target.Decode({moved.archetype_version, std::move(moved.state)});
}

}  // namespace mhics
