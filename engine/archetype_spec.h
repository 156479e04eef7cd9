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
inline constexpr int kMaxPerceptions = 1024;  // The NPC's own and its targets' together.
inline constexpr int kMaxValues = 255;        // Of one perception.
inline constexpr int kMaxActions = 1024;
inline constexpr int kMaxMotivations = 64;
inline constexpr int kMaxRules = 4096;  // Of one motivation.
inline constexpr int kMaxTargets = 256;
inline constexpr int kMaxNameBytes = 256;   // Of any name, and of an NPC's id.
inline constexpr double kMaxSetting = 1e6;  // Size of a strength, personality, duration or rate.
inline constexpr double kMaxScore = 1e18;   // Size of `own` and `rival`.

struct ValueSpec {
  std::string name;
  std::string was;

  bool operator==(const ValueSpec&) const = default;
};

enum class PerceptionKind : uint8_t { kBool, kValues, kBands };

struct PerceptionSpec {
  std::string name;
  std::string was;
  PerceptionKind kind = PerceptionKind::kBool;
  // The values or bands. For kBool, Archetype::Create fills in "false" and "true".
  std::vector<ValueSpec> values;
  std::vector<double> cuts;  // kBands: ascending, one fewer than the bands.
  double hysteresis = 0;     // kBands, and not for targets, of which nothing is remembered.

  bool operator==(const PerceptionSpec&) const = default;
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

struct ActionSpec {
  std::string name;
  std::string was;
  std::vector<int> uses;
  bool takes_target = false;
  std::vector<Conditions> never;
  double commit = 0;
  double cooldown = 0;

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
  PaperSettings paper;

  bool operator==(const LearningSpec&) const = default;
};

struct ArchetypeSpec {
  std::string name;
  std::vector<std::string> resources;
  std::vector<PerceptionSpec> perceptions;
  std::vector<PerceptionSpec> target_perceptions;
  std::vector<ActionSpec> actions;
  std::vector<MotivationSpec> motivations;
  LearningSpec learning;
  // Set by ExportArchetype: the strengths hold what a brain has learned. Differs with its rules.
  std::string export_id;

  bool operator==(const ArchetypeSpec&) const = default;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_ARCHETYPE_SPEC_H_
