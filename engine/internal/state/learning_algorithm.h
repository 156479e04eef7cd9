// The interface of a learner. Nothing outside its own folder knows which learner is running.

#ifndef MHICS_ENGINE_INTERNAL_STATE_LEARNING_ALGORITHM_H_
#define MHICS_ENGINE_INTERNAL_STATE_LEARNING_ALGORITHM_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/base/vocabulary.h"

namespace mhics {
class Migration;
}  // namespace mhics

namespace mhics::internal {

struct Context;
struct Experience;
struct Knowledge;
struct Layout;
struct NpcState;
struct Running;

// What a learner chooses of the code that all share. Plain data, because the loops over rules and
// candidates read it.
struct LearnerTraits {
  enum class Strength : uint8_t { kSum, kGreatest };
  // Gumbel noise makes the choice a softmax. Gaussian noise is measured in deviations of the
  // Executable Intensities.
  enum class Noise : uint8_t { kGumbel, kGaussian };

  Strength strength = Strength::kSum;  // Of a candidate, from its rules in one motivation.
  double initial_strength = 0;         // Of a listed rule that gives none.
  double exception_strength = 0;       // What such a rule gets above one that it narrows.
  std::optional<double> initial_eval;  // If set, every rule has an EvalRecord.
  bool fits = false;                   // Every rule has an Estimate, and there are ChoiceLogs.
  int tally_size = 0;                  // In words.

  bool normalizes_weights = false;  // Scales the most intense motivation to 1.
  bool adds_gap_sum = false;        // To the Tchebycheff distance.
  // Taken off a candidate's Executable Intensity.
  double authored_bonus = 0;
  double idle_bonus = 0;       // For idling where an authored rule proposes something.
  double incumbent_bonus = 0;  // From exploration 1 up. It only steadies the noise.
  // The part of the authored bonus that depends on the intensity of the rule's motivation, and the
  // experience over which that fades, as learned strengths take over.
  double intensity_bonus = 0;
  double prior_experience = 1;

  bool backs_off = false;  // From an action that is refused again and again.

  Noise noise = Noise::kGumbel;
  double noise_scale = 1;
  double noise_hold = 0;           // How long a draw lasts at most, in game seconds.
  double hold_scatter = 0;         // A draw's hold is longer by up to this share, at random.
  bool redraws_on_change = false;  // See Redraw.
  bool keeps_focus = false;        // See AddNoise.

  double tick_length = 0;  // Of OpenCredit's ticks, if the learner uses them; for prefetching.
};

// While there is nothing to explore for, Gumbel noise overturns no wider gap than this. It is below
// 4, which is what a plain preference of the designer's is worth against a running action.
inline constexpr float kWidestCalmGap = 3.8F;

// Where leaving a channel unused is a candidate.
enum class Idling : uint8_t { kNever, kIfAllWorse, kAlways };

// One instance serves all brains of an archetype version, on any threads, so it is immutable: what
// it learns goes into Knowledge, and what it remembers of an NPC into NpcState.
class LearningAlgorithm {
 public:
  virtual ~LearningAlgorithm() = default;

  virtual LearnerTraits Traits(const ArchetypeSpec& spec, const Vocabulary& vocabulary) const = 0;
  // Whether the brain has a reason to try what its rules think clearly worse.
  virtual bool Explores(const Context&, const Knowledge&) const { return true; }
  virtual Idling IdlingIn(const Context&, const Knowledge&) const { return Idling::kNever; }

  // The game time from which a frame must reach the learner, even if it changes nothing.
  virtual double NextDue(const Knowledge&, const NpcState&) const {
    return -std::numeric_limits<double>::infinity();
  }
  // Whether such frames teach nothing either, unless they end a stint.
  virtual bool IsDormant(const NpcState& /*npc*/) const { return false; }
  // For one that was, and whose credit has just begun anew.
  virtual void StayDormant(NpcState& /*npc*/) const {}

  // A frame calls the next five in this order, unless it is still or the NPC is frozen.

  // Before the NPC takes in the frame: learns from the time since its last, in which nothing
  // changed. Returns true to make the frame a decision point.
  virtual bool PassTime(const Context&, Knowledge&, NpcState&) const { return false; }

  // In every frame, with its rewards in scratch.activity. `first_signal` says that some signal has
  // arrived for the first time. Returns true to make the frame a decision point.
  virtual bool Observe(const Context& context, bool first_signal, Knowledge& knowledge,
                       NpcState& npc) const = 0;
  // At a decision point, before the rules are matched.
  virtual void BeforeMatching(const Context&, Knowledge&, NpcState&) const {}
  // With the proposals in the scratch. Returns true if it added rules, which are then matched too.
  virtual bool AfterMatching(const Context&, Knowledge&) const { return false; }
  // With the picks in the scratch, once they are running.
  virtual void AfterDecision(const Context& context, Knowledge& knowledge, NpcState& npc) const = 0;

  // At a reset or a death: learns from all open credit, and links nothing before with what follows.
  virtual void SettleCredit(const Context& context, Knowledge& knowledge, NpcState& npc) const = 0;
  // Forgets the open credit of an action that the game never started.
  virtual void WithdrawCredit(const Running& refused, NpcState& npc) const = 0;

  // If LearnerTraits::fits: learns from what members went through elsewhere, and does all that
  // their frames left undone. Of more than `most_choices` in a group, it takes an even sample.
  virtual void Absorb(const Context&, std::span<const Experience* const>, uint32_t /*most_choices*/,
                      Knowledge&) const {}

  // Weakens a motivation's rules, so that the brain explores again.
  virtual void Reheat(const Layout& layout, int motivation, Knowledge& knowledge) const = 0;
  // Carries one rule's tally into `tally`, which is of the new version and all zeros.
  virtual void MigrateTally(const Migration&, std::span<const uint32_t> /*old*/,
                            std::span<uint32_t> /*tally*/) const {}
};

// The learner that a checked spec names. The table is in engine/learners.cc.
std::unique_ptr<const LearningAlgorithm> MakeLearner(const ArchetypeSpec& spec);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_LEARNING_ALGORITHM_H_
