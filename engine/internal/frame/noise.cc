#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/frame/selection.h"
#include "mhics/engine/internal/frame/skill.h"

namespace mhics::internal {
namespace {

constexpr double kShortestHold = 1;
constexpr size_t kDrawsInBlock = 4;
constexpr uint64_t kDrawsInFocus = 8;  // On average.
// Gumbel noise is cut to this range while there is nothing to explore for.
constexpr float kLowestCalmDraw = -2.6F;
constexpr float kHighestCalmDraw = kLowestCalmDraw + kWidestCalmGap;

bool Unused(const Layout& layout, const NpcState& npc, int channel) {
  return std::none_of(npc.running.begin(), npc.running.end(), [&](const Running& running) {
    return layout.Conflict(running.ref.action, layout.IdleOn(channel));
  });
}

bool HeldBySequence(const Layout& layout, const NpcState& npc, int channel) {
  return !layout.sequences.empty() && std::ranges::any_of(npc.running, [&](const Running& running) {
    return layout.actions[running.ref.action].is_sequence &&
           layout.Conflict(running.ref.action, layout.IdleOn(channel));
  });
}

// Turns uniform numbers into negated Gumbel ones, in whole blocks for the sake of vector code.
void ToGumbel(size_t count, float* draws) {
  const size_t padded = (count + kDrawsInBlock - 1) / kDrawsInBlock * kDrawsInBlock;
  std::fill(draws + count, draws + padded, 0.5F);
  for (size_t i = 0; i < padded; ++i) draws[i] = -GumbelOf(draws[i]);
}

// The least of Gumbel-perturbed scores is independent of which one it is. So one action's
// candidates can be ranked by other draws, and shifted so that the best scores as it did.
void RankByFocus(std::span<Candidate> targets, const float* draws, double scale) {
  const Candidate* best = &targets.front();
  for (const Candidate& candidate : targets) best = Precedes(candidate, *best) ? &candidate : best;
  const double score = best->executable_intensity + best->noise;
  double focused = INFINITY;
  for (const Candidate& candidate : targets) {
    if (!AreEquals(candidate, *best)) continue;
    focused = std::min(focused, candidate.executable_intensity + scale * draws[candidate.slot - 1]);
  }
  for (Candidate& candidate : targets) {
    const double behind =
        candidate.executable_intensity + scale * draws[candidate.slot - 1] - focused;
    candidate.noise = score + behind - candidate.executable_intensity;
  }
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

// Draws for channels that have not drawn in this decision. They get one key, so that their order
// does not matter.
class Drawing {
 public:
  Drawing(const Context& context, NpcState& npc) : context_(context), npc_(npc) {}

  void Draw(int channel) {
    internal::Draw& draw = npc_.draws[channel];
    if (Drew(channel) || (!draw.due && HeldBySequence(context_.layout, npc_, channel))) return;
    if (!key_) key_ = NextKey(npc_.generator);
    draw = {.key = *key_, .drawn_at = context_.now, .due = false, .finishes = draw.finishes};
    DrawLapse(context_.skill, draw);
    context_.scratch.redrawn[channel] = 1;
  }

  void Spread() {
    const Layout& layout = context_.layout;
    if (!key_ || layout.group_count == layout.channel_count()) return;
    for (const Running& running : npc_.running) {
      const std::vector<int>& channels = layout.actions[running.ref.action].channels;
      if (std::ranges::none_of(channels, [&](int channel) { return Drew(channel); })) continue;
      for (const int channel : channels) Draw(channel);
    }
    const auto group = [&](int channel) { return layout.actions[layout.IdleOn(channel)].group; };
    for (int channel = 0; channel < layout.channel_count(); ++channel) {
      if (Drew(channel) || !Unused(layout, npc_, channel)) continue;
      for (int other = 0; other < layout.channel_count(); ++other) {
        if (Drew(other) && group(other) == group(channel)) Draw(channel);
      }
    }
  }

  // Returns whether anything was drawn.
  bool Finish() {
    if (key_ && *key_ % kDrawsInFocus == 0) npc_.focus = Mix(~*key_);
    return key_.has_value();
  }

 private:
  bool Drew(int channel) const { return context_.scratch.redrawn[channel] != 0; }

  const Context& context_;
  NpcState& npc_;
  std::optional<uint64_t> key_;
};

}  // namespace

void Redraw(const Context& context, bool situation_changed, bool odds_matter, NpcState& npc) {
  Drawing drawing(context, npc);
  context.scratch.redrawn.assign(npc.draws.size(), 0);
  for (int channel = 0; channel < std::ssize(npc.draws); ++channel) {
    const Draw& draw = npc.draws[channel];
    const bool outdated = situation_changed && context.layout.traits.redraws_on_change &&
                          draw.pause == 0 &&
                          (!draw.finishes || Unused(context.layout, npc, channel)) &&
                          Reached(context.now, draw.drawn_at + kShortestHold);
    if (draw.due || outdated || Reached(context.now, draw.Expiry(context.layout.traits))) {
      drawing.Draw(channel);
    }
  }
  if (odds_matter) drawing.Spread();
  drawing.Finish();
}

bool RedrawOverturned(const Context& context, NpcState& npc) {
  const Layout& layout = context.layout;
  Drawing drawing(context, npc);
  for (const Pick& pick : context.scratch.picks) {
    const Candidate& picked = context.scratch.candidates[pick.candidate];
    const std::vector<int>& channels = layout.actions[picked.action].channels;
    if (layout.IsIdle(picked.action) ? Unused(layout, npc, channels.front()) : picked.incumbent) {
      continue;
    }
    for (const int channel : channels) drawing.Draw(channel);
  }
  drawing.Spread();
  return drawing.Finish();
}

void AddNoise(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  std::vector<Candidate>& candidates = context.scratch.candidates;
  if (context.exploration == 0) {
    for (Candidate& candidate : candidates) candidate.noise = 0;  // From an earlier lapse.
    return;
  }
  const LearnerTraits& traits = context.layout.traits;
  const bool gaussian = traits.noise == LearnerTraits::Noise::kGaussian;
  const double scale =
      context.exploration * (traits.noise_scale * (gaussian ? Deviation(candidates) : 1));
  const bool calm = !gaussian && !context.layout.learner->Explores(context, knowledge);
  const auto bounded = [&](float draw) {
    // A trace of the tails is left, or there would be ties.
    return calm ? std::clamp(draw, kLowestCalmDraw, kHighestCalmDraw) + draw / 256 : draw;
  };
  float* const draws = AtLeast(std::max(candidates.size(), npc.targets.size()) + kDrawsInBlock,
                               context.scratch.numbers);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    uint64_t key = knowledge.noise_seeds[candidate.action];
    for (const int channel : context.layout.actions[candidate.action].channels) {
      key += npc.draws[channel].key;
    }
    if (candidate.slot > 0) key += npc.targets[candidate.slot - 1] * kGoldenRatio * 3;
    draws[i] = gaussian ? Gaussian(key) : Uniform(key);
  }
  if (!gaussian) ToGumbel(candidates.size(), draws);
  for (size_t i = 0; i < candidates.size(); ++i) {
    candidates[i].draw = draws[i];
    candidates[i].noise = scale * bounded(draws[i]);
  }
  if (!traits.keeps_focus || npc.targets.size() < 2) return;

  for (size_t i = 0; i < npc.targets.size(); ++i) {
    draws[i] = Uniform(npc.focus + npc.targets[i] * kGoldenRatio);
  }
  ToGumbel(npc.targets.size(), draws);
  std::transform(draws, draws + npc.targets.size(), draws, bounded);
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto end = std::find_if(first, candidates.end(),
                                  [&](const Candidate& c) { return c.action != first->action; });
    if (end - first > 1) RankByFocus({first, end}, draws, scale);
    first = end;
  }
}

bool NoiseDecided(const Scratch& scratch) {
  for (const Pick& pick : scratch.picks) {
    const Candidate& picked = scratch.candidates[pick.candidate];
    if (picked.committed) continue;
    for (const int position : scratch.RivalsOf(pick)) {
      const Candidate& rival = scratch.candidates[position];
      if (AreEquals(rival, picked) && rival.executable_intensity < picked.executable_intensity) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace mhics::internal
