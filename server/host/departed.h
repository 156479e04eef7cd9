#ifndef MHICS_SERVER_HOST_DEPARTED_H_
#define MHICS_SERVER_HOST_DEPARTED_H_

#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "mhics/server/host/resident.h"

namespace mhics {

// Brains that a stream has changed and no longer drives, which its flush must still wait for: those
// detached in the background, and the shared brains of dead members. It keeps none from being
// evicted. One thread at a time may use it.
class Departed {
 public:
  // In a cluster, a brain may leave memory unsaved, and the flush must hear of that.
  explicit Departed(bool may_forfeit) : may_forfeit_(may_forfeit) {}

  void Add(const std::shared_ptr<Resident>& brain) {
    brains_.insert_or_assign(brain.get(), Entry{brain, may_forfeit_ ? brain : nullptr});
    if (brains_.size() < sweep_at_) return;
    std::erase_if(brains_, [](const auto& entry) {
      const std::shared_ptr<Resident> resident = entry.second.brain.lock();
      if (resident == nullptr) return true;
      const std::lock_guard lock(resident->mutex);
      return !resident->unsaved() && !resident->forfeited();
    });
    sweep_at_ = kFirstSweep + 2 * brains_.size();
  }

  // A forfeited brain is listed once.
  Residents List() {
    Residents all;
    std::erase_if(brains_, [&](const auto& entry) {
      const std::shared_ptr<Resident> resident = entry.second.brain.lock();
      if (resident != nullptr) all.push_back(resident);
      if (entry.second.kept == nullptr) return false;
      const std::lock_guard lock(resident->mutex);
      return resident->forfeited();
    });
    return all;
  }

  void Clear() { brains_.clear(); }

 private:
  static constexpr size_t kFirstSweep = 1024;

  struct Entry {
    std::weak_ptr<Resident> brain;
    std::shared_ptr<Resident> kept;
  };

  const bool may_forfeit_;
  std::unordered_map<const Resident*, Entry> brains_;
  size_t sweep_at_ = kFirstSweep;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DEPARTED_H_
