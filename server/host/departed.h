#ifndef MHICS_SERVER_HOST_DEPARTED_H_
#define MHICS_SERVER_HOST_DEPARTED_H_

#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "mhics/server/host/resident.h"

namespace mhics {

// Brains that a stream has changed and no longer drives, which its flush must still wait for: those
// detached in the background, and the shared brains of dead members. It keeps none in memory. One
// thread at a time may use it.
class Departed {
 public:
  void Add(const std::shared_ptr<Resident>& brain) {
    brains_.insert_or_assign(brain.get(), brain);
    if (brains_.size() < sweep_at_) return;
    std::erase_if(brains_, [](const auto& entry) {
      const std::shared_ptr<Resident> resident = entry.second.lock();
      if (resident == nullptr) return true;
      const std::lock_guard lock(resident->mutex);
      return !resident->unsaved();
    });
    sweep_at_ = kFirstSweep + 2 * brains_.size();
  }

  Residents List() const {
    Residents all;
    for (const auto& [key, brain] : brains_) {
      if (std::shared_ptr<Resident> resident = brain.lock()) all.push_back(std::move(resident));
    }
    return all;
  }

  void Clear() { brains_.clear(); }

 private:
  static constexpr size_t kFirstSweep = 1024;

  std::unordered_map<const Resident*, std::weak_ptr<Resident>> brains_;
  size_t sweep_at_ = kFirstSweep;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DEPARTED_H_
