// The engine's entry point. A brain reads no clock, file or global state: the same seed, id and
// observations give the same decisions.
//
//   Brain brain(archetype, /*seed=*/1, "anna");
//   Workspace workspace;
//   ObservationBuilder seen;
//   Decision decision;
//   seen.Begin(now).Perceive(raining, true).Signal(hunger, SignalField::kNeed, 0.4);
//   absl::Status status = brain.Decide(seen.View(), workspace, decision);

#ifndef MHICS_ENGINE_BRAIN_H_
#define MHICS_ENGINE_BRAIN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics {
namespace internal {
struct BrainState;
struct Scratch;
}  // namespace internal

// Counts of what brains did for one motivation.
struct MotivationActivity {
  double reward = 0;      // Gain in `own - rival`, or fall in need.
  double own_reward = 0;  // The gain in `own` alone.
  uint64_t rules_made = 0;
  uint64_t rules_deleted = 0;
  uint64_t reheats = 0;
};

// What happened during one call of Brain::Decide.
struct Activity {
  // How the decision compares with `did`. In a tie only a target differs, and the brain ranks the
  // AI's as high as its own.
  enum class Watched : uint8_t { kNo, kAgreed, kTied, kDisagreed };

  bool decided = false;     // The frame was a decision point; otherwise the actions just ran on.
  double elapsed = 0;       // Game seconds since the NPC's last frame; 0 across a reset.
  bool explored = false;    // Noise let a candidate win over a rival that stood better without it.
  bool progressed = false;  // An action started or ended, or the NPC was reset or resumed.
  bool at_rest = false;     // It has learned nothing, and only its clock and noise have changed.
  bool fell_back = false;   // The learned play has just proved worse than the baseline.
  int displaced = 0;        // Running actions that could have gone on, and lost to another choice.
  Watched watched = Watched::kNo;
  bool did_changed = false;  // If watched: the AI started or dropped an action.
  std::vector<int> ran;      // The actions that were running during `elapsed`.
  std::vector<MotivationActivity> motivations;
};

// Working memory for Brain::Decide, so that a frame allocates nothing. Keep one a thread; it serves
// brains of any archetype and carries nothing from one call to the next.
class Workspace {
 public:
  Workspace();
  Workspace(Workspace&&) noexcept;
  Workspace& operator=(Workspace&&) noexcept;
  ~Workspace();

  // Of the last call that succeeded.
  const Activity& activity() const;

  // While set, brains put off their refits and start no trials. Their choices are still logged, for
  // as long as the logs have room.
  void set_shedding(bool shedding);

  // For the engine's own use.
  internal::Scratch& scratch() { return *scratch_; }

 private:
  std::unique_ptr<internal::Scratch> scratch_;
};

// A rule as a brain holds it now.
struct LearnedRule {
  RuleSpec rule;        // Its strength is set.
  double use = 0;       // How much it took part in recent choices; comparable within a motivation.
  double eval = 0;      // The paper learner's evaluation time, in game seconds; otherwise 0.
  double authored = 0;  // The part of its strength that the archetype gives. The rest is learned.
  double evidence = 0;  // For the learned part: the size of its effect, in standard errors.

  bool operator==(const LearnedRule&) const = default;
};

// What a batch keeps of an NPC, to bring it into the processor's cache a few NPCs ahead. It does no
// harm once the NPC has moved or gone.
struct Whereabouts {
  // Asks for what every frame reads.
  void Prefetch() const;

  const void* brain = nullptr;  // Null for a member.
  const void* member = nullptr;
  bool busy = false;  // Its next frame will probably read more, which Brain::Prefetch asks for.
};

// One NPC's rules, perceptions, running actions, open credit and random generator. A value: a copy
// behaves exactly as the original would. Const methods may run on several threads at once.
class Brain {
 public:
  // A new brain with the archetype's rules. `seed` and `id` together seed its generator.
  Brain(std::shared_ptr<const Archetype> archetype, uint64_t seed, std::string_view id);

  Brain(const Brain& other);
  Brain& operator=(const Brain& other);
  Brain(Brain&&) noexcept;
  Brain& operator=(Brain&&) noexcept;
  ~Brain();

  // Takes in one frame, learns from it, and overwrites `decision`. Bad input gives
  // kInvalidArgument, names the cause, and leaves the brain as it was.
  absl::Status Decide(const Observation& observation, Workspace& workspace, Decision& decision);
  // A hint that Decide will soon be called. It follows what Whereabouts::Prefetch has fetched.
  void Prefetch() const;
  Whereabouts whereabouts() const;

  const std::shared_ptr<const Archetype>& archetype() const;
  Mode mode() const;
  double exploration() const;
  // Whether this NPC's id puts it in its archetype's control group. It then plays frozen by the
  // archetype's rules, whatever mode() says. Its own rules are kept, and members still teach them.
  bool in_control_group() const;
  std::optional<double> last_time() const;  // Of the last frame; unset before the first.
  std::vector<ActionRef> running() const;

  // Level I, for the motivation at this position in the archetype.
  double personality(int motivation) const;
  double motivation_value(int motivation) const;  // From 0, satisfied, to 1.
  double motivational_intensity(int motivation) const;

  // Level II: one motivation's classifier system, oldest rule first.
  int rule_count(int motivation) const;
  std::vector<LearnedRule> Rules(int motivation) const;

  // The heap and object bytes that this brain holds alone.
  size_t MemoryBytes() const;

  // For the engine and its codec.
  explicit Brain(std::unique_ptr<internal::BrainState> state);
  const internal::BrainState& state() const { return *state_; }
  internal::BrainState& state() { return *state_; }

 private:
  std::unique_ptr<internal::BrainState> state_;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_BRAIN_H_
