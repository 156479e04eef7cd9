#ifndef MHICS_SERVER_HOST_FRAMES_DETACHED_BRAINS_H_
#define MHICS_SERVER_HOST_FRAMES_DETACHED_BRAINS_H_

#include <cstddef>
#include <memory>
#include <unordered_map>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/residents/resident.h"

namespace mhics {

// Brains that a stream has changed and no longer drives, which its flush must still wait for: those
// detached in the background, and the shared brains of dead members. It keeps none from being
// evicted. One thread at a time may use it.
class DetachedBrains {
 public:
  // In a cluster, a brain may leave memory unsaved, and the flush must report that.
  explicit DetachedBrains(bool may_forfeit) : may_forfeit_(may_forfeit) {}

  void Add(const std::shared_ptr<Resident>& brain) {
    brains_.insert_or_assign(brain.get(), Entry{brain, may_forfeit_ ? brain : nullptr});
    if (brains_.size() < sweep_at_) return;
    std::erase_if(brains_, [](const auto& entry) {
      const std::shared_ptr<Resident> resident = entry.second.brain.lock();
      if (resident == nullptr) return true;
      const MutexLock lock(resident->mutex());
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
      const MutexLock lock(resident->mutex());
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

#endif  // MHICS_SERVER_HOST_FRAMES_DETACHED_BRAINS_H_
