#ifndef MHICS_SERVER_HOST_RESIDENTS_RESIDENT_TABLE_H_
#define MHICS_SERVER_HOST_RESIDENTS_RESIDENT_TABLE_H_

#include <cstddef>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/residents/resident.h"

namespace mhics {

class ClusterLink;
class ResidentTable;

// Keeps a Resident from being evicted. May be empty. Do not destroy it under a Resident's lock.
class Pin {
 public:
  Pin() = default;
  // For the table, which has counted the pin.
  Pin(ResidentTable* table, std::shared_ptr<Resident> resident)
      : table_(table), resident_(std::move(resident)) {}
  Pin(Pin&&) noexcept = default;
  Pin& operator=(Pin&& other) noexcept;
  ~Pin();

  const std::shared_ptr<Resident>& resident() const { return resident_; }

 private:
  ResidentTable* table_ = nullptr;
  std::shared_ptr<Resident> resident_;
};

// The brains in memory, by id. While they take more than the budget it evicts those that are
// unpinned, out of play and saved, the longest idle first. Any thread may call it, holding no
// Resident's lock. A stream's frames never do.
class ResidentTable {
 public:
  ResidentTable(size_t memory_budget, size_t max_residents, HostStats& stats, ClusterLink* cluster);

  // If `id` had no Resident, makes one, and sets `to_load` to a second pin for whoever loads it.
  // If there are too many and none is idle, the pin is of an unlisted Resident that has failed.
  Pin Acquire(std::string_view id, Pin& to_load);

  // Empty if there is none.
  Pin PinIfListed(std::string_view id);

  // Null if there is none. Looking does not count as use.
  std::shared_ptr<Resident> Find(std::string_view id) const;
  // As Store::Scan.
  Residents Scan(std::string_view prefix, std::string_view from, size_t limit) const;
  Residents All() const { return Scan("", "", std::numeric_limits<size_t>::max()); }

  // Call when a Resident has lost its claim or been saved, and so may have become idle.
  void Review(Resident& resident);

  // If the brains take more than the budget and many wait for a save to be evicted: those.
  Residents Backlog() const;

  // Takes out a pinned Resident whose load failed, or that another node now has.
  void Forget(Resident& resident);
  void EvictIfIdle(Resident& resident);

  // For Pin's destructor.
  void Unpin(Resident& resident);

 private:
  // Every Resident is one of these. The table's mutex guards the fields.
  struct Entry : Resident {
    using Resident::Resident;

    int pins = 0;
    bool listed = true;
    std::list<Entry*>* queue = nullptr;  // Which of the two it is in, if either.
    std::list<Entry*>::iterator position;

    void MoveTo(std::list<Entry*>* next);
  };

  Pin PinLocked(const std::shared_ptr<Entry>& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReviewLocked(Entry& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Evict(Entry& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Unlist(Entry& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t budget_;
  const size_t max_residents_;
  const absl::Status full_;
  HostStats& stats_;
  ClusterLink* const cluster_;  // May be null.
  mutable Mutex mutex_;
  std::map<std::string_view, std::shared_ptr<Entry>> by_id_
      ABSL_GUARDED_BY(mutex_);  // Keys are the Residents' ids.
  std::list<Entry*> idle_ ABSL_GUARDED_BY(mutex_);
  std::list<Entry*> unsaved_ ABSL_GUARDED_BY(mutex_);  // Idle but for that.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_RESIDENT_TABLE_H_
