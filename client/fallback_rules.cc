#include "mhics/client/fallback_rules.h"

#include "absl/hash/hash.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/steering.h"

namespace mhics::internal {
namespace {

// About so many shared brains without members keep their rules.
constexpr size_t kIdleSharedBrains = 256;

std::shared_ptr<LocalBrain> Freeze(std::shared_ptr<const NamedVersion> version, Brain brain) {
  SetMode(brain, Mode::kFrozen);
  return std::make_shared<LocalBrain>(LocalBrain{std::move(version), std::move(brain)});
}

}  // namespace

std::shared_ptr<LocalBrain>& FallbackRules::Initial(
    const std::shared_ptr<const Archetype>& archetype) {
  std::shared_ptr<LocalBrain>& rules = initial_[archetype->name()];
  if (rules != nullptr) return rules;
  return rules = Freeze(std::make_shared<const NamedVersion>(archetype),
                        FrozenCopy(Brain(archetype, /*seed=*/0, /*id=*/"")));
}

const std::shared_ptr<RulesSlot>& FallbackRules::SlotOf(NpcEntry& npc) {
  if (npc.rules_slot != nullptr) return npc.rules_slot;
  if (npc.shared_brain.empty()) return npc.rules_slot = std::make_shared<RulesSlot>();
  if (shared_slots_.size() >= sweep_slots_at_) {
    absl::erase_if(shared_slots_, [&](const auto& entry) {
      return entry.second.use_count() == 1 && entry.first != npc.shared_brain;
    });
    sweep_slots_at_ = 2 * shared_slots_.size() + kIdleSharedBrains;
  }
  std::shared_ptr<RulesSlot>& shared = shared_slots_[npc.shared_brain];
  if (shared == nullptr) shared = std::make_shared<RulesSlot>();
  return npc.rules_slot = shared;
}

void FallbackRules::Store(const std::shared_ptr<const NamedVersion>& sent, const std::string& bytes,
                          RulesSlot& slot) {
  // Each stream sends the versions anew. Equal ones stay one object.
  std::shared_ptr<const NamedVersion>& version = newest_[sent->archetype->name()];
  if (version != sent && (!version || version->archetype->spec() != sent->archetype->spec())) {
    version = sent;
  }
  if (copies_.size() >= sweep_copies_at_) {
    absl::erase_if(copies_, [](const auto& entry) { return entry.second.expired(); });
    sweep_copies_at_ = 2 * copies_.size() + 64;
  }
  std::weak_ptr<LocalBrain>& copy = copies_[{version.get(), absl::HashOf(bytes)}];
  if (!copy.expired()) {
    slot.rules = copy.lock();
  } else if (absl::StatusOr<Brain> brain = DecodeBrain(bytes, version->archetype); brain.ok()) {
    copy = slot.rules = Freeze(version, *std::move(brain));
  }
}

std::shared_ptr<LocalBrain> FallbackRules::For(NpcEntry& npc) {
  const std::string& name = npc.version->archetype->name();
  std::shared_ptr<LocalBrain>& fetched = SlotOf(npc)->rules;
  const bool usable = fetched != nullptr && fetched->brain.archetype()->name() == name;
  std::shared_ptr<LocalBrain>& rules = usable ? fetched : Initial(npc.version->archetype);
  const auto newest = newest_.find(name);
  if (newest == newest_.end() || newest->second == rules->version) return rules;

  const std::shared_ptr<const Archetype>& from = rules->brain.archetype();
  const std::shared_ptr<const Archetype>& to = newest->second->archetype;
  if (!last_migration_ || last_migration_->from() != from || last_migration_->to() != to) {
    last_migration_.emplace(from, to);
  }
  return rules = Freeze(newest->second, last_migration_->Apply(rules->brain));
}

}  // namespace mhics::internal
