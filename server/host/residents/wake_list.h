#ifndef MHICS_SERVER_HOST_RESIDENTS_WAKE_LIST_H_
#define MHICS_SERVER_HOST_RESIDENTS_WAKE_LIST_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "mhics/codec/util/mutex.h"

namespace mhics {

// One stream's handles of quiet NPCs that need a frame after all. Any thread may call it, also
// under a Resident's lock.
class WakeList {
 public:
  void Add(uint64_t handle) {
    const MutexLock lock(mutex_);
    handles_.push_back(handle);
  }

  std::vector<uint64_t> Take() {
    const MutexLock lock(mutex_);
    return std::exchange(handles_, {});
  }

 private:
  Mutex mutex_;
  std::vector<uint64_t> handles_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_WAKE_LIST_H_
