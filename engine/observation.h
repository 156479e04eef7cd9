// What one NPC perceives in one frame, and what its brain answers. Perceptions, actions and
// motivations are named by their positions in the archetype's spec.

#ifndef MHICS_ENGINE_OBSERVATION_H_
#define MHICS_ENGINE_OBSERVATION_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mhics/engine/archetype_spec.h"

namespace mhics {

// Game times that differ by less than this many seconds count as the same.
inline constexpr double kTimeSlack = 1e-6;

// An action, with its target if it takes one.
struct ActionRef {
  int action = 0;
  std::optional<uint64_t> target;

  auto operator<=>(const ActionRef&) const = default;
};

// Whether one of `entries` names `action`. An entry without a target stands for every target.
bool Lists(std::span<const ActionRef> entries, const ActionRef& action);

// An action, and the game time at which it started or ended.
struct TimedAction {
  ActionRef ref;
  double time = 0;

  bool operator==(const TimedAction&) const = default;
};

// What a brain keeps of its NPC that the game cannot tell from the replies: memory, timers, and how
// far each sequence has got.
struct Blackboard {
  struct Sequence {
    TimedAction action;  // With the time at which it started.
    int step = 0;        // The position of its current step.
    int priority = 0;
  };

  std::vector<Assignment> memory;
  // By the timer's position among the perceptions: when it started. Unset if it has not.
  std::vector<std::pair<int, std::optional<double>>> timers;
  std::vector<Sequence> sequences;  // Those that are steps of others included.
  std::vector<TimedAction> ended;   // The sequences whose cooldowns may not be over.
  // It was not begun from the brain's own, so what is still as at birth says nothing.
  bool from_blank = false;
};

// Keys and their values, as two columns of one length, so that a packed frame is read in place.
struct Readings {
  std::span<const uint32_t> keys;
  std::span<const double> values;
};

enum class SignalField : uint8_t { kOwn = 0, kRival = 1, kNeed = 2, kPersonality = 3 };
inline constexpr uint32_t kSignalFields = 4;

// The key of one motivation's field in Observation::signals.
constexpr uint32_t SignalKey(int motivation, SignalField field) {
  return static_cast<uint32_t>(motivation) * kSignalFields + static_cast<uint32_t>(field);
}

// A view: it owns nothing, and the brain keeps no pointer into it.
struct Observation {
  double time = 0;  // The game's clock, in seconds.

  // A value is 0 or 1 for a bool, a position for a list of values, and otherwise the number itself.
  // What is left out keeps its last value.
  Readings perceptions;
  Readings signals;

  // Everyone the NPC could act on now, in any order. Target i has the next target_sizes[i] entries
  // of target_perceptions.
  std::span<const uint64_t> targets;
  std::span<const uint32_t> target_sizes;
  Readings target_perceptions;

  // An entry without a target stands for that action on every target.
  std::span<const ActionRef> unavailable;
  std::span<const ActionRef> finished;
  std::span<const ActionRef> refused;

  bool reset = false;

  // The NPC has been acting without this brain. The time and signals since the brain's last frame
  // earn no credit, and the brain goes on from `running` and `ended`, which need `resume`.
  bool resume = false;
  std::span<const TimedAction> running;  // Before this frame's `finished` and `refused`.
  std::span<const TimedAction> ended;    // Those whose cooldowns may not be over.
  // With `resume`: overwrites what it names, and all sequences. Without one, a sequence goes on if
  // its current step is among `running`.
  const Blackboard* blackboard = nullptr;

  // The game's own AI is in charge, and runs `did` after this frame. The decision says what the
  // brain would have done in its place, and nothing is learned.
  bool watch = false;
  std::span<const ActionRef> did;

  std::optional<bool> won;  // The outcome of an encounter that has ended.
  // These two last until they are sent again.
  std::optional<std::string_view> cohort;
  std::optional<double> skill;
  // The NPC was left out of frames up to this time, which would have repeated its last one.
  std::optional<double> still_until;
};

// Builds an Observation and owns its columns. Reuse one, and it stops allocating.
class ObservationBuilder {
 public:
  // Empties the builder for a new frame.
  ObservationBuilder& Begin(double time);

  ObservationBuilder& Perceive(int perception, double value);
  ObservationBuilder& Signal(int motivation, SignalField field, double value);
  ObservationBuilder& AddTarget(uint64_t id);
  // Describes the target added last.
  ObservationBuilder& PerceiveTarget(int target_perception, double value);
  ObservationBuilder& Unavailable(ActionRef action);
  ObservationBuilder& Finished(ActionRef action);
  ObservationBuilder& Refused(ActionRef action);
  ObservationBuilder& Reset();
  ObservationBuilder& Resume();
  ObservationBuilder& Running(TimedAction action);
  ObservationBuilder& Ended(TimedAction action);
  ObservationBuilder& Watch();
  ObservationBuilder& Did(ActionRef action);  // Implies Watch.
  ObservationBuilder& Outcome(bool won);
  ObservationBuilder& Cohort(std::string_view cohort);
  ObservationBuilder& Skill(double skill);
  ObservationBuilder& StillUntil(std::optional<double> time);
  // Takes over all of `seen` that names no perception, motivation or action.
  ObservationBuilder& CopyUnnamed(const Observation& seen);

  // Valid until the builder next changes.
  Observation View() const;

 private:
  struct Columns {
    std::vector<uint32_t> keys;
    std::vector<double> values;

    void Add(uint32_t key, double value);
    void Clear();
  };

  double time_ = 0;
  Columns perceptions_;
  Columns signals_;
  std::vector<uint64_t> targets_;
  std::vector<uint32_t> target_sizes_;
  Columns target_perceptions_;
  std::vector<ActionRef> unavailable_;
  std::vector<ActionRef> finished_;
  std::vector<ActionRef> refused_;
  bool reset_ = false;
  bool resume_ = false;
  std::vector<TimedAction> running_;
  std::vector<TimedAction> ended_;
  bool watch_ = false;
  std::vector<ActionRef> did_;
  std::optional<bool> won_;
  bool has_cohort_ = false;
  std::string cohort_;
  std::optional<double> skill_;
  std::optional<double> still_until_;
};

struct ChosenAction {
  ActionRef ref;
  bool started = false;  // It begins in this frame.

  bool operator==(const ChosenAction&) const = default;
};

// Both lists are in the order of the archetype's actions.
struct Decision {
  std::vector<ChosenAction> actions;  // The complete set to run now; no two share a resource.
  std::vector<ActionRef> stopped;     // Were running and must stop, before any action starts.

  bool operator==(const Decision&) const = default;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_OBSERVATION_H_
