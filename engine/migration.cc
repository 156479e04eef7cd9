#include "mhics/engine/migration.h"

#include <utility>

#include "mhics/engine/internal/brain_state.h"
#include "mhics/engine/internal/migrate.h"
#include "mhics/engine/internal/name_mapping.h"

namespace mhics {

Migration::Migration(std::shared_ptr<const Archetype> from, std::shared_ptr<const Archetype> to)
    : from_(std::move(from)),
      to_(std::move(to)),
      names_(internal::MapNames(from_->spec(), to_->spec())),
      losses_(internal::ListLosses(from_->spec(), to_->spec(), names_)),
      disturbs_(!losses_.empty() || internal::ChangesBehaviour(*from_, *to_, names_)) {}

Brain Migration::Apply(const Brain& brain, MigrationCounts* counts) const {
  const internal::BrainState& old = brain.state();
  MigrationCounts uncounted;
  auto state = std::make_unique<internal::BrainState>(to_, /*seed=*/0);
  state->SetKnowledge(
      internal::MigrateKnowledge(*this, old.knowledge(), counts != nullptr ? *counts : uncounted));
  state->mode_override = old.mode_override;
  state->exploration_override = old.exploration_override;
  state->npc = internal::MigrateNpc(*this, old.npc);
  if (disturbs_) state->npc.DecideAtOnce();
  return Brain(std::move(state));
}

Member Migration::Apply(const Member& member) const {
  Member migrated(to_, internal::MigrateNpc(*this, member.state()));
  if (disturbs_) migrated.Reconsider();
  return migrated;
}

}  // namespace mhics
