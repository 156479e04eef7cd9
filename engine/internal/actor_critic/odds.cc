#include "mhics/engine/internal/actor_critic/odds.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace mhics::internal::actor_critic {
namespace {

constexpr double kWidestGap = 30;
// Less likely ways for an allocation to go on are not followed.
constexpr float kMinProbability = 0.001F;

// Follows every way in which Allocate could go. The lists of candidates are ranges of
// scratch.order, which serves as a stack.
class OddsTree {
 public:
  OddsTree(const Context& context, bool calm)
      : context_(context),
        candidates_(context.scratch.candidates),
        stack_(context.scratch.order),
        widest_gap_(calm ? kWidestCalmGap : kWidestGap) {}

  // From `first` to the top. Candidates that cannot get in each other's way, even through others,
  // are picked independently, so they are taken apart.
  void Allocate(size_t first, float probability) {
    const size_t end = stack_.size();
    while (first < end) {
      size_t linked = first + 1;
      for (size_t at = first; at < linked && linked < end; ++at) {
        for (size_t other = linked; other < end; ++other) {
          if (Conflict(at, other)) std::swap(stack_[linked++], stack_[other]);
        }
      }
      PickAmong(first, linked, probability);
      first = linked;
    }
  }

 private:
  const Candidate& At(size_t position) const { return candidates_[stack_[position]]; }
  bool Conflict(size_t a, size_t b) const {
    return context_.layout.Conflict(At(a).action, At(b).action);
  }

  void PickAmong(size_t first, size_t end, float probability) {
    std::sort(stack_.begin() + static_cast<ptrdiff_t>(first),
              stack_.begin() + static_cast<ptrdiff_t>(end));
    const auto rank = [](const Candidate& c) {
      return std::tuple(c.committed, c.priority, c.midway, -c.executable_intensity);
    };
    const Candidate* best = &At(first);
    for (size_t i = first; i < end; ++i) best = rank(At(i)) > rank(*best) ? &At(i) : best;
    const auto odds = [&](size_t i) {
      const double gap =
          (At(i).executable_intensity - best->executable_intensity) / context_.exploration;
      return AreEquals(At(i), *best) && gap < widest_gap_ ? std::exp(-static_cast<float>(gap)) : 0;
    };
    float total = 0;
    for (size_t i = first; i < end; ++i) total += odds(i);
    float of_action = 0;
    for (size_t i = first; i < end; ++i) {
      const float picked = probability * odds(i) / total;
      context_.scratch.numbers[stack_[i]] -= picked;
      of_action += picked;
      if (i + 1 < end && At(i + 1).action == At(i).action) continue;
      if (of_action >= kMinProbability) {
        const size_t top = stack_.size();
        for (size_t other = first; other < end; ++other) {
          if (!Conflict(i, other)) stack_.push_back(stack_[other]);
        }
        Allocate(top, of_action);
        stack_.resize(top);
      }
      of_action = 0;
    }
  }

  const Context& context_;
  const std::vector<Candidate>& candidates_;
  std::vector<int>& stack_;
  double widest_gap_;
};

}  // namespace

bool Redrawn(const Context& context, int action) {
  return std::ranges::any_of(context.layout.actions[action].channels,
                             [&](int channel) { return context.scratch.redrawn[channel] != 0; });
}

void ComputeShares(const Context& context, bool calm) {
  Scratch& scratch = context.scratch;
  const std::vector<Candidate>& candidates = scratch.candidates;
  scratch.numbers.assign(candidates.size(), 0);
  scratch.order.clear();
  for (int i = 0; i < std::ssize(candidates); ++i) {
    if (Redrawn(context, candidates[i].action)) scratch.order.push_back(i);
  }
  for (const Pick& pick : scratch.picks) {
    const int action = candidates[pick.candidate].action;
    if (Redrawn(context, action)) {
      scratch.numbers[pick.candidate] = 1;
    } else {
      std::erase_if(scratch.order,
                    [&](int i) { return context.layout.Conflict(action, candidates[i].action); });
    }
  }
  OddsTree(context, calm).Allocate(0, 1);
}

}  // namespace mhics::internal::actor_critic
