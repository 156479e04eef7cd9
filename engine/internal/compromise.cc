#include "mhics/engine/internal/compromise.h"

#include <algorithm>
#include <limits>

namespace mhics::internal {
namespace {

constexpr double kAuthoredBonus = 8;
constexpr double kIncumbentBonus = 2;
// For idling where an authored rule proposes something: tried about one time in thirty.
constexpr double kIdleBonus = 4.5;

// The paper weighs by Motivational Intensity itself. actor_critic scales the most intense
// motivation to 1, so that a satisfied NPC does not dissolve into noise.
void Weigh(const Context& context, const NpcState& npc) {
  std::vector<double>& weights = context.scratch.weights;
  Assign(npc.intensities, weights);
  if (context.paper()) return;
  const double greatest = std::max(1e-9, *std::max_element(weights.begin(), weights.end()));
  for (double& weight : weights) weight /= greatest;
}

double ActivationIntensity(const Scratch& scratch, int motivation, const Candidate& candidate) {
  if (candidate.cell < 0) return 0;
  return scratch.weights[motivation] * scratch.proposals.Strength(motivation, candidate.cell);
}

// The Tchebycheff distance. Alone it is blind to every motivation but the worst served, which
// adding the sum of the gaps mends.
double Distance(const Scratch& scratch, const Candidate& candidate, bool plus_sum) {
  double greatest = std::numeric_limits<double>::lowest();
  double sum = 0;
  for (int motivation = 0; motivation < std::ssize(scratch.zenith); ++motivation) {
    const double gap =
        scratch.zenith[motivation] - ActivationIntensity(scratch, motivation, candidate);
    greatest = std::max(greatest, gap);
    sum += gap;
  }
  return plus_sum ? greatest + sum : greatest;
}

// Idling is a candidate that no rule votes for or against. A brain that is not learning, or has had
// no reward to learn from, considers it only where the votes are against every action.
void AddIdling(const Context& context, const Knowledge& knowledge) {
  Scratch& scratch = context.scratch;
  const bool curious =
      context.learning() &&
      std::any_of(knowledge.motivations.begin(), knowledge.motivations.end(),
                  [](const MotivationKnowledge& known) { return known.critic.peak > 0; });
  const double distance = Distance(scratch, Candidate(), /*plus_sum=*/true);
  const size_t actions = scratch.candidates.size();
  for (int channel = 0; channel < context.layout.channel_count(); ++channel) {
    const int idle = context.layout.IdleOn(channel);
    bool contested = false;
    bool authored = false;
    bool all_worse = true;
    for (size_t i = 0; i < actions; ++i) {
      const Candidate& rival = scratch.candidates[i];
      if (!context.layout.Conflict(idle, rival.action)) continue;
      contested = true;
      authored |= rival.authored;
      all_worse &= rival.distance > distance;
    }
    if (!contested || !(curious || all_worse)) continue;
    scratch.candidates.push_back({.action = idle, .authored = authored, .distance = distance});
  }
}

}  // namespace

double AuthoredBonus(const Context& context, const Candidate& candidate) {
  if (context.paper() || !candidate.authored) return 0;
  return context.layout.IsIdle(candidate.action) ? kIdleBonus : kAuthoredBonus;
}

double IncumbentBonus(const Context& context, const Candidate& candidate) {
  return candidate.incumbent && !context.paper() ? kIncumbentBonus : 0;
}

void Compromise(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  Scratch& scratch = context.scratch;
  Weigh(context, npc);
  scratch.zenith.assign(context.layout.motivation_count, 0);
  if (scratch.candidates.empty()) return;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    double best = std::numeric_limits<double>::lowest();
    for (const Candidate& candidate : scratch.candidates) {
      best = std::max(best, ActivationIntensity(scratch, motivation, candidate));
    }
    scratch.zenith[motivation] = best;
  }

  const bool paper = context.paper();
  const bool plus_sum =
      !paper || context.spec.learning.paper.compromise == PaperSettings::Compromise::kMaxPlusSum;
  for (Candidate& candidate : scratch.candidates) {
    candidate.distance = Distance(scratch, candidate, plus_sum);
  }
  if (!paper) AddIdling(context, knowledge);
  for (Candidate& candidate : scratch.candidates) {
    candidate.executable_intensity =
        candidate.distance - AuthoredBonus(context, candidate) - IncumbentBonus(context, candidate);
  }
}

}  // namespace mhics::internal
