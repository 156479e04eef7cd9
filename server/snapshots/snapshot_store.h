// Snapshots as rows of a Store: their names, their entries, and the sweeping of entries that no
// name leads to. It knows nothing of live brains.

#ifndef MHICS_SERVER_SNAPSHOTS_SNAPSHOT_STORE_H_
#define MHICS_SERVER_SNAPSHOTS_SNAPSHOT_STORE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/storage/store.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

// Any thread may call it, and each method may wait for the disk. The store must outlive it, and it
// must outlive its drafts and readers.
class SnapshotStore {
 private:
  struct Item;

 public:
  using Warn = std::function<void(const std::string&)>;

  // A snapshot that is being written, and that nobody sees yet. Unless it is published, destroying
  // it removes what it wrote. For one thread.
  class Draft {
   public:
    Draft(SnapshotStore& snapshot_store, std::shared_ptr<Item> item)
        : snapshot_store_(&snapshot_store), item_(std::move(item)) {}

    // The name and serial are set, and Add keeps the counts and versions. The rest is the caller's.
    v1::StoredSnapshot& record() { return record_; }

    // Ids must ascend.
    absl::Status Add(const v1::SnapshotEntry& entry);
    // kAlreadyExists if the name was taken meanwhile.
    absl::StatusOr<v1::SnapshotInfo> Publish();

   private:
    absl::Status Flush();

    SnapshotStore* snapshot_store_;
    std::shared_ptr<Item> item_;
    v1::StoredSnapshot record_;
    std::set<uint64_t> versions_;
    std::vector<Row> rows_;
    size_t row_bytes_ = 0;
  };

  // Reads entries in the order of their ids, also if the snapshot is deleted meanwhile, unless by
  // another node. For one thread.
  class Reader {
   public:
    Reader(Store& store, bool shared, std::shared_ptr<Item> item, const v1::SnapshotFilter& filter);

    const v1::StoredSnapshot& record() const;

    // Unset after the last.
    absl::StatusOr<std::optional<v1::SnapshotEntry>> Next();
    // Of the whole snapshot.
    double share_read() const;

   private:
    absl::Status CheckStillThere() const;

    Store* store_;
    bool shared_;
    std::shared_ptr<Item> item_;
    std::string npc_;
    std::string prefix_;
    std::string from_;
    std::deque<Row> rows_;
    uint64_t read_ = 0;
  };

  // Removes what a crash left of unfinished or half-deleted snapshots. `node` is 0, or the
  // incarnation of this node if other nodes share the store.
  static absl::StatusOr<std::unique_ptr<SnapshotStore>> Open(Store& store, Warn warn,
                                                             uint64_t node = 0);

  // Reloads what other nodes have added and deleted. Begin, Read and Delete do so themselves.
  absl::Status Refresh();

  // kInvalidArgument for a name that no snapshot may have; kAlreadyExists for one that is taken.
  absl::StatusOr<Draft> Begin(const std::string& name, v1::SnapshotInfo::Kind kind);
  // With an unused name that starts with `stem`, tells the time, and needs no quotes in a shell.
  Draft BeginUnnamed(std::string_view stem, v1::SnapshotInfo::Kind kind);

  // The reader keeps to the filter's npc and prefix, and leaves its archetype to the caller.
  absl::StatusOr<Reader> Read(const std::string& name, const v1::SnapshotFilter& filter);

  v1::ListSnapshotsResponse List(const v1::ListSnapshotsRequest& request) const;
  // The snapshots of one kind, or of all, oldest first.
  std::vector<v1::SnapshotInfo> OfKind(std::optional<v1::SnapshotInfo::Kind> kind) const;

  absl::Status Delete(const std::string& name);

 private:
  SnapshotStore(Store& store, Warn warn, uint64_t node)
      : store_(store), warn_(std::move(warn)), node_(node) {}

  absl::Status Load() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Sweep() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::shared_ptr<Item> NewItem(uint64_t serial);

  void AdvanceSerial() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Draft NewDraft(const std::string& name, v1::SnapshotInfo::Kind kind)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Missing(const std::string& name) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  const Warn warn_;
  const uint64_t node_;

  mutable Mutex mutex_;
  std::map<std::string, std::shared_ptr<Item>> by_name_ ABSL_GUARDED_BY(mutex_);
  uint64_t next_serial_ ABSL_GUARDED_BY(mutex_) = 1;
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_SNAPSHOT_STORE_H_
