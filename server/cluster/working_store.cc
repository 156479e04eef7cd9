#include "mhics/server/cluster/working_store.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

constexpr const char* kNodeKey = "node";
constexpr size_t kReplayRows = 512;
constexpr size_t kCheckpointBytes = size_t{12} << 20;

bool Unpack(std::string_view key, std::string_view record, google::protobuf::MessageLite& message) {
  const absl::StatusOr<std::string_view> payload = Unseal(key, record);
  return payload.ok() && message.ParseFromArray(payload->data(), static_cast<int>(payload->size()));
}

}  // namespace

absl::StatusOr<v1::StoredNode> WorkingStore::LastRun(Store& local) {
  ASSIGN_OR_RETURN(const auto mark, local.Get(Table::kMeta, kNodeKey));
  v1::StoredNode last;
  if (!mark || Unpack(kNodeKey, *mark, last)) return last;
  return absl::DataLossError(
      "the folder 'node' in --data does not say which cluster it belongs to; delete that folder");
}

absl::Status WorkingStore::Recover(sql::Pool& pool, Claims& claims, uint64_t incarnation) {
  RETURN_IF_ERROR(EnsureStoreFormat(local_));
  ASSIGN_OR_RETURN(v1::StoredNode run, LastRun(local_));
  absl::Status status = Replay(claims);
  if (status.ok()) status = RetireNode(pool, run.incarnation());
  if (status.ok()) status = Clear();
  if (!status.ok()) return status;
  run.set_cluster(pool.target().cluster);
  run.set_incarnation(incarnation);
  return local_.Commit(
      std::array{Change{Table::kMeta, kNodeKey, Seal(kNodeKey, run.SerializeAsString())}});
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
      if (Unpack(row.key, row.value, stored[i])) {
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

void WorkingStore::Advance(Custodian& custodian, Clock::duration round) {
  const double share = std::chrono::duration<double>(Clock::now() - round_began_) / round;
  const auto due = static_cast<size_t>(std::min(share, 1.0) * static_cast<double>(round_.size()));
  const absl::Status status = Copy(std::span(round_).subspan(turns_, due - turns_));
  turns_ = due;
  if (share >= 1) {
    round_ = custodian.Scan("", "", std::numeric_limits<size_t>::max());
    turns_ = 0;
    round_began_ = Clock::now();
  }
  if (status.ok() || std::exchange(failing_, true)) return;
  warn_(
      absl::StrCat("cannot write to the working store, so a crash would lose up to "
                   "--cluster-save-interval: ",
                   status.message()));
}

absl::Status WorkingStore::CopyAll(Custodian& custodian) {
  return Copy(custodian.Scan("", "", std::numeric_limits<size_t>::max()));
}

absl::Status WorkingStore::Copy(std::span<const std::shared_ptr<Resident>> residents) {
  do {
    std::vector<Change> copies;
    std::vector<CopyMark> marks;
    for (size_t bytes = 0; !residents.empty() && bytes < kCheckpointBytes;
         residents = residents.subspan(1)) {
      Resident& resident = *residents.front();
      std::unique_lock lock(resident.mutex);
      if (resident.epoch() == 0 || !resident.brain || !resident.unsaved() ||
          resident.tenure->checkpointed == resident.changes) {
        continue;
      }
      const VersionedBrain brain{resident.version, *resident.brain, resident.carryover};
      const CopyMark& mark =
          marks.emplace_back(CopyMark{&resident, resident.changes, resident.epoch()});
      lock.unlock();
      std::vector<Change> records;
      bytes += AppendBrain(resident.id, brain, records);
      v1::StoredCheckpoint stored;
      stored.set_epoch(mark.epoch);
      stored.set_seq(mark.changes);
      stored.set_state(*std::move(records[0].value));
      stored.set_summary(*std::move(records[1].value));
      copies.push_back(
          {Table::kBrains, resident.id, Seal(resident.id, stored.SerializeAsString())});
    }
    RETURN_IF_ERROR(Commit(std::move(copies)));
    stats_.checkpoints += marks.size();
    for (const CopyMark& mark : marks) {
      const std::lock_guard lock(mark.resident->mutex);
      mark.resident->tenure->checkpointed = mark.changes;
    }
  } while (!residents.empty());
  return absl::OkStatus();
}

// Removals are taken after the copies were made and go before them, so none hits a brain that has
// come back. A copy that outlives its claim does no harm.
absl::Status WorkingStore::Commit(std::vector<Change> copies) {
  std::unique_lock lock(mutex_);
  std::vector<std::string> forgotten = std::exchange(forgotten_, {});
  lock.unlock();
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
  const std::lock_guard lock(mutex_);
  forgotten_.push_back(std::move(id));
}

absl::Status WorkingStore::Clear() { return local_.Erase(Table::kBrains, ""); }

}  // namespace mhics
