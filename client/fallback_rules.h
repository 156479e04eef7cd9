#ifndef MHICS_CLIENT_FALLBACK_RULES_H_
#define MHICS_CLIENT_FALLBACK_RULES_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "mhics/client/npc_entry.h"
#include "mhics/engine/migration.h"

namespace mhics::internal {

// The frozen rules that NPCs act by while the server cannot decide for them. Members decide on
// these brains without changing them, so one copy serves all that have the same rules. For one
// thread.
class FallbackRules {
 public:
  // The rules that the game's own copy of an archetype lists.
  std::shared_ptr<LocalBrain>& Initial(const std::shared_ptr<const Archetype>& archetype);

  // The slot of the NPC's own or shared brain.
  const std::shared_ptr<RulesSlot>& SlotOf(NpcEntry& npc);

  // Puts fetched rules in `slot`, unless `bytes` are no brain of the version `sent`.
  void Store(const std::shared_ptr<const NamedVersion>& sent, const std::string& bytes,
             RulesSlot& slot);

  // The NPC's rules as last fetched, or else the initial ones, with the `never` of the newest
  // version that a fetch for any NPC has shown.
  std::shared_ptr<LocalBrain> For(NpcEntry& npc);

 private:
  // A copy keeps its version's address from being used again.
  using VersionAndHash = std::pair<const NamedVersion*, size_t>;

  // These two are by the archetype's name.
  absl::flat_hash_map<std::string, std::shared_ptr<LocalBrain>> initial_;
  absl::flat_hash_map<std::string, std::shared_ptr<const NamedVersion>> newest_;
  absl::flat_hash_map<VersionAndHash, std::weak_ptr<LocalBrain>> copies_;
  size_t sweep_copies_at_ = 0;
  // By shared brain. They outlast its members, whose successors will need them.
  absl::flat_hash_map<std::string, std::shared_ptr<RulesSlot>> shared_slots_;
  size_t sweep_slots_at_ = 0;
  std::optional<Migration> last_migration_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_FALLBACK_RULES_H_
