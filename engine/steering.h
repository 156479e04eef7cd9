// What a designer or an operator does to a brain between its frames. Each change takes effect in
// the NPC's next frame; its running actions go on until then, and are stopped as usual if need be.

#ifndef MHICS_ENGINE_STEERING_H_
#define MHICS_ENGINE_STEERING_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "mhics/engine/brain.h"

namespace mhics {
namespace internal {
struct Knowledge;
}  // namespace internal

// Each overrides the archetype's setting for this brain; an unset value goes back to the
// archetype's. A shared brain's personality holds for the members that have none of their own.
// Numbers must be from 0 to kMaxSetting.
void SetMode(Brain& brain, std::optional<Mode> mode);
absl::Status SetExploration(Brain& brain, std::optional<double> exploration);
absl::Status SetPersonality(Brain& brain, int motivation, std::optional<double> personality);

// Keeps the rules but weakens them, so that the brain explores and soon learns anew.
void Reheat(Brain& brain);

// The rules of a brain at one moment, for other brains to start from. Immutable and cheap to copy.
// Brains share it until they learn, so a frozen one costs about as much as its perceptions.
class StartingBrain {
 public:
  // The archetype's own rules.
  explicit StartingBrain(std::shared_ptr<const Archetype> archetype);
  explicit StartingBrain(const Brain& brain);

  const std::shared_ptr<const Archetype>& archetype() const { return archetype_; }

  // For the engine's own use.
  const std::shared_ptr<const internal::Knowledge>& knowledge() const { return knowledge_; }

  // A new NPC's brain: these rules, the archetype's settings, and no past.
  Brain Spawn(uint64_t seed, std::string_view id) const;

  // Replaces all that `brain` has learned, and drops its open credit. Its settings stay. Fails with
  // kFailedPrecondition if it is of another archetype version.
  absl::Status Overwrite(Brain& brain) const;
  // If `brain` has a copy of just these rules, it shares them instead. Nothing else changes.
  void ShareIfEqual(Brain& brain) const;

 private:
  std::shared_ptr<const Archetype> archetype_;
  std::shared_ptr<const internal::Knowledge> knowledge_;
};

// The brain's rules and settings, frozen, without its NPC's past or the evidence for new rules.
// Brains with equal rules and settings give equal copies.
Brain FrozenCopy(const Brain& brain);

// An archetype whose listed rules and settings are the brain's, and whose mode is frozen. Its new
// brains make the choices that this brain's rules would.
ArchetypeSpec ExportArchetype(const Brain& brain);

// For benchmarks, which need fuller brains than a simple game trains.
// Adds a discovered rule as learning would: the rule at position `parent` among Brain::Rules, with
// `condition` too. That must accept one value, and may read a target only if the action takes one.
// Does nothing and returns false if the parent reads that perception, or the rule exists.
bool AddSpecialization(Brain& brain, int motivation, int parent, const Condition& condition,
                       float strength);

}  // namespace mhics

#endif  // MHICS_ENGINE_STEERING_H_
