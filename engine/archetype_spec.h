// What a designer says about one kind of NPC, as plain data. Names are already resolved: an entry
// refers to a resource, perception, value or action by its position in the archetype's lists.
// docs/archetypes.md explains each field under its YAML key.

#ifndef MHICS_ENGINE_ARCHETYPE_SPEC_H_
#define MHICS_ENGINE_ARCHETYPE_SPEC_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mhics {

// Limits on one archetype and one NPC's frame. Memory follows actual sizes, not these.
inline constexpr int kMaxResources = 256;
inline constexpr int kMaxPerceptions = 1024;  // Of both lists together.
inline constexpr int kMaxValues = 255;        // Of one perception.
inline constexpr int kMaxActions = 1024;
inline constexpr int kMaxMotivations = 64;
inline constexpr int kMaxRules = 4096;  // Of one motivation.
inline constexpr int kMaxSteps = 256;   // Of one sequence.
inline constexpr int kMaxTargets = 256;
inline constexpr int kMaxNameBytes = 256;   // Of any name, and of an NPC's id.
inline constexpr double kMaxSetting = 1e6;  // Size of a strength, personality, duration or rate.
inline constexpr double kMaxScore = 1e18;   // Size of `own` and `rival`.

struct ValueSpec {
  std::string name;
  std::string was;

  bool operator==(const ValueSpec&) const = default;
};

// Holds when one perception has any of `values`.
struct Condition {
  bool on_target = false;  // Whether `perception` indexes target_perceptions.
  int perception = 0;
  std::vector<int> values;

  bool operator==(const Condition&) const = default;
};

// Holds when every entry holds; at most one entry a perception.
using Conditions = std::vector<Condition>;

// Conditions read values, never numbers. So each comparison and each `pick` in a file becomes a
// *derived* perception of two values, which rules match and learn from like any other.
enum class PerceptionKind : uint8_t {
  kBool,
  kValues,
  kBands,
  kNumber,
  kTimer,
  kThreshold,  // Value 0: `number` is below its one cut. Value 1: it is at least that.
  kPick,       // Value 1: of the targets that meet `among`, this one has the lowest `number`.
};

// In each list, those that the game sends come first, and the derived ones last.
struct PerceptionSpec {
  bool is_derived() const {
    return kind == PerceptionKind::kThreshold || kind == PerceptionKind::kPick;
  }
  bool is_sent() const { return !memory && kind != PerceptionKind::kTimer && !is_derived(); }
  bool is_number() const {
    return kind == PerceptionKind::kBands || kind == PerceptionKind::kNumber ||
           kind == PerceptionKind::kTimer;
  }

  std::string name;  // Archetype::Create gives a derived one the name of its number.
  std::string was;
  PerceptionKind kind = PerceptionKind::kBool;
  // The values or bands. For other kinds, Archetype::Create fills them in.
  std::vector<ValueSpec> values;
  std::vector<double> cuts;  // kBands: ascending, one fewer than the bands.
  double hysteresis = 0;     // kBands, and not for targets, of which nothing is remembered.
  bool memory = false;       // kBool and kValues: the brain keeps it, and actions set it.

  int number = 0;  // Derived: the position of its number in the same list.
  // kTimer: whose finish restarts it; unset for a reset. kPick: what the target is picked for.
  std::optional<int> action;
  bool highest = false;  // kPick: in place of the lowest.
  Conditions among;      // kPick: on the target alone.

  bool operator==(const PerceptionSpec&) const = default;
};

// A value for one of the NPC's memories.
struct Assignment {
  int perception = 0;
  int value = 0;

  auto operator<=>(const Assignment&) const = default;
};

enum class Explore : uint8_t { kWithinRules, kAnywhere };

struct ActionSpec {
  std::string name;
  std::string was;
  // To these two, Archetype::Create adds what the steps need.
  std::vector<int> uses;
  bool takes_target = false;
  std::vector<Conditions> never;
  double commit = 0;
  double cooldown = 0;
  Conditions required;  // The key `requires`.
  double timeout = 0;   // 0 for none.
  std::vector<int> steps;
  std::vector<Assignment> sets;
  std::optional<Explore> explore;
  double persistence = 0;  // A strength that it has for as long as it runs.

