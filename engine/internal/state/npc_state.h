// What one NPC perceives and is doing, and the credit that it has yet to settle.

#ifndef MHICS_ENGINE_INTERNAL_STATE_NPC_STATE_H_
#define MHICS_ENGINE_INTERNAL_STATE_NPC_STATE_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mhics/engine/internal/base/containers.h"
#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/base/short_numbers.h"
#include "mhics/engine/internal/state/layout.h"
#include "mhics/engine/internal/state/trials.h"
#include "mhics/engine/last_input.h"
#include "mhics/engine/observation.h"

namespace mhics::internal {

// Deadlines are sums of game times, which are rarely exact: 0.1 + 0.2 is past 0.3.
constexpr bool Reached(double now, double deadline) { return now + kTimeSlack >= deadline; }

// One jump of the clock is a pause or a new round. So many in a row are a fault of the game's.
inline constexpr uint8_t kJumpsInClockFault = 3;

// What every frame reads lies within NpcState itself, unless the archetype is a large one.
using Perceptions = absl::InlinedVector<Sensed, 16>;
template <typename T>
using ByMotivation = absl::InlinedVector<T, 3>;

// An action that the brain chose, or the current step of a running sequence.
struct Running {
  static constexpr int16_t kNone = -1;

  bool is_step() const { return sequence != kNone; }
  int chosen() const { return is_step() ? sequence : ref.action; }

  ActionRef ref;
  double started_at = 0;
  uint32_t choices = 0;      // How many choices of it have opened credit since it started.
  int priority = 0;          // With which it was chosen. A sequence keeps it to its end.
  int16_t sequence = kNone;  // For a step: the outermost sequence, which is the one chosen.
  uint8_t step = 0;          // For a sequence: the position of its current step.
  bool pending = false;      // It is due to start, and the game has not been told yet.
};

using RunningList = absl::InlinedVector<Running, 2>;  // In RunningOrder.

inline std::pair<int, int> RunningOrder(const Running& running) {
  return {running.ref.action, running.chosen()};
}

// The action that a sequence has got to; unset for any other action.
inline std::optional<int> CurrentStep(const ArchetypeSpec& spec, const Running& running) {
  const std::vector<int>& steps = spec.actions[running.ref.action].steps;
  return steps.empty() ? std::nullopt : std::optional(steps[running.step]);
}

// An action that has just failed, and is not tried again for a while.
struct Backoff {
  ActionRef ref;     // Without a target: on every target.
  int refusals = 0;  // In a row.
  double until = 0;
};

inline constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

struct Cooldown {
  int action = 0;
  double ended_at = 0;
};

// The noise of the actions that compete for one channel, held so that they run to their end.
struct Draw {
  uint64_t key = 0;
  double drawn_at = 0;
  bool due = true;        // Draw anew at the next decision.
  bool finishes = false;  // The game has reported the end of an action on this channel.
  // A lapse; see frame/skill.h.
  bool slips = false;
  float pause = 0;  // In game seconds.

  bool lapses() const { return slips || pause > 0; }
  // NPCs that spawn together would otherwise all change their minds in the same frames.
  double Expiry(const LearnerTraits& traits) const {
    if (pause > 0) return drawn_at + pause;
    return drawn_at + traits.noise_hold * (1 + traits.hold_scatter * Uniform(key));
  }
};

// How far a candidate was chosen beyond its probability: [chosen] - p.
class Share {
 public:
  static constexpr int kUnit = 4095;  // A share of 1.

  Share() = default;
  // `units` is from -kUnit to kUnit.
  Share(int action, int slot, int units)
      : bits_(static_cast<uint32_t>(action | slot << kSlotShift | units * (1 << kUnitsShift))) {}

  int action() const { return static_cast<int>(bits_ % (1 << kSlotShift)); }
  int slot() const { return static_cast<int>(bits_ % (1 << kUnitsShift) >> kSlotShift); }
  int units() const { return static_cast<int32_t>(bits_) >> kUnitsShift; }
  float value() const { return static_cast<float>(units()) * (1.0F / kUnit); }

