#ifndef MHICS_TOOLS_ARENA_DRIVER_H_
#define MHICS_TOOLS_ARENA_DRIVER_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics::arena {

struct KnownRule {
  std::string text;  // "if ... then ..."
  std::string action;
  double strength = 0;
  double use = 0;
  double eval = 0;  // The paper learner's evaluation time, in game seconds; otherwise 0.
  bool authored = false;
  std::string name;
};

struct KnownMotivation {
  std::string name;
  std::vector<KnownRule> rules;
};

// What one NPC's brain holds at the end of a match.
struct Knowledge {
  std::string id;
  std::vector<KnownMotivation> motivations;
};

// One motivation's Motivational Intensity.
struct Intensity {
  std::string motivation;
  double value = 0;
  std::optional<double> tie;  // The value when own and rival score alike. Unset for a need.
};

// `value` is the Motivation Value, which is a half at a tie.
inline Intensity IntensityOf(const MotivationSpec& motivation, double personality, double value) {
  Intensity intensity = {.motivation = motivation.name, .value = personality * value};
  if (motivation.signal == Signal::kScore) intensity.tie = personality / 2;
  return intensity;
}

// Decides for one side's NPCs: brains in this process, brains on a server, or scripts. For one
// thread.
class Driver {
 public:
  virtual ~Driver() = default;

  // The archetype whose positions observations and decisions use.
  virtual const std::shared_ptr<const Archetype>& archetype() const = 0;

  // One observation and one decision for each NPC, always in the same order.
  virtual absl::Status Decide(std::span<const Observation> observations,
                              std::span<Decision> decisions) = 0;

  // The first NPC's, after a frame; none for scripts.
  virtual absl::StatusOr<std::vector<Intensity>> Intensities() { return std::vector<Intensity>(); }

  // Ends the match. Returns what each NPC knows; nothing for scripts.
  virtual absl::StatusOr<std::vector<Knowledge>> Finish() = 0;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_DRIVER_H_
