#ifndef MHICS_SERVER_HOST_DAMAGED_IDS_H_
#define MHICS_SERVER_HOST_DAMAGED_IDS_H_

#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"

namespace mhics {

// The stored brains that have been found damaged since the start, and not mended. Any thread may
// call it.
class DamagedIds {
 public:
  // False if it is known already.
  bool Add(const std::string& id, const absl::Status& fault) {
    const std::lock_guard lock(mutex_);
    return faults_.insert_or_assign(id, fault).second;
  }

  void Remove(const std::string& id) {
    const std::lock_guard lock(mutex_);
    faults_.erase(id);
  }

  // OK for any other id.
  absl::Status Fault(const std::string& id) const {
    const std::lock_guard lock(mutex_);
    const auto found = faults_.find(id);
    return found == faults_.end() ? absl::OkStatus() : found->second;
  }

  size_t size() const {
    const std::lock_guard lock(mutex_);
    return faults_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, absl::Status> faults_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DAMAGED_IDS_H_
