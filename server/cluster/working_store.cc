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
constexpr size_t kCheckpointBytes = size_t{4} << 20;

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

absl::Status WorkingStore::ReadCopy(const Row& first, v1::StoredCheckpoint& copy) {
  ASSIGN_OR_RETURN(const auto mark, local_.Get(Table::kSummaries, first.key));
  // In format 1, the one row has it all.
  RETURN_IF_ERROR(ParseRecord(first.key, mark.value_or(first.value), copy));
  if (!mark) return copy.summary().empty() ? absl::DataLossError("") : absl::OkStatus();
  ASSIGN_OR_RETURN(const auto record, ReadBrainRecord(local_, first.key));
  copy.set_state(SealBrainRecord(first.key, record.value_or(BrainRecord())));
  return absl::OkStatus();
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
      absl::Status read = ReadCopy(row, stored[i]);
      if (!read.ok() && !absl::IsDataLoss(read)) return read;
      if (read.ok()) {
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
  // A brain that has come back left before it was listed, so no later removal is meant for it. A
  // copy that outlives its claim does no harm.
  std::vector<Change> changes = TakeRemovals();
  do {
    std::vector<CopyMark> marks;
    for (size_t bytes = 0; !residents.empty() && bytes < kCheckpointBytes;
         residents = residents.subspan(1)) {
      bytes += AppendCopy(*residents.front(), marks, changes);
    }
    const absl::Status status = Commit(std::exchange(changes, {}));
    for (const CopyMark& mark : marks) {
      LastSave& last = copied_[mark.resident->id()];
      last.chain.Settle(status.ok());
      last.resting &= status.ok();
      const MutexLock lock(mark.resident->mutex());
      if (status.ok()) mark.resident->ownership().checkpointed = mark.changes;
    }
    RETURN_IF_ERROR(status);
    stats_.checkpoints += marks.size();
  } while (!residents.empty());
  return absl::OkStatus();
}

size_t WorkingStore::AppendCopy(Resident& resident, std::vector<CopyMark>& marks,
                                std::vector<Change>& changes) {
  MutexLock lock(resident.mutex());
  if (resident.epoch() == 0 || !resident.brain() || !resident.unsaved()) return 0;
  const std::string& id = resident.id();
  const uint64_t checkpointed = resident.ownership().checkpointed;
  const bool rests = resident.RestsSince(checkpointed);
  LastSave& last = copied_[id];
  if (checkpointed == resident.changes() || (rests && last.resting)) return 0;
  last.resting = rests;
  VersionedBrain brain = resident.CopyBrain();
  brain.carryover.resting |= rests;
  const uint64_t used_at = resident.used_at();
  const CopyMark& mark =
      marks.emplace_back(CopyMark{&resident, resident.changes(), resident.epoch()});
  lock.Unlock();

  v1::StoredCheckpoint stored;
  stored.set_epoch(mark.epoch);
  stored.set_seq(mark.changes);
  stored.set_summary(Seal(
      id,
      EncodeSummary(*brain.version, brain.brain, brain.carryover, used_at).SerializeAsString()));
  return last.chain.Append(id, *brain.version, brain.brain, brain.carryover, /*last=*/false,
                           changes) +
         AppendRecord(Table::kSummaries, id, stored, changes);
}

std::vector<Change> WorkingStore::TakeRemovals() {
  MutexLock lock(mutex_);
  const std::vector<std::string> forgotten = std::exchange(forgotten_, {});
  lock.Unlock();
  std::vector<Change> changes;
  for (const std::string& id : forgotten) {
    const auto copy = copied_.extract(id);
    if (copy.empty()) continue;
    AppendBrainRemoval(id, changes);
    copy.mapped().chain.AppendRemoval(id, changes);
  }
  return changes;
}

absl::Status WorkingStore::Commit(std::span<const Change> changes) {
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

absl::Status WorkingStore::Clear() {
  copied_.clear();
  // First records first, as a crash in between must not leave one without its deltas.
  for (const Table table : {Table::kBrains, Table::kDeltas, Table::kSummaries}) {
    RETURN_IF_ERROR(local_.Erase(table, ""));
  }
  return absl::OkStatus();
}

}  // namespace mhics
