#ifndef MHICS_SERVER_HOST_STORAGE_WATCH_H_
#define MHICS_SERVER_HOST_STORAGE_WATCH_H_

#include <chrono>
#include <functional>

#include "mhics/server/host/host.h"
#include "mhics/server/host/ticker.h"

namespace mhics {

// Follows Host::StorageFailing. `report` is told of each change, on the watch's own thread; at
// first the storage counts as sound. `host` must outlive it.
class StorageWatch {
 public:
  StorageWatch(Host& host, std::function<void(bool failing)> report);

 private:
  void Look();

  Host& host_;
  const std::function<void(bool)> report_;
  bool failing_ = false;
  Ticker looks_;
  Ticker trials_;  // Apart from the looks, as a write may hang.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_STORAGE_WATCH_H_
