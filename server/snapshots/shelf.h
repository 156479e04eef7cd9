// Snapshots as rows of a Store: their names, their entries, and the sweeping of entries that no
// name leads to. It knows nothing of live brains.

#ifndef MHICS_SERVER_SNAPSHOTS_SHELF_H_
#define MHICS_SERVER_SNAPSHOTS_SHELF_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/storage/store.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

// The size of page that a caller gets who asks for `asked`.
size_t PageSize(uint32_t asked);

// Any thread may call it, and each method may wait for the disk. The store must outlive it, and it
// must outlive its drafts and readers.
class Shelf {
 private:
  struct Item;

 public:
  using Warn = std::function<void(const std::string&)>;

  // A snapshot that is being written, and that nobody sees yet. Unless it is published, destroying
  // it removes what it wrote. For one thread.
  class Draft {
   public:
    // The name and serial are set, and Add keeps the counts and versions. The rest is the caller's.
    v1::StoredSnapshot& record() { return record_; }

    // Ids must ascend.
    absl::Status Add(const v1::SnapshotEntry& entry);
    // kAlreadyExists if the name was taken meanwhile.
    absl::StatusOr<v1::SnapshotInfo> Publish();

   private:
    friend class Shelf;

    Draft(Shelf& shelf, std::shared_ptr<Item> item) : shelf_(&shelf), item_(std::move(item)) {}
    absl::Status Flush();

    Shelf* shelf_;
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
    const v1::StoredSnapshot& record() const;

    // Unset after the last.
    absl::StatusOr<std::optional<v1::SnapshotEntry>> Next();
    // Of the whole snapshot.
    double share_read() const;

   private:
    friend class Shelf;

    Reader(Store& store, bool shared, std::shared_ptr<Item> item, const v1::SnapshotFilter& filter);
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
  static absl::StatusOr<std::unique_ptr<Shelf>> Open(Store& store, Warn warn, uint64_t node = 0);
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf();

  // Takes up what other nodes have added and deleted. Begin, Read and Delete do so themselves.
  absl::Status Refresh();

  // kInvalidArgument for a name that no snapshot may have; kAlreadyExists for one that is taken.
  absl::StatusOr<Draft> Begin(const std::string& name, v1::SnapshotInfo::Kind kind);
  // With an unused name that starts with `stem`, tells the time, and needs no quotes in a shell.
  Draft BeginUnnamed(std::string_view stem, v1::SnapshotInfo::Kind kind);

  // The reader keeps to the filter's npc and prefix, and leaves its archetype to the caller.
  absl::StatusOr<Reader> Read(const std::string& name, const v1::SnapshotFilter& filter);

  v1::ListSnapshotsResponse List(const v1::ListSnapshotsRequest& request) const;
  // The snapshots of one kind, oldest first.
  std::vector<v1::SnapshotInfo> OfKind(v1::SnapshotInfo::Kind kind) const;

  absl::Status Delete(const std::string& name);

 private:
  Shelf(Store& store, Warn warn, uint64_t node)
      : store_(store), warn_(std::move(warn)), node_(node) {}

  absl::Status Load();
  absl::Status Sweep();
  std::shared_ptr<Item> NewItem(uint64_t serial);
  // These need the lock.
  void AdvanceSerial();
  Draft NewDraft(const std::string& name, v1::SnapshotInfo::Kind kind);
  absl::Status Missing(const std::string& name) const;

  Store& store_;
  const Warn warn_;
  const uint64_t node_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Item>> by_name_;
  uint64_t next_serial_ = 1;
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_SHELF_H_
