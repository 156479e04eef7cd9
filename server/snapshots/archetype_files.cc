#include "mhics/server/snapshots/archetype_files.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/patching.h"

namespace mhics {
namespace {

// Of Table::kMeta, followed by an archetype's name. It holds the version that the file equalled.
constexpr const char* kLastFileKey = "file/";

// Whether a file that equals an earlier version has been left behind, rather than taken back.
absl::StatusOr<bool> IsStale(const Patch& patch, const Host& host, Store& local) {
  if (patch.previous->applied) return true;
  if (host.cluster() == nullptr) return false;
  // A node that restarts during a rollout must not undo it. One whose file was the latest, and has
  // changed since, is being rolled back. A new node counts only if no other is running.
  ASSIGN_OR_RETURN(const auto last,
                   local.Get(Table::kMeta, kLastFileKey + patch.archetype->name()));
  uint64_t id = 0;
  if (!absl::SimpleAtoi(last.value_or(""), &id)) return !host.cluster()->Leads();
  const ArchetypeVersion* version = host.catalog().Find(id);
  return version == nullptr || version->archetype != patch.previous->archetype;
}

absl::Status PublishChanged(Host& host, Snapshots& snapshots, Store& local,
                            Catalog::Archetypes files, bool discard_learning) {
  std::vector<Patch> patches;
  for (const std::shared_ptr<const Archetype>& file : files) {
    Patch patch = host.catalog().Plan(file);
    if (!patch.changes()) continue;
    bool stale = false;
    if (patch.equal != nullptr) {
      ASSIGN_OR_RETURN(stale, IsStale(patch, host, local));
      // A file that the server has run before never stops it from starting.
      stale = stale || !CheckConsent({&patch, 1}, discard_learning).ok();
    }
    if (!stale) {
      patches.push_back(std::move(patch));
      continue;
    }
    host.Warn(absl::StrCat("the file of archetype ", Quoted(file->name()),
                           " is stale: it is version ", patch.equal->id, ", and version ",
                           patch.previous->id,
                           " was published since and stays. Update the file, or go back with "
                           "'mhics archetype apply'"));
  }
  RETURN_IF_ERROR(CheckConsent(patches, discard_learning));
  for (const Patch& patch : patches) {
    RETURN_IF_ERROR(ApplyPatch(host, snapshots, patch, {.applied = false}, nullptr).status());
    if (!patch.previous->applied) continue;
    host.Warn(absl::StrCat("the changed file of archetype ", Quoted(patch.archetype->name()),
                           " replaces the applied version ", patch.previous->id,
                           "; to see what that had, run 'mhics archetype show' with --version ",
                           patch.previous->id));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PublishFiles(Host& host, Snapshots& snapshots, Store& local, Catalog::Archetypes files,
                          bool discard_learning) {
  RETURN_IF_ERROR(PublishChanged(host, snapshots, local, files, discard_learning));
  for (const ArchetypeVersion* version : host.catalog().Latest()) {
    const std::string& name = version->archetype->name();
    if (host.catalog().ForNewBrain(name).ok()) continue;
    host.Warn(absl::StrCat("archetype ", Quoted(name),
                           " has no file any more: its brains go on with version ", version->id,
                           ", but no new NPC can have it"));
  }
  if (host.cluster() == nullptr) return absl::OkStatus();
  std::vector<Change> changes;
  for (const std::shared_ptr<const Archetype>& file : files) {
    const ArchetypeVersion& version = *host.catalog().Plan(file).equal;
    changes.push_back({Table::kMeta, kLastFileKey + file->name(), absl::StrCat(version.id)});
  }
  return local.Commit(changes);
}

}  // namespace mhics
