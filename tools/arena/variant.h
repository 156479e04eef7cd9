#ifndef MHICS_TOOLS_ARENA_VARIANT_H_
#define MHICS_TOOLS_ARENA_VARIANT_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// The perception that means nothing and takes another of its values in every frame.
inline constexpr const char* kFlicker = "flicker";
inline constexpr int kFlickerValues = 3;
// The number that tells an NPC its place on its side, from 0, as scripts are told.
inline constexpr const char* kSlot = "slot";

// Changes to an archetype, for an experiment. What is unset stays as it is.
struct Variant {
  std::optional<Learner> learner;
  std::optional<Mode> mode;
  std::optional<PaperSettings> paper;
  std::optional<int> motivations;  // Keeps so many, from the first.
  bool empty_rules = false;
  // Each drops the rules that fit all of its parts, which colons separate. A part is the name of a
  // motivation, an action or a rule, or a rule's position in its motivation, from 0.
  std::vector<std::string> without_rules;
  bool flicker = false;
  std::optional<double> trials;
  std::optional<double> difficulty_target;
};

// Fails with kInvalidArgument, also if an entry of `without_rules` fits no rule of any base.
absl::StatusOr<Archetypes> MakeVariants(const Archetypes& bases, const Variant& variant);

// The `paper` learner's constants, changed where the paper's own keep it from learning.
PaperSettings RepairedPaperSettings();

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_VARIANT_H_
