// How an archetype file spells enums and numeric settings, for its reader and its writer.

#ifndef MHICS_CODEC_YAML_ARCHETYPE_WORDS_H_
#define MHICS_CODEC_YAML_ARCHETYPE_WORDS_H_

#include <array>
#include <string_view>
#include <vector>

#include "mhics/codec/yaml/yaml_reader.h"
#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/learners.h"

namespace mhics::internal {

inline constexpr std::string_view kTargetPrefix = "target.";
inline constexpr std::string_view kResetWord = "reset";  // In a timer's `since`.

// Each in the order of its enum's values.
using TwoWords = std::array<std::string_view, 2>;
inline constexpr TwoWords kOriginWords = {"authored", "discovered"};
inline constexpr TwoWords kExploreWords = {"within_rules", "anywhere"};
inline constexpr TwoWords kSignalWords = {"score", "need"};
inline constexpr TwoWords kRewardWords = {"motivation_value", "signal"};
inline constexpr TwoWords kSlopeFromWords = {"evaluation", "activation"};
inline constexpr TwoWords kCompromiseWords = {"max", "max_plus_sum"};
inline constexpr std::array<std::string_view, 3> kModeWords = {"discover", "tune", "frozen"};

inline std::vector<std::string_view> LearnerWords() {
  static const auto* const kNames = new std::vector(LearnerNames());
  return {kNames->begin(), kNames->end()};
}

inline constexpr NumberRange kAnySetting = {.min = -kMaxSetting, .max = kMaxSetting};
inline constexpr NumberRange kZeroOrMore = {.min = 0, .max = kMaxSetting};
inline constexpr NumberRange kAboveZero = {.min = 0, .max = kMaxSetting, .above_min = true};
inline constexpr NumberRange kCutRange = {.min = -kMaxScore, .max = kMaxScore};
inline constexpr NumberRange kRate = {.min = 0, .max = 1};

template <typename Spec>
struct NumberSetting {
  std::string_view key;
  double Spec::*field = nullptr;
  NumberRange range;
};

inline constexpr std::array<NumberSetting<ActionSpec>, 4> kActionNumbers = {{
    {"commit", &ActionSpec::commit, kZeroOrMore},
    {"cooldown", &ActionSpec::cooldown, kZeroOrMore},
    {"timeout", &ActionSpec::timeout, kAboveZero},
    {"persistence", &ActionSpec::persistence, kZeroOrMore},
}};

inline constexpr std::array<NumberSetting<LearningSpec>, 4> kLearningNumbers = {{
    {"exploration", &LearningSpec::exploration, kZeroOrMore},
    {"horizon", &LearningSpec::horizon, kAboveZero},
    {"max_gap", &LearningSpec::max_gap, kAboveZero},
    {"control_group", &LearningSpec::control_group, kRate},
}};

inline constexpr std::array<NumberSetting<PaperSettings>, 8> kPaperNumbers = {{
    {"learning_rate", &PaperSettings::learning_rate, kRate},
    {"eval_rate", &PaperSettings::eval_rate, kRate},
    {"initial_eval", &PaperSettings::initial_eval, kZeroOrMore},
    {"min_eval", &PaperSettings::min_eval, kZeroOrMore},
    {"initial_strength", &PaperSettings::initial_strength, kAnySetting},
    {"covering_strength", &PaperSettings::covering_strength, kAnySetting},
    {"noise", &PaperSettings::noise, kZeroOrMore},
    {"noise_hold", &PaperSettings::noise_hold, kZeroOrMore},
}};

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_ARCHETYPE_WORDS_H_
