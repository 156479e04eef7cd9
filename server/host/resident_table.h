#ifndef MHICS_SERVER_HOST_RESIDENT_TABLE_H_
#define MHICS_SERVER_HOST_RESIDENT_TABLE_H_

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "mhics/server/host/resident.h"

namespace mhics {

class ClusterLink;
class ResidentTable;

// Keeps a Resident from being evicted. May be empty. Do not destroy it under a Resident's lock.
class Pin {
 public:
  Pin() = default;
  Pin(Pin&&) noexcept = default;
  Pin& operator=(Pin&& other) noexcept;
  ~Pin();

  const std::shared_ptr<Resident>& resident() const { return resident_; }

 private:
  friend class ResidentTable;

  Pin(ResidentTable* table, std::shared_ptr<Resident> resident)
      : table_(table), resident_(std::move(resident)) {}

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

  // Call when a Resident has lost its claim or been saved, and so may have become idle.
  void Review(Resident& resident);

  // Takes out a pinned Resident whose load failed, or that another node now has.
  void Forget(Resident& resident);
  void EvictIfIdle(Resident& resident);

 private:
  friend class Pin;

  Pin PinLocked(const std::shared_ptr<Resident>& resident);
  void Unpin(Resident& resident);
  void ReviewLocked(Resident& resident);
  void Evict(Resident& idle);
  void Unlist(Resident& resident);

  const size_t budget_;
  const size_t max_residents_;
  const absl::Status full_;
  HostStats& stats_;
  ClusterLink* const cluster_;  // May be null.
  mutable std::mutex mutex_;
  std::map<std::string_view, std::shared_ptr<Resident>> by_id_;  // Keys are the Residents' ids.
  std::list<Resident*> idle_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENT_TABLE_H_
