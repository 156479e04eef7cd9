#include "mhics/server/snapshots/store_check.h"

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/host.h"
#include "mhics/server/snapshots/selection.h"
#include "mhics/server/snapshots/snapshot_store.h"
#include "mhics/storage/envelope.h"
#include "mhics/storage/walk.h"

namespace mhics {
namespace {

std::function<void(const Gap&)> ReportGaps(const char* table, const FaultReport& report) {
  return [table, &report](const Gap& gap) {
    report(absl::StrCat("a damaged file hides some of the ", table, ", up to ", Quoted(gap.last),
                        ": ", gap.cause.message()));
  };
}

// Each of the two tables has every id, so damage to one hides none.
absl::StatusOr<std::set<std::string>> StoredIds(Store& store, const FaultReport& report) {
  std::set<std::string> ids;
  const auto take = [&ids](Row row) {
    ids.insert(std::move(row.key));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WalkTable(store, Table::kSummaries, take, ReportGaps("summaries", report)));
  RETURN_IF_ERROR(WalkTable(store, Table::kBrains, take, ReportGaps("brains", report)));
  return ids;
}

absl::Status VerifyBrain(Store& store, const Catalog& catalog, const std::string& id) {
  ASSIGN_OR_RETURN(const std::optional<VersionedBrain> stored, catalog.ReadBrain(store, id));
  if (!stored) return UnreadableBrain(id, absl::DataLossError("only its summary is left"));
  const auto lines = ReadSummaries(store, id, id, 1);
  if (lines.ok() && !lines->empty() && lines->front().id == id && lines->front().fault.ok() &&
      lines->front().last_time == stored->brain.last_time()) {
    return absl::OkStatus();
  }
  return absl::DataLossError(absl::StrCat("the summary of brain ", Quoted(id),
                                          " is damaged; the brain's next save mends it"));
}

absl::Status VerifySnapshot(SnapshotStore& snapshot_store, const Catalog& catalog,
                            const std::string& name) {
  ASSIGN_OR_RETURN(auto selection, StoredSelection::Open(snapshot_store, catalog, name, {}));
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<v1::SnapshotEntry> entry, selection.Next());
    if (!entry) return absl::OkStatus();
    if (!entry->has_state()) continue;
    if (const absl::Status status = selection.lineage().Check(*entry); !status.ok()) {
      return {status.code(), absl::StrCat("in snapshot ", Quoted(name), ", ", status.message())};
    }
  }
}

// Gathers rows into commits of a few MiB. The first failure sticks.
class RowCopier {
 public:
  explicit RowCopier(Store& to) : to_(to) {}

  absl::Status Add(Table table, Row row) {
    constexpr size_t kCopyBytes = size_t{4} << 20;
    bytes_ += row.key.size() + row.value.size();
    if (table == Table::kSnapshotEntries) {
      entries_.push_back(std::move(row));
    } else {
      changes_.push_back({table, std::move(row.key), std::move(row.value)});
    }
    return bytes_ >= kCopyBytes ? Flush() : absl::OkStatus();
  }

  absl::Status Flush() {
    bytes_ = 0;
    status_.Update(to_.Append(Table::kSnapshotEntries, std::exchange(entries_, {})));
    status_.Update(to_.Commit(std::exchange(changes_, {})));
    return status_;
  }

 private:
  Store& to_;
  std::vector<Change> changes_;
  std::vector<Row> entries_;
  size_t bytes_ = 0;
  absl::Status status_;
};

// Makes a first record that can be read a whole one; or a damaged one, if its deltas are.
absl::Status JoinDeltas(Store& from, Row& first) {
  if (!ParseBrainRecord(first.key, first.value).ok()) return absl::OkStatus();
  const auto record = ReadBrainRecord(from, first.key);
  if (!record.ok() && !absl::IsDataLoss(record.status())) return record.status();
  const std::optional<BrainRecord> whole = record.value_or(std::nullopt);
  first.value = whole ? SealBrainRecord(first.key, *whole) : "";
  return absl::OkStatus();
}

absl::Status CopyBrains(Store& from, RowCopier& copier, const FaultReport& report) {
  ASSIGN_OR_RETURN(const auto ids, StoredIds(from, report));
  for (const std::string& id : ids) {
    for (const Table table : {Table::kBrains, Table::kSummaries}) {
      const auto found = from.Get(table, id);
      if (!found.ok() && !absl::IsDataLoss(found.status())) return found.status();
      // An empty record reads as a damaged one.
      Row row = {id, found.value_or("").value_or("")};
      if (table == Table::kBrains) RETURN_IF_ERROR(JoinDeltas(from, row));
      RETURN_IF_ERROR(copier.Add(table, std::move(row)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<StoreCounts> VerifyStore(Store& store, const FaultReport& report) {
  ASSIGN_OR_RETURN(const auto host, Host::Open(store, {}, {}));
  const Catalog& catalog = host->catalog();
  ASSIGN_OR_RETURN(const auto snapshot_store,
                   SnapshotStore::Open(store, [](const std::string&) {}));
  ASSIGN_OR_RETURN(const auto ids, StoredIds(store, report));

  StoreCounts counts{.archetype_versions = catalog.All().size()};
  const auto count = [&report](const absl::Status& status, size_t& sound) {
    if (!status.ok()) return report(std::string(status.message()));
    ++sound;
  };

  for (const std::string& id : ids) count(VerifyBrain(store, catalog, id), counts.brains);
  v1::ListSnapshotsRequest request;
  do {
    const v1::ListSnapshotsResponse page = snapshot_store->List(request);
    for (const v1::SnapshotInfo& info : page.snapshots()) {
      count(VerifySnapshot(*snapshot_store, catalog, info.name()), counts.snapshots);
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return counts;
}

absl::Status SalvageStore(Store& from, Store& to, const FaultReport& report) {
  absl::Status format = EnsureStoreFormat(from);
  if (absl::IsFailedPrecondition(format)) return format;
  // Brains refer to their archetype version by position, and mean nothing without it.
  const auto archetypes = ReadArchetypes(from);
  if (!archetypes.ok() || archetypes->empty()) {
    return absl::DataLossError(
        absl::StrCat(archetypes.ok() ? "the store has no archetype" : archetypes.status().message(),
                     "; only 'mhics backup restore' can help"));
  }

  RowCopier copier(to);
  const auto copy = [&](Table table, const char* name) {
    const auto take = [&](Row row) { return copier.Add(table, std::move(row)); };
    return WalkTable(from, table, take, ReportGaps(name, report));
  };
  RETURN_IF_ERROR(copy(Table::kArchetypes, "archetypes"));
  RETURN_IF_ERROR(copier.Flush());  // With these but no format, the copy counts as damaged.
  RETURN_IF_ERROR(copy(Table::kSnapshots, "snapshots"));
  RETURN_IF_ERROR(copy(Table::kSnapshotEntries, "snapshots' brains"));
  RETURN_IF_ERROR(CopyBrains(from, copier, report));
  const auto take_setting = [&](Row row) {
    if (row.key == kStoreFormatKey) return absl::OkStatus();
    if (!IsSpawnKey(row.key) || Unseal(row.key, row.value).ok()) {
      return copier.Add(Table::kMeta, std::move(row));
    }
    report(absl::StrCat("the record ", Quoted(row.key),
                        " is damaged and was left out; steer or promote for new brains again"));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WalkTable(from, Table::kMeta, take_setting, ReportGaps("settings", report)));
  RETURN_IF_ERROR(copier.Add(Table::kMeta, {kStoreFormatKey, absl::StrCat(kStoreFormat)}));
  return copier.Flush();
}

}  // namespace mhics
