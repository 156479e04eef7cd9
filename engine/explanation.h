// Why a brain's NPC is doing what it does: its last decision, through all four levels.

#ifndef MHICS_ENGINE_EXPLANATION_H_
#define MHICS_ENGINE_EXPLANATION_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

struct Explanation {
  // Each perception's value by position; unset if it was never sent.
  using Values = std::vector<std::optional<int>>;

  // Beside those, if the archetype keeps numbers: as of the last frame, each number or timer.
  using Numbers = std::vector<std::optional<double>>;

  struct Target {
    uint64_t id = 0;
    Values perceptions;
    Numbers numbers;
  };

  // Level I.
  struct Motivation {
    double personality = 0;
    double intensity = 0;       // Personality times Motivation Value.
    double weight = 0;          // What its rules' strengths are multiplied by.
    double zenith = 0;          // Its greatest Activation Intensity among the candidates.
    std::optional<double> own;  // Or its need, as last sent.
    std::optional<double> rival;
  };

  // Level II: what one motivation makes of one option.
  struct Support {
    std::vector<LearnedRule> rules;  // The eligible ones.
    double activation_intensity = 0;
  };

  enum class Verdict : uint8_t {
    kChosen,
    kOutbid,  // A better candidate took a resource that it needs.
    // The rest were no candidates.
    kNever,
    kUnavailable,
    kCooldown,
    kUnproposed,    // No rule matched.
    kOutsideRules,  // No authored rule matched, and it may not be chosen without one.
    kRequires,
    kBackoff,    // It has just been refused again, or timed out.
    kFirstStep,  // The first step of a sequence could not start.
  };

  // An action with one target, or leaving resources unused.
  struct Option {
    std::optional<ActionRef> action;  // Unset for idling.
    std::vector<int> resources;
    std::vector<Support> support;  // By motivation.
    Verdict verdict = Verdict::kUnproposed;
    bool running = false;    // Before this decision.
    bool committed = false;  // It could not be displaced.
    bool midway = false;     // A running sequence, which only a higher priority displaces.
    int priority = 0;
    std::optional<ActionRef> step;  // For a sequence: the action that it runs, or would start with.

    // Level III, for candidates. Among equals, the lowest Executable Intensity plus noise goes
    // first.
    bool pareto = false;        // No candidate is better for one motivation and worse for none.
    double distance = 0;        // From the zenith.
    double authored_bonus = 0;  // For idling: the part of it that idling gets too.
    double running_bonus = 0;
    double executable_intensity = 0;  // The distance less the bonuses.
    double noise = 0;

    // Level IV.
    std::optional<int> outbid_by;  // A position in `options`.
  };

  double time = 0;  // Of the decision, which may be some frames old.
  Mode mode = Mode::kDiscover;
  double exploration = 0;
  bool clock_fault = false;  // See HasClockFault.
  bool baseline = false;     // It went by its archetype's rules alone; see standing.h.
  bool watching = false;     // The game's own AI was in charge.
  bool in_rollout = false;   // It went by another brain's rules.
  bool in_control_group = false;
  double skill = 1;
  bool lapsed = false;  // For lack of skill, noise chose a pause or another action.
  Values perceptions;
  Numbers numbers;
  std::vector<Target> targets;
  std::vector<Motivation> motivations;
  // The candidates, best first, then the rest in the order of the archetype's actions.
  std::vector<Option> options;
  // By resource: the position in `options` of what took it, if anything did.
  std::vector<std::optional<int>> holders;
};

// Works through the last decision again; empty before the first frame. Rules change only at
// decisions, so this is exact, unless the brain has since been steered or migrated, or other
// members have taught it. It then shows what the same moment would give now.
std::optional<Explanation> Explain(const Brain& brain);
std::optional<Explanation> Explain(const Brain& brain, const Member& member);

// Whether the NPC's last three steps in time all went backwards or beyond `max_gap`, as with a
// clock in milliseconds. Each acts as a reset, so nothing is learned. The NPC is `member`, if not
// null.
bool HasClockFault(const Brain& brain, const Member* member);

}  // namespace mhics

#endif  // MHICS_ENGINE_EXPLANATION_H_
