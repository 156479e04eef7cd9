#ifndef MHICS_CLIENT_IN_PROCESS_BRAINS_H_
#define MHICS_CLIENT_IN_PROCESS_BRAINS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "mhics/client/npc_entry.h"

namespace mhics::internal {

// The brains of Client::InProcess. With one client and no disk there is nothing to fence, load or
// save, and a brain stays in memory when its NPC is detached. For one thread.
class InProcessBrains {
 public:
  // `options` must outlive it.
  explicit InProcessBrains(const ClientOptions& options) : options_(options) {}

  // Gives the NPC its own or shared brain, which is made if it is new. `owner` is the entry whose
  // id is the NPC's `shared_brain`, if there is one.
  absl::Status Attach(NpcEntry& npc, std::string_view archetype, const NpcEntry* owner);

  // Null if no brain has this id.
  std::shared_ptr<LocalBrain> Find(const std::string& id) const;

  // Logs a clock that keeps the NPC from learning, once for each archetype.
  void CheckClock(const NpcEntry& npc);

 private:
  const ClientOptions& options_;
  absl::flat_hash_map<std::string, std::shared_ptr<LocalBrain>> brains_;
  absl::flat_hash_map<const Archetype*, std::shared_ptr<const NamedVersion>> versions_;
  absl::flat_hash_set<const Archetype*> warned_of_clock_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_IN_PROCESS_BRAINS_H_
