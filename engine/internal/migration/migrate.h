// The parts of Migration::Apply.

#ifndef MHICS_ENGINE_INTERNAL_MIGRATION_MIGRATE_H_
#define MHICS_ENGINE_INTERNAL_MIGRATION_MIGRATE_H_

#include <vector>

#include "mhics/engine/internal/migration/name_mapping.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/layout.h"
#include "mhics/engine/internal/state/npc_state.h"
#include "mhics/engine/migration.h"

namespace mhics::internal {

// Rules keep their order and serials; the new version's further rules come after them.
Knowledge MigrateKnowledge(const Migration& migration, const Knowledge& old,
                           MigrationCounts& counts);

// The logs, the fits, the floor and the trials. `knowledge` has the new version's rules.
void MigrateEvidence(const Migration& migration, const Knowledge& old, Knowledge& knowledge,
                     MigrationCounts& counts);

NpcState MigrateNpc(const Migration& migration, const NpcState& old);

// Appends `count` values; a perception that is new, or whose value is gone, is unknown.
void AppendValues(const std::vector<NameMap::Perception>& names, const Sensed* old, int count,
                  std::vector<Sensed>& values);

// Moves numbers that are kept by literal. New literals get 0.
template <typename Number>
std::vector<Number> MigrateByLiteral(const Migration& migration, const std::vector<Number>& old) {
  const Vocabulary& from = migration.from()->layout().vocabulary;
  const Vocabulary& to = migration.to()->layout().vocabulary;
  std::vector<Number> moved(to.literals());
  if (old.empty()) return moved;
  ForEachKeptLiteral(migration, [&](int old_perception, int old_value, int perception, int value) {
    moved[to.Literal(perception, value)] = old[from.Literal(old_perception, old_value)];
  });
  return moved;
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_MIGRATION_MIGRATE_H_
