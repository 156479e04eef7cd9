#include <algorithm>
#include <cmath>
#include <optional>

#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/frame/selection.h"

namespace mhics::internal {
namespace {

constexpr double kShortestHold = 1;
constexpr size_t kDrawsInBlock = 4;

bool Unused(const Layout& layout, const NpcState& npc, int channel) {
  return std::none_of(npc.running.begin(), npc.running.end(), [&](const Running& running) {
    return layout.Conflict(running.ref.action, layout.IdleOn(channel));
  });
}

double Deviation(const std::vector<Candidate>& candidates) {
  const auto count = static_cast<double>(candidates.size());
  double mean = 0;
  for (const Candidate& candidate : candidates) mean += candidate.executable_intensity / count;
  double variance = 0;
  for (const Candidate& candidate : candidates) {
    const double gap = candidate.executable_intensity - mean;
    variance += gap * gap / count;
  }
  return std::sqrt(variance);
}

}  // namespace

void Redraw(const Context& context, bool situation_changed, NpcState& npc) {
  const double longest = context.layout.traits.noise_hold;
  // One key for all, so that the order of the channels does not matter.
  std::optional<uint64_t> key;
  context.scratch.redrawn.assign(npc.draws.size(), 0);
  for (int channel = 0; channel < std::ssize(npc.draws); ++channel) {
    Draw& draw = npc.draws[channel];
    const bool outdated = situation_changed && context.layout.traits.redraws_on_change &&
                          (!draw.finishes || Unused(context.layout, npc, channel)) &&
                          Reached(context.now, draw.drawn_at + kShortestHold);
    if (draw.due || outdated || Reached(context.now, draw.drawn_at + longest)) {
      if (!key) key = NextKey(npc.generator);
      draw = {.key = *key, .drawn_at = context.now, .due = false, .finishes = draw.finishes};
      context.scratch.redrawn[channel] = 1;
    }
  }
}

void AddNoise(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  if (context.exploration == 0) return;
  std::vector<Candidate>& candidates = context.scratch.candidates;
  const LearnerTraits& traits = context.layout.traits;
  const bool gaussian = traits.noise == LearnerTraits::Noise::kGaussian;
  const double scale =
      context.exploration * (traits.noise_scale * (gaussian ? Deviation(candidates) : 1));
  // Whole blocks, for the sake of vector code.
  const size_t padded = (candidates.size() + kDrawsInBlock - 1) / kDrawsInBlock * kDrawsInBlock;
  float* const draws = AtLeast(padded, context.scratch.numbers);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    uint64_t key = knowledge.noise_seeds[candidate.action];
    for (const int channel : context.layout.actions[candidate.action].channels) {
      key += npc.draws[channel].key;
    }
    if (candidate.slot > 0) key += npc.targets[candidate.slot - 1] * kGoldenRatio * 3;
    draws[i] = gaussian ? Gaussian(key) : Uniform(key);
  }
  if (!gaussian) {
    std::fill(draws + candidates.size(), draws + padded, 0.5F);
    for (size_t i = 0; i < padded; ++i) draws[i] = -GumbelOf(draws[i]);
  }
  for (size_t i = 0; i < candidates.size(); ++i) {
    candidates[i].draw = draws[i];
    candidates[i].noise = scale * draws[i];
  }
}

bool NoiseDecided(const Scratch& scratch) {
  for (const Pick& pick : scratch.picks) {
    const Candidate& picked = scratch.candidates[pick.candidate];
    if (picked.committed) continue;
    for (const int rival : scratch.RivalsOf(pick)) {
      if (scratch.candidates[rival].executable_intensity < picked.executable_intensity) return true;
    }
  }
  return false;
}

}  // namespace mhics::internal
