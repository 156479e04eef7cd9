#include <algorithm>
#include <limits>
#include <tuple>

#include "mhics/engine/internal/frame/selection.h"

namespace mhics::internal {
namespace {

constexpr float kIdleYieldToFreeActions = 0.3F;

void Weigh(const Context& context, const NpcState& npc) {
  std::vector<double>& weights = context.scratch.weights;
  Assign(npc.intensities, weights);
  if (!context.layout.traits.normalizes_weights) return;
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

// Strengths start at 0, where no weight could tell two motivations apart. So until its rules have
// experience, a candidate yields to the rival that the most intense motivation proposes.
void YieldToIntensity(const Context& context) {
  const std::vector<Proposals::Claim>& claims = context.scratch.proposals.claims;
  std::vector<Candidate>& candidates = context.scratch.candidates;
  std::vector<int>& leaders = context.scratch.order;  // The cell that leads on each channel.
  leaders.assign(context.layout.channel_count(), -1);
  const auto rank = [&](int cell) {
    const Proposals::Claim& claim = claims[cell];
    return std::tuple(claim.priority, claim.intensity, -claim.prior);
  };
  for (const Candidate& candidate : candidates) {
    if (!candidate.authored) continue;
    for (const int channel : context.layout.actions[candidate.action].channels) {
      int& leader = leaders[channel];
      if (leader < 0 || rank(candidate.cell) > rank(leader)) leader = candidate.cell;
    }
  }
  for (Candidate& candidate : candidates) {
    if (!candidate.authored) continue;
    const Proposals::Claim& own = claims[candidate.cell];
    for (const int channel : context.layout.actions[candidate.action].channels) {
      const Proposals::Claim& leader = claims[leaders[channel]];
      if (leader.priority != own.priority || leader.intensity <= own.intensity) continue;
      const float prior = std::min(own.prior, leader.prior);
      if (prior == kNoPrior) continue;
      candidate.yielded =
          std::max(candidate.yielded, prior * (1 - own.intensity / leader.intensity));
    }
  }
}

// Idling is a candidate that no rule votes for or against.
void AddIdling(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  const Idling usual = context.layout.learner->IdlingIn(context, knowledge);
  Scratch& scratch = context.scratch;
  const double distance = Distance(scratch, Candidate(), context.layout.traits.adds_gap_sum);
  const size_t actions = scratch.candidates.size();
  for (int channel = 0; channel < context.layout.channel_count(); ++channel) {
    const Idling idling = npc.draws[channel].pause > 0 ? Idling::kAlways : usual;
    if (idling == Idling::kNever) continue;
    const int idle = context.layout.IdleOn(channel);
    bool contested = false;
    bool authored = false;
    bool all_worse = true;
    bool all_free = true;
    int priority = context.layout.lowest_priority;
    for (size_t i = 0; i < actions; ++i) {
      const Candidate& rival = scratch.candidates[i];
      if (!context.layout.Conflict(idle, rival.action)) continue;
      contested = true;
      authored |= rival.authored;
      priority = std::max(priority, rival.priority);
      const bool free = context.layout.actions[rival.action].scope == Scope::kFree;
      all_free &= free;
      all_worse &= free ? rival.distance >= distance : rival.distance > distance;
    }
    if (!contested || !(idling == Idling::kAlways || all_worse)) continue;
    Candidate& added = scratch.candidates.emplace_back(Candidate{.action = idle,
                                                                 .authored = authored,
                                                                 .priority = std::min(priority, 0),
                                                                 .distance = distance});
    // Where the rules propose nothing, they mean idling. A brain that still looks for its first
    // reward is left a small chance of finding it.
    if (all_free && idling != Idling::kAlways) {
      added.authored = true;
      added.yielded = context.learning() ? kIdleYieldToFreeActions : 0;
    }
  }
}

}  // namespace

double AuthoredBonus(const Context& context, const Candidate& candidate) {
  if (!candidate.authored) return 0;
  const LearnerTraits& traits = context.layout.traits;
  if (context.layout.IsIdle(candidate.action)) return traits.idle_bonus * (1 - candidate.yielded);
  return traits.authored_bonus - traits.intensity_bonus * candidate.yielded;
}

double IncumbentBonus(const Context& context, const Candidate& candidate) {
  if (!candidate.incumbent) return 0;
  return context.layout.traits.incumbent_bonus * std::min(1.0, context.exploration) +
         candidate.persistence;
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

  for (Candidate& candidate : scratch.candidates) {
    candidate.distance = Distance(scratch, candidate, context.layout.traits.adds_gap_sum);
  }
  if (context.layout.ranks_claims) YieldToIntensity(context);
  AddIdling(context, knowledge, npc);
  for (Candidate& candidate : scratch.candidates) {
    if (candidate.incumbent) {
      // In units of distance, in which a lone motivation's strength counts twice.
      candidate.persistence =
          2 * Persistence(context.spec, context.layout, knowledge, candidate.action);
    }
    candidate.executable_intensity =
        candidate.distance - AuthoredBonus(context, candidate) - IncumbentBonus(context, candidate);
  }
}

}  // namespace mhics::internal