 private:
  static constexpr int kSlotShift = 10;
  static constexpr int kUnitsShift = 19;
  static_assert(kMaxActions <= 1 << kSlotShift && kMaxTargets < 1 << (kUnitsShift - kSlotShift));

  uint32_t bits_ = 0;
};

// A choice whose consequences are still arriving.
struct OpenChoice {
  static constexpr uint16_t kOngoing = UINT16_MAX;

  uint32_t tick = 0;  // In which it was made.
  uint32_t share_count = 0;
  uint16_t chosen = 0;  // The first action that was picked in its group, or else idling.
  uint16_t target_count = 0;
  uint16_t duration = kOngoing;  // Ticks from the choice to the next draw on its channels.
  bool refused = false;
  // A choice that was all but certain says little. Only one in two to the power of this was kept,
  // and its shares were multiplied by as much.
  uint8_t thinning = 0;
  uint8_t incumbents = 0;  // Its first so many shares are of actions that were running.
};

// A member's account against its brain's RewardCap.
struct Claim {
  double size = 0;     // Of its rewards in this period.
  double saved = 0;    // What it left of the limit in earlier ones.
  uint32_t began = 0;  // RewardCap::count when the period began.
};

// A stretch of play by the learned strengths, or by the baseline. See actor_critic/floor.h.
struct Stint {
  bool baseline = false;
  bool had_choice = false;     // Some decision had a candidate.
  uint32_t length = 0;         // In ticks; 0 between stints.
  uint32_t ticks = 0;          // So far.
  double number = 0;           // Of the next. It ascends; with the game's clock, where it can.
  uint32_t round = 0;          // The Floor's, when it began.
  float share = 0;             // The chance with which it went to the baseline.
  std::vector<double> totals;  // By motivation, over its ticks: the reward, or the negated need.
  bool atypical = false;       // It was played at a skill below 1, or its member left.

  // The rest is for members; see trials/race.h.
  uint64_t unit = 0;   // What it shares with the stints of its cohort; 0 outside the trials.
  uint32_t epoch = 0;  // That of the Trials, when it began.
  double ends_at = std::numeric_limits<double>::infinity();
  // Its first ticks still show the variations of the stint before, and count for no trial.
  uint32_t washout = 0;
  std::vector<double> washed_totals;  // `totals` after those; empty until then.
  std::vector<double> own_totals;     // Since then, the part of `totals` that came from `own`.
  std::optional<Variation> idea;
  float idea_wait = 0;
};

// The actor_critic learner's memory of the recent past. It counts time in ticks.
struct OpenCredit {
  bool started = false;
  uint32_t tick = 0;
  double tick_began_at = 0;
  ByMotivation<double> tick_rewards;             // So far.
  Perceptions tick_perceptions;                  // When the tick began.
  absl::InlinedVector<uint32_t, 4> quiet_ticks;  // By motivation: since its last reward.
  std::vector<Claim> claimed;                    // By motivation.
  std::vector<float> trace;                      // By literal.
  std::vector<uint8_t> tick_targets;  // By target literal: how many had it when the tick began.
  Stint stint;
  // The critic's error for each motivation, in each closed tick since the oldest open choice.
  Fifo<float> errors;

  // Oldest first. Each choice has its run in the three queues after it.
  Fifo<OpenChoice> choices;
  // By motivation, the part of the tick's error that came before the choice; then the same for its
  // end.
  Fifo<ShortFloat> prior_errors;
  Fifo<Sensed> perceptions;  // Its own, then those of each target.
  Fifo<Share> shares;
  size_t ended = 0;  // A hint for searches: at least so many of the oldest choices have ended.
};

// The paper learner's watch over one rule that has been active.
struct Activation {
  int motivation = 0;
  uint32_t serial = 0;
  int action = 0;
  std::optional<double> active_since;
  std::optional<double> due_at;  // Of the next evaluation.
  double reference_time = 0;     // Where the slope starts.
  double reference_level = 0;
  std::vector<Sensed> perceptions;  // Own and target's, when the evaluation was set.
};

struct NpcState {
  NpcState(const Layout& layout, uint64_t seed);

