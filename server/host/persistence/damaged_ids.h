#ifndef MHICS_SERVER_HOST_PERSISTENCE_DAMAGED_IDS_H_
#define MHICS_SERVER_HOST_PERSISTENCE_DAMAGED_IDS_H_

#include <cstddef>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "mhics/codec/util/mutex.h"

namespace mhics {

// The stored brains that have been found damaged since the start, and not mended. Any thread may
// call it.
class DamagedIds {
 public:
  // False if it is known already.
  bool Add(const std::string& id, const absl::Status& fault) {
    const MutexLock lock(mutex_);
    return faults_.insert_or_assign(id, fault).second;
  }

  void Remove(const std::string& id) {
    const MutexLock lock(mutex_);
    faults_.erase(id);
  }

  // OK for any other id.
  absl::Status Fault(const std::string& id) const {
    const MutexLock lock(mutex_);
    const auto found = faults_.find(id);
    return found == faults_.end() ? absl::OkStatus() : found->second;
  }

  size_t size() const {
    const MutexLock lock(mutex_);
    return faults_.size();
  }

 private:
  mutable Mutex mutex_;
  std::map<std::string, absl::Status> faults_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_PERSISTENCE_DAMAGED_IDS_H_
