#ifndef MHICS_SERVER_HOST_STORAGE_WATCH_H_
#define MHICS_SERVER_HOST_STORAGE_WATCH_H_

#include <functional>

#include "mhics/server/host/host.h"
#include "mhics/server/host/ticker.h"

namespace mhics {

// Follows Host::StorageFailing. `report` is told of each change, on the watch's own thread; at
// first the storage counts as healthy. `host` must outlive it.
class StorageWatch {
 public:
  StorageWatch(Host& host, std::function<void(bool failing)> report);

 private:
  void Check();

  Host& host_;
  const std::function<void(bool)> report_;
  bool failing_ = false;
  Ticker checks_;
  Ticker probes_;  // Apart from the checks, as a write may hang.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_STORAGE_WATCH_H_
