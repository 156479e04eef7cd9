// Compares two versions of an archetype.

#ifndef MHICS_ENGINE_INTERNAL_MIGRATION_NAME_MAPPING_H_
#define MHICS_ENGINE_INTERNAL_MIGRATION_NAME_MAPPING_H_

#include <optional>
#include <string>
#include <vector>

#include "mhics/engine/internal/base/vocabulary.h"
#include "mhics/engine/migration.h"

namespace mhics::internal {

// `undone` is as for Migration.
NameMap MapNames(const ArchetypeSpec& from, const ArchetypeSpec& to, const NameMap& undone);

// Whether the strengths of `to` hold a brain's learning that those of `from` do not. Added to what
// brains have learned, it would count twice.
bool IsNewExport(const ArchetypeSpec& from, const ArchetypeSpec& to);

// As Migration::losses.
std::vector<std::string> ListLosses(const ArchetypeSpec& from, const ArchetypeSpec& to,
                                    const NameMap& names);

// Whether a change goes beyond names, order and additions that no rule or `never` mentions.
bool ChangesBehaviour(const Archetype& from, const Archetype& to, const NameMap& names);

// The same conditions in the new version, without the values that are gone. Empty if they read a
// perception that is gone, or accept only values that are: dropping the condition would widen them.
std::optional<Conditions> MapConditions(const Conditions& conditions, const NameMap& names);

// Calls `visit(old_perception, old_sensed, new_perception, new_sensed)` for each literal that both
// versions have, kUnknown included. Perceptions are numbered as in Vocabulary.
template <typename Visit>
void ForEachKeptLiteral(const Migration& migration, Visit visit) {
  const NameMap& names = migration.names();
  const int own = static_cast<int>(migration.to()->spec().perceptions.size());
  int old_perception = 0;
  for (const auto* list : {&names.perceptions, &names.target_perceptions}) {
    for (const NameMap::Perception& mapped : *list) {
      const int perception = old_perception++;
      if (!mapped.position) continue;
      const int new_perception = *mapped.position + (list == &names.perceptions ? 0 : own);
      visit(perception, kUnknown, new_perception, kUnknown);
      for (int value = 0; value < std::ssize(mapped.values); ++value) {
        if (const std::optional<int> kept = mapped.values[value]) {
          visit(perception, value + 1, new_perception, *kept + 1);
        }
      }
    }
  }
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_MIGRATION_NAME_MAPPING_H_
