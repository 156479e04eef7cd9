// Lets a game that speaks one version of an archetype drive a brain of a later one.

#ifndef MHICS_SERVER_HOST_ARCHETYPES_TRANSLATION_H_
#define MHICS_SERVER_HOST_ARCHETYPES_TRANSLATION_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/observation.h"
#include "mhics/server/host/archetypes/version.h"

namespace mhics {

// Immutable, and usable from any thread.
class Translation {
 public:
  // `brain` is `game`, or a later version of its name.
  Translation(const ArchetypeVersion& game, const ArchetypeVersion& brain);

  // Leaves out what the brain's version has removed, and makes the actions that the game lacks
  // unavailable. `unknown` gets the brain's perceptions whose present value it has no name for.
  absl::Status Forward(const Observation& seen, ObservationBuilder& translated,
                       std::vector<int>& unknown) const;

  // Unset if the game lacks the action.
  std::optional<ActionRef> Back(const ActionRef& action) const;
  void Back(Decision& decision) const;

  // The game's version, forbidding what the brain's forbids when this game drives it.
  ArchetypeSpec GamesSpecWithBrainsNever() const;

 private:
  absl::Status Check(const Observation& seen) const;

  const ArchetypeSpec& from_;
  const ArchetypeSpec& to_;
  NameMap names_;
  std::vector<std::optional<int>> game_actions_;  // By the brain's action.
  std::vector<bool> lacked_;  // By the brain's action: the game could not carry it out.
};

// Makes each translation once. For one thread at a time, and one catalog.
class Translations {
 public:
  // Null unless `brain` is `game`, or a later version of its name.
  const Translation* Find(const ArchetypeVersion& game, const ArchetypeVersion& brain);

 private:
  std::map<std::pair<uint64_t, uint64_t>, Translation> made_;
};

// Whether frames and replies read the same in both.
bool HaveSameNames(const ArchetypeSpec& a, const ArchetypeSpec& b);

// The newest version up to `latest` that has the names of `known`, in the same places. May be null.
const ArchetypeVersion* FindSameNames(const ArchetypeVersion& latest, const ArchetypeSpec& known);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_TRANSLATION_H_
