#include "mhics/engine/standing.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mhics/engine/internal/actor_critic/floor.h"
#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {
namespace {

double Confidence(double standard_errors) {
  return std::erfc(-standard_errors / std::numbers::sqrt2) / 2;
}

}  // namespace

std::optional<Standing> StandingOf(const Brain& brain) {
  const ArchetypeSpec& spec = brain.archetype()->spec();
  if (!brain.archetype()->layout().traits.fits || !internal::actor_critic::HasBaseline(spec)) {
    return std::nullopt;
  }
  const internal::Knowledge& knowledge = brain.state().knowledge();
  const internal::Floor& floor = knowledge.floor;
  Standing standing = {.stints = floor.stints,
                       .confidence = Confidence(internal::actor_critic::Lead(spec, floor)),
                       .baseline_share = floor.fallen ? 1.0 : 0.0,
                       .fallen = floor.fallen,
                       .fallbacks = floor.fallbacks,
                       .fell_at = floor.fell_at};
  if (brain.mode() != Mode::kFrozen && brain.exploration() > 0) {
    standing.baseline_share = internal::actor_critic::BaselineShare(spec, knowledge);
  }
  return standing;
}

std::optional<Lead> LeadOf(const Brain& brain, int motivation) {
  const internal::Floor& floor = brain.state().knowledge().floor;
  const double error = internal::actor_critic::LeadError(floor, motivation);
  if (std::isinf(error)) return std::nullopt;
  const internal::Comparison& comparison = floor.comparisons[motivation];
  const bool need = brain.archetype()->spec().motivations[motivation].signal == Signal::kNeed;
  const double unit = need ? -1 : internal::HourlyScale(brain.archetype()->layout(), floor);
  return Lead{.learned = unit * comparison.level.mean,
              .baseline = unit * (comparison.level.mean - comparison.lead),
              .error = std::abs(unit) * error,
              .confidence = comparison.lead == 0 ? 0.5 : Confidence(comparison.lead / error)};
}

bool PlaysBaseline(const Brain& brain, const Member* member) {
  return brain.state().PlaysBaseline(member != nullptr ? member->state() : brain.state().npc);
}

DifficultyStanding DifficultyOf(const Brain& brain) {
  const internal::Difficulty& difficulty = brain.state().difficulty;
  return {difficulty.skill, difficulty.outcomes, difficulty.wins.mean};
}

}  // namespace mhics
