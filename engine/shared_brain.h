// Many NPCs on one brain, for those that live too briefly to learn alone. Each member has its own
// perceptions, running actions, generator and open credit; the rules are the brain's, and every
// member teaches them. No member's rewards count for much more than a typical member's, so a player
// who plays with a few cannot mislead the rest.

#ifndef MHICS_ENGINE_SHARED_BRAIN_H_
#define MHICS_ENGINE_SHARED_BRAIN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/brain.h"

namespace mhics {
namespace internal {
struct NpcState;
}  // namespace internal

// A value, like a brain. Decide and Settle change the brain too, so the members of one brain take
// turns, except as population/crowd.h says. Both fail with kFailedPrecondition if the brain is of
// another archetype version.
class Member {
 public:
  Member(std::shared_ptr<const Archetype> archetype, uint64_t seed, std::string_view id);

  Member(const Member& other);
  Member& operator=(const Member& other);
  Member(Member&&) noexcept;
  Member& operator=(Member&&) noexcept;
  ~Member();

  // As Brain::Decide.
  absl::Status Decide(Brain& brain, const Observation& observation, Workspace& workspace,
                      Decision& decision);

  Whereabouts whereabouts() const { return {.member = state_.get()}; }

  // Gives the brain all open credit. Call it at death, after a frame with the last signals.
  absl::Status Settle(Brain& brain, Workspace& workspace);
  // Forgets all open credit, for when the brain that it was meant for has been replaced.
  void DropCredit();
  // Makes the next frame a decision point, for when the brain has been steered or replaced.
  void Reconsider();

  const std::shared_ptr<const Archetype>& archetype() const { return archetype_; }
  bool in_control_group() const;  // As for a brain, by the member's own id.
  std::optional<double> last_time() const;
  std::vector<ActionRef> running() const;
  double motivation_value(int motivation) const;
  size_t MemoryBytes() const;

  // For the engine.
  Member(std::shared_ptr<const Archetype> archetype, internal::NpcState state);
  const internal::NpcState& state() const { return *state_; }
  internal::NpcState& state() { return *state_; }

 private:
  std::shared_ptr<const Archetype> archetype_;
  std::unique_ptr<internal::NpcState> state_;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_SHARED_BRAIN_H_
