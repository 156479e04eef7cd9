#include "mhics/server/snapshots/archetype_files.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/family_plan.h"
#include "mhics/server/snapshots/patching.h"

namespace mhics {
namespace {

// Of Table::kMeta, followed by an archetype's name. It holds the version that the file equalled.
constexpr const char* kLastFileKey = "file/";

// Whether `version` is what `file` says. If the server has the base, the file says only its own
// keys.
bool IsVersionOf(const Archetype& file, const Archetype& version, const Catalog& catalog) {
  const std::string& base = file.spec().extends;
  return !base.empty() && catalog.ForNewBrain(base).ok() ? HaveSameOwnKeys(file, version)
                                                         : file.spec() == version.spec();
}

// The last such version; null if there is none.
const ArchetypeVersion* VersionOf(const Archetype& file, const Catalog& catalog) {
  const ArchetypeVersion* version = catalog.Latest(file.name());
  while (version != nullptr && !IsVersionOf(file, *version->archetype, catalog))
    version = version->previous;
  return version;
}

// Whether a file that equals an earlier version has been left behind, rather than taken back.
absl::StatusOr<bool> IsStale(const ArchetypeVersion& latest, const Host& host, Store& local) {
  if (latest.applied) return true;
  if (host.cluster() == nullptr) return false;
  // A node that restarts during a rollout must not undo it. One whose file was the latest, and has
  // changed since, is being rolled back. A new node counts only if no other is running.
  ASSIGN_OR_RETURN(const auto last,
                   local.Get(Table::kMeta, kLastFileKey + latest.archetype->name()));
  uint64_t id = 0;
  if (!absl::SimpleAtoi(last.value_or(""), &id)) return !host.cluster()->Leads();
  const ArchetypeVersion* version = host.catalog().Find(id);
  return version == nullptr || !IsVersionOf(*version->archetype, *latest.archetype, host.catalog());
}

// The files that are new or changed, and not stale.
absl::StatusOr<std::vector<std::shared_ptr<const Archetype>>> ChangedFiles(
    const Host& host, Store& local, Catalog::Archetypes files, bool discard_learning) {
  std::vector<std::shared_ptr<const Archetype>> changed;
  for (const std::shared_ptr<const Archetype>& file : files) {
    const ArchetypeVersion* latest = host.catalog().Latest(file->name());
    const ArchetypeVersion* equal = VersionOf(*file, host.catalog());
    bool stale = false;
    if (equal != nullptr) {
      if (equal == latest) continue;
      ASSIGN_OR_RETURN(stale, IsStale(*latest, host, local));
      // A file that the server has run before never stops it from starting.
      const Patch back = host.catalog().Plan(equal->archetype);
      stale = stale || !CheckConsent({&back, 1}, discard_learning).ok();
    }
    if (!stale) {
      changed.push_back(file);
      continue;
    }
    host.Warn(absl::StrCat("the file of archetype ", Quoted(file->name()),
                           " is stale: it is version ", equal->id, ", and version ", latest->id,
                           " was published since and stays. Update the file, or go back with "
                           "'mhics archetype apply'"));
  }
  return changed;
}

absl::Status PublishChanged(Host& host, Snapshots& snapshots, Store& local,
                            Catalog::Archetypes files, bool discard_learning) {
  ASSIGN_OR_RETURN(const auto changed, ChangedFiles(host, local, files, discard_learning));
  ASSIGN_OR_RETURN(
      const FamilyPlan plan,
      PlanFamilies(host.catalog(), changed,
                   {.applied = false, .discard_learning = discard_learning, .mend = true}));
  for (const std::vector<Patch>& family : plan.families) {
    RETURN_IF_ERROR(ApplyPatches(host, snapshots, family, /*snapshot=*/true, nullptr).status());
    for (const Patch& patch : family) {
      if (patch.applied || patch.previous == nullptr || !patch.previous->applied) continue;
      host.Warn(absl::StrCat("the changed file of archetype ", Quoted(patch.archetype->name()),
                             " replaces the applied version ", patch.previous->id,
                             "; to see what that had, run 'mhics archetype show' with --version ",
                             patch.previous->id));
    }
  }
  for (const std::string& line : plan.left_behind) host.Warn(line);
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
    const ArchetypeVersion* version = VersionOf(*file, host.catalog());
    if (version == nullptr) continue;
    changes.push_back({Table::kMeta, kLastFileKey + file->name(), absl::StrCat(version->id)});
  }
  return local.Commit(changes);
}

}  // namespace mhics