  bool operator==(const ActionSpec&) const = default;
};

enum class Origin : uint8_t { kAuthored, kDiscovered };

struct RuleSpec {
  std::string name;
  Conditions when;
  int action = 0;
  std::optional<double> strength;  // Unset: the learner's starting strength.
  Origin origin = Origin::kAuthored;
  // Ignored wherever an authored rule for the same action matches in the same motivation. Covering
  // rules and their descendants are such. Only for discovered rules.
  bool fallback = false;
  // These two are only for authored rules.
  int priority = 0;
  // From 0 to 1: how far the intensity of its motivation decides for it until it has experience.
  // Unset: 1, unless it has a strength.
  std::optional<double> prior;

  bool operator==(const RuleSpec&) const = default;
};

enum class Signal : uint8_t { kScore, kNeed };

struct MotivationSpec {
  std::string name;
  std::string was;
  Signal signal = Signal::kScore;
  double personality = 1;
  std::vector<RuleSpec> rules;

  bool operator==(const MotivationSpec&) const = default;
};

enum class Learner : uint8_t { kActorCritic, kPaper };
enum class Mode : uint8_t { kDiscover, kTune, kFrozen };

// The constants of the `paper` learner. Each default is the paper's, where it gives one.
struct PaperSettings {
  enum class Reward : uint8_t { kMotivationValue, kSignal };
  enum class SlopeFrom : uint8_t { kEvaluation, kActivation };
  enum class Compromise : uint8_t { kMax, kMaxPlusSum };

  double learning_rate = 0.25;  // Widrow-Hoff rate of strengths; 0 to 1.
  double eval_rate = 0.25;      // Widrow-Hoff rate of Eval; 0 to 1.
  double initial_eval = 20;     // Game seconds.
  double min_eval = 0;          // Game seconds.
  double initial_strength = 1e-5;
  double covering_strength = -1;
  double noise = 0.1;      // In deviations of the Executable Intensities.
  double noise_hold = 10;  // Longest time for which one draw of noise lasts, in game seconds.
  Reward reward = Reward::kMotivationValue;
  SlopeFrom slope_from = SlopeFrom::kEvaluation;
  Compromise compromise = Compromise::kMax;

  bool operator==(const PaperSettings&) const = default;
};

struct LearningSpec {
  Learner learner = Learner::kActorCritic;
  Mode mode = Mode::kDiscover;
  double exploration = 1;
  double horizon = 15;
  double max_gap = 300;
  int max_rules = 200;       // Of one motivation; from 10 to kMaxRules.
  double control_group = 0;  // The share of NPCs that play frozen by the listed rules; 0 to 1.
  std::optional<Explore> explore;  // For the actions that do not say.
  std::optional<double> trials;    // The share of a shared brain's play; unset if it adapts.
  PaperSettings paper;

  bool operator==(const LearningSpec&) const = default;
};

inline constexpr double kMaxExpiry = 1e10;  // Three centuries.

struct ArchetypeSpec {
  std::string name;
  std::vector<std::string> resources;
  std::vector<PerceptionSpec> perceptions;
  std::vector<PerceptionSpec> target_perceptions;
  std::vector<ActionSpec> actions;
  std::vector<MotivationSpec> motivations;
  LearningSpec learning;
  std::optional<double> difficulty_target;  // The share of encounters to win.
  // Seconds of a server's clock after which a brain that nobody has attached is deleted.
  std::optional<double> expire_after;
  // Set by ExportArchetype: the strengths hold what a brain has learned. Differs with its rules.
  std::string export_id;
  // The name of its base, and the keys that its own file gives, as YAML. The other fields hold the
  // two merged, so only a patch of the base reads these.
  std::string extends;
  std::string overrides;

  bool operator==(const ArchetypeSpec&) const = default;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_ARCHETYPE_SPEC_H_