  Situation situation() const {
    return {perceptions.data(), target_perceptions.data(), static_cast<int>(targets.size())};
  }
  // The slot of Eligibility in which `ref` is matched; -1 if its target is gone.
  int SlotOf(const ActionRef& ref) const;
  ActionRef RefOf(int action, int slot) const {
    return slot == 0 ? ActionRef{action} : ActionRef{action, targets[slot - 1]};
  }
  // Makes the next frame a decision point.
  void DecideAtOnce() { wake_at = -std::numeric_limits<double>::infinity(); }
  // Moves its clock on over still frames, if `time` is later.
  void KeepStill(double time) {
    if (!last_time || time <= *last_time) return;
    last_time = time;
    clock_jumps = 0;
  }
  void DropCredit() {
    // GCC takes `credit = {}` for a read of the spare room in its inlined arrays.
    std::destroy_at(&credit);
    std::construct_at(&credit);
    activations = {};
  }
  bool InControlGroup(const ArchetypeSpec& spec) const {
    return control_hash < spec.learning.control_group;
  }
  bool HasClockFault() const { return clock_jumps == kJumpsInClockFault; }
  // What the game carries out, which is no sequence but its step.
  std::vector<ActionRef> RunningRefs(const Layout& layout) const;
  // Null in slot 0.
  const Sensed* TargetIn(int slot) const {
    if (slot == 0) return nullptr;
    return target_perceptions.data() + (slot - 1) * (target_perceptions.size() / targets.size());
  }
  size_t HeapBytes() const;

  // A frame that decides nothing reads no further than `credit.tick_rewards`.
  bool member = false;  // Of a shared brain.
  bool busy = true;  // Its next frame will probably decide or close a tick. Only for prefetching.
  bool watching = false;    // In its last frame, the game's own AI was in charge.
  uint8_t clock_jumps = 0;  // Since game time last passed; at most kJumpsInClockFault.
  double control_hash = 1;  // The ControlHash of its id; 1 is in no control group.
  uint64_t rollout = 0;     // The id of the one during which it spawned.
  // Whose rules it plays by, frozen, in place of its brain's. It is not stored.
  std::shared_ptr<const Knowledge> stand_in;
  std::optional<double> skill;  // As the game set it.
  std::optional<double> last_time;
  double wake_at = -std::numeric_limits<double>::infinity();  // The next decision, at the latest.
  Perceptions perceptions;
  absl::InlinedVector<uint64_t, 4> targets;  // Ascending.
  absl::InlinedVector<Sensed, 24> target_perceptions;
  std::vector<ActionRef> unavailable;  // Ascending.
  ByMotivation<LastSignals> last_signals;
  RunningList running;
  std::vector<Activation> activations;  // By ascending motivation and serial.
  OpenCredit credit;

  std::vector<Cooldown> cooldowns;
  std::vector<Backoff> backoffs;
  // If Layout::derives, one beside each of `perceptions` and then of `target_perceptions`: the last
  // number sent, or when a timer started. Otherwise kNoNumber.
  std::vector<double> numbers;
  uint64_t generator;
  uint64_t focus;                      // The key of the noise that tells targets apart.
  absl::InlinedVector<Draw, 2> draws;  // By channel.

  std::string cohort;
  std::optional<float> encounter_skill;  // Its brain's, on average of late.
  double skill_averaged_at = 0;          // Neither is stored.
  uint64_t counted_unit = 0;             // As which a rollout has counted it. It is not stored.

  // What the last decision started from, so that it can be worked through again.
  double decided_at = 0;
  RunningList incumbents;
  ByMotivation<double> intensities;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_NPC_STATE_H_
