#ifndef MHICS_SERVER_HOST_PERSISTENCE_HISTORIES_H_
#define MHICS_SERVER_HOST_PERSISTENCE_HISTORIES_H_

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/persistence/loader.h"

namespace mhics {

// Switches NPCs' decision histories on and off. Any thread may call it, holding no Resident's lock.
class Histories {
 public:
  Histories(ResidentTable& table, Loader& loader, bool in_cluster)
      : table_(table), loader_(loader), in_cluster_(in_cluster) {}

  // Keeps this NPC's last `length` decisions in memory, from now on; 0 switches that off. The NPC
  // need not exist yet. Fails past kMaxHistoryLength or kMaxHistories.
  absl::Status Keep(std::string_view id, size_t length);
  // kFailedPrecondition if it is off.
  absl::StatusOr<History> Read(std::string_view id);

 private:
  ResidentTable& table_;
  Loader& loader_;
  const bool in_cluster_;
  Mutex mutex_;
  std::map<std::string, Pin, std::less<>> histories_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_PERSISTENCE_HISTORIES_H_
