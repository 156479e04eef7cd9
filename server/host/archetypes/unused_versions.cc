#include "mhics/server/host/archetypes/unused_versions.h"

#include <algorithm>
#include <map>
#include <set>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/archetypes/catalog.h"
#include "mhics/server/host/archetypes/translation.h"
#include "mhics/storage/walk.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {
namespace {

using VersionIds = std::set<uint64_t>;

template <typename Message, typename Visit>
absl::Status ForEachRecord(Store& store, Table table, Visit visit) {
  Message message;
  const auto take = [&](const Row& row) {
    RETURN_IF_ERROR(ParseRecord(row.key, row.value, message));
    visit(message);
    return absl::OkStatus();
  };
  bool whole = true;
  RETURN_IF_ERROR(WalkTable(store, table, take, [&](const Gap&) { whole = false; }));
  return whole ? absl::OkStatus() : absl::DataLossError("a damaged file hides some rows");
}

absl::StatusOr<VersionIds> VersionsInUse(Store& store) {
  VersionIds used;
  RETURN_IF_ERROR(ForEachRecord<v1::StoredSummary>(store, Table::kSummaries, [&](const auto& line) {
    used.insert(line.archetype_version());
    used.insert(line.other_versions().begin(), line.other_versions().end());
  }));
  RETURN_IF_ERROR(ForEachRecord<v1::StoredSnapshot>(store, Table::kSnapshots, [&](const auto& one) {
    used.insert(one.archetype_versions().begin(), one.archetype_versions().end());
    used.insert({one.info().patched_version(), one.spawn_model().model().archetype_version()});
    for (const auto& spawn : one.family_spawn_models()) {
      used.insert(spawn.model().archetype_version());
    }
  }));
  ASSIGN_OR_RETURN(const SpawnRecords spawns, ReadSpawns(store));
  for (const SpawnRecords::Model& model : spawns.models) used.insert(model.brain.archetype_version);
  for (const v1::StoredRollout& rollout : spawns.rollouts) {
    used.insert(rollout.candidate().archetype_version());
  }
  return used;
}

// Whether brains and games of `before` reach `after` without `middle` as they do through it.
bool CanSkip(const ArchetypeRecord& before, const ArchetypeRecord& middle,
             const ArchetypeRecord& after) {
  if (!HaveSameNames(middle.archetype->spec(), after.archetype->spec())) return false;
  Migration through(before.archetype, middle.archetype);
  through.Extend(Migration(middle.archetype, after.archetype));
  const Migration direct(before.archetype, after.archetype);
  return direct.names() == through.names() && direct.keeps_learning() == through.keeps_learning();
}

// Brains skip the patches between two equal versions, and go back from the one before the second.
// A file's last version tells whether that file is stale.
VersionIds VersionsThatGuideOthers(std::span<ArchetypeRecord* const> line) {
  VersionIds guides;
  for (size_t i = 1; i < line.size(); ++i) {
    for (size_t equal = 0; equal < i; ++equal) {
      if (line[equal]->archetype->spec() != line[i]->archetype->spec()) continue;
      guides.insert({line[equal]->version, line[i - 1]->version, line[i]->version});
    }
  }
  const auto last_file =
      std::find_if(line.rbegin(), line.rend(), [](const auto* record) { return !record->applied; });
  if (last_file != line.rend()) guides.insert((*last_file)->version);
  return guides;
}

}  // namespace

void FreeUnusedVersions(Store& store, std::span<const std::shared_ptr<const Archetype>> files,
                        std::vector<ArchetypeRecord>& records, std::vector<Change>& changes) {
  std::map<std::string, std::vector<ArchetypeRecord*>> lines;
  for (ArchetypeRecord& record : records) {
    if (record.archetype != nullptr) lines[record.archetype->name()].push_back(&record);
  }
  std::erase_if(lines, [](const auto& line) { return line.second.size() <= kRecentVersions + 1; });
  if (lines.empty()) return;
  const absl::StatusOr<VersionIds> used = VersionsInUse(store);
  if (!used.ok()) return;
  for (const auto& [name, line] : lines) {
    const VersionIds guides = VersionsThatGuideOthers(line);
    const ArchetypeRecord* before = line.front();
    for (size_t i = 1; i + kRecentVersions < line.size(); ++i) {
      ArchetypeRecord& record = *line[i];
      // Of the versions in which a child only followed its base, the last stands for its file.
      const auto says_it = [&](const std::shared_ptr<const Archetype>& file) {
        return file->spec() == record.archetype->spec() ||
               (HaveSameOwnKeys(*file, *record.archetype) &&
                !HaveSameOwnKeys(*file, *line[i + 1]->archetype));
      };
      if (!record.tracked || used->contains(record.version) || guides.contains(record.version) ||
          std::ranges::any_of(files, says_it) || !CanSkip(*before, record, *line[i + 1])) {
        before = &record;
        continue;
      }
      record.archetype = nullptr;
      AppendArchetype(record, changes);
    }
  }
}

}  // namespace mhics
