#include "mhics/server/cluster/working_store.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

constexpr const char* kNodeKey = "node";
constexpr size_t kReplayRows = 512;
constexpr size_t kCheckpointBytes = size_t{12} << 20;

}  // namespace

absl::StatusOr<v1::StoredNode> WorkingStore::LastRun(Store& local) {
  ASSIGN_OR_RETURN(const auto mark, local.Get(Table::kMeta, kNodeKey));
  v1::StoredNode last;
  if (!mark || ParseRecord(kNodeKey, *mark, last).ok()) return last;
  return absl::DataLossError(
      "the folder 'node' in --data does not say which cluster it belongs to; delete that folder");
}

absl::Status WorkingStore::Recover(sql::Pool& pool, Claims& claims, uint64_t incarnation) {
  RETURN_IF_ERROR(EnsureStoreFormat(local_));
  ASSIGN_OR_RETURN(v1::StoredNode run, LastRun(local_));
  RETURN_IF_ERROR(Replay(claims));
  RETURN_IF_ERROR(RetireNode(pool, run.incarnation()));
  RETURN_IF_ERROR(Clear());
  run.set_cluster(pool.target().cluster);
  run.set_incarnation(incarnation);
  std::vector<Change> changes;
  AppendRecord(Table::kMeta, kNodeKey, run, changes);
  return local_.Commit(changes);
}

absl::Status WorkingStore::Replay(Claims& claims) {
  for (std::string from;;) {
    const auto rows = local_.Scan(Table::kBrains, "", from, kReplayRows);
    if (!rows.ok() || rows->empty()) return rows.status();
    from = rows->back().key + '\0';
    std::vector<v1::StoredCheckpoint> stored(rows->size());
    std::vector<BrainCopy> copies;
    for (size_t i = 0; i < rows->size(); ++i) {
      const Row& row = (*rows)[i];
      if (ParseRecord(row.key, row.value, stored[i]).ok()) {
        copies.push_back(
            {row.key, stored[i].epoch(), stored[i].seq(), stored[i].state(), stored[i].summary()});
      } else {
        warn_(absl::StrCat("this node's copy of ", Quoted(row.key),
                           " is damaged; the database's stays"));
      }
    }
    ASSIGN_OR_RETURN(const std::vector<bool> written, claims.Save(copies));
    stats_.recovered += std::count(written.begin(), written.end(), true);
  }
}

void WorkingStore::Advance(const ResidentTable& table, Clock::duration round) {
  const double share = std::chrono::duration<double>(Clock::now() - round_began_) / round;
  const auto due = static_cast<size_t>(std::min(share, 1.0) * static_cast<double>(round_.size()));
  const absl::Status status = Copy(std::span(round_).subspan(turns_, due - turns_));
  turns_ = due;
  if (share >= 1) {
    round_ = table.All();
    turns_ = 0;
    round_began_ = Clock::now();
  }
  if (status.ok() || std::exchange(failing_, true)) return;
  warn_(
      absl::StrCat("cannot write to the working store, so a crash would lose up to "
                   "--cluster-save-interval: ",
                   status.message()));
}

absl::Status WorkingStore::Copy(std::span<const std::shared_ptr<Resident>> residents) {
  do {
    std::vector<Change> copies;
    std::vector<CopyMark> marks;
    for (size_t bytes = 0; !residents.empty() && bytes < kCheckpointBytes;
         residents = residents.subspan(1)) {
      Resident& resident = *residents.front();
      MutexLock lock(resident.mutex());
      if (resident.epoch() == 0 || !resident.brain() || !resident.unsaved() ||
          resident.ownership().checkpointed == resident.changes()) {
        continue;
      }
      const VersionedBrain brain = resident.CopyBrain();
      const CopyMark& mark =
          marks.emplace_back(CopyMark{&resident, resident.changes(), resident.epoch()});
      lock.Unlock();
      std::vector<Change> records;
      bytes += AppendBrain(resident.id(), brain, records);
      v1::StoredCheckpoint stored;
      stored.set_epoch(mark.epoch);
      stored.set_seq(mark.changes);
      stored.set_state(*std::move(records[0].value));
      stored.set_summary(*std::move(records[1].value));
      AppendRecord(Table::kBrains, resident.id(), stored, copies);
    }
    RETURN_IF_ERROR(Commit(std::move(copies)));
    stats_.checkpoints += marks.size();
    for (const CopyMark& mark : marks) {
      const MutexLock lock(mark.resident->mutex());
      mark.resident->ownership().checkpointed = mark.changes;
    }
  } while (!residents.empty());
  return absl::OkStatus();
}

// Removals are taken after the copies were made and go before them, so none hits a brain that has
// come back. A copy that outlives its claim does no harm.
absl::Status WorkingStore::Commit(std::vector<Change> copies) {
  MutexLock lock(mutex_);
  std::vector<std::string> forgotten = std::exchange(forgotten_, {});
  lock.Unlock();
  std::vector<Change> changes;
  for (std::string& id : forgotten) {
    if (copied_.erase(id) != 0) changes.push_back({Table::kBrains, std::move(id)});
  }
  for (Change& copy : copies) {
    copied_.insert(copy.key);
    changes.push_back(std::move(copy));
  }
  if (changes.empty()) return absl::OkStatus();
  absl::Status status = local_.Commit(changes);
  if (!status.ok()) ++stats_.checkpoint_failures;
  if (status.ok() && std::exchange(failing_, false)) warn_("the working store takes writes again");
  return status;
}

void WorkingStore::Forget(std::string id) {
  const MutexLock lock(mutex_);
  forgotten_.push_back(std::move(id));
}

absl::Status WorkingStore::Clear() { return local_.Erase(Table::kBrains, ""); }

}  // namespace mhics
