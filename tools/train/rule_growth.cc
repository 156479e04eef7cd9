#include "mhics/tools/train/rule_growth.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mhics::train {
namespace {

constexpr size_t kBeam = 3;
constexpr size_t kMostConditions = 6;
constexpr double kLeastPrecision = 0.01;
// For matching where the list is right already, so that of two rules the wider one wins.
constexpr float kWidthGain = 0.01F;

}  // namespace

struct RuleGrower::Tally {
  void Add(float gain, float sign) { (gain > 0 ? mended : spoiled) += sign * std::abs(gain); }
  double precision() const { return mended / (mended + std::max(0.0, spoiled) + 1); }

  double mended = 0;
  double spoiled = 0;
};

struct RuleGrower::Candidate {
  // Quinlan's FOIL gain, over a rule of precision `before`. Unlike what the rule is worth, it does
  // not favour matching nothing.
  double Promise(double before) const {
    return tally.mended > 0 ? tally.mended * std::log(tally.precision() / before) : 0;
  }
  double Worth(double price) const { return tally.mended - tally.spoiled - price * cost; }

  std::vector<Literal> when;
  Tally tally;
  double cost = 0;
};

RuleGrower::RuleGrower(const Dataset& data, const DecisionList& list, const Play& play, int action,
                       int position, double most_cost)
    : table_(data.actions[action]), most_cost_(most_cost) {
  using enum Choice::Verdict;
  for (int example = 0; example < data.examples; ++example) {
    const auto first = table_.did.begin() + table_.starts[example];
    const auto end = table_.did.begin() + table_.starts[example + 1];
    const Choice& own = play.choices[action][example];
    if (first == end || own.closed_by < position) continue;
    // What the rule would displace.
    const Choice::Verdict displaced =
        own.closed_by == Choice::kOpen ? kNotChosen
                                       : play.choices[list[own.closed_by].action][example].verdict;
    Stake stake = {.example = example};
    if (std::count(first, end, 1) == 0) {
      stake.other = displaced == kNotChosen ? -1 : displaced == kRight ? -2 : -kWidthGain;
    } else if (own.verdict == kRight) {
      stake = {example, static_cast<float>(TieLoss(own)) + kWidthGain, kWidthGain,
               -kWrongTargetLoss};
    } else if (own.verdict == kWrongTarget) {
      stake.alone = kWrongTargetLoss;
    } else {
      const float gain = displaced == kWrong ? 2 : 1;
      stake = {example, gain, gain - static_cast<float>(kTieLoss) / 2,
               gain - static_cast<float>(kWrongTargetLoss)};
    }
    stakes_.push_back(stake);
  }
}

// Adds the best further condition on each side of each feature.
void RuleGrower::Extend(const Candidate& parent, double before, bool sees_running,
                        std::vector<Candidate>& children) const {
  struct Covered {
    const Stake* stake;
    int did;
    size_t end;  // Of its run in `others`.
  };
  std::vector<Covered> covered;
  std::vector<int> others;
  for (const Stake& stake : stakes_) {
    int did = -1;
    const size_t earlier = others.size();
    for (int option = table_.starts[stake.example]; option < table_.starts[stake.example + 1];
         ++option) {
      const auto holds = [&](const Literal& one) {
        return table_.features[one.feature].Holds(one, option);
      };
      if (!std::ranges::all_of(parent.when, holds)) continue;
      table_.did[option] != 0 ? void(did = option) : others.push_back(option);
    }
    if (did >= 0 || others.size() > earlier) covered.push_back({&stake, did, others.size()});
  }
  const bool picks = std::ranges::any_of(parent.when, [&](const Literal& one) {
    return table_.features[one.feature].kind == Feature::Kind::kPick;
  });

  for (int position = 0; position < std::ssize(table_.features); ++position) {
    const Feature& feature = table_.features[position];
    const bool is_pick = feature.kind == Feature::Kind::kPick;
    const bool is_running = feature.kind == Feature::Kind::kRunning;
    if ((is_pick && picks) || (is_running && !sees_running) || feature.cost > most_cost_) continue;
    for (const bool at_least : {true, false}) {
      if (!at_least && (is_pick || is_running)) continue;
      // An option's depth is how far the threshold can go in its direction with it still matching.
      const auto depth = [&](int option) {
        const int bin = feature.bins[option];
        return bin == Feature::kUnknown ? -1 : at_least ? bin : feature.bin_count - 1 - bin;
      };
      std::vector<Tally> steps(feature.bin_count + 1);  // By depth, from -1.
      size_t next = 0;
      for (const auto& [stake, did, end] : covered) {
        int other = -1;
        for (; next < end; ++next) other = std::max(other, depth(others[next]));
        const int own = did >= 0 ? depth(did) : -1;
        const float deepest = own > other ? stake->alone : stake->other;
        steps[std::max(own, other) + 1].Add(deepest, 1);
        if (std::min(own, other) < 0) continue;
        steps[std::min(own, other) + 1].Add(deepest, -1);
        steps[std::min(own, other) + 1].Add(stake->shared, 1);
      }
      Candidate best = {.cost = parent.cost + feature.cost};
      Candidate sum;
      int best_depth = 0;
      for (int at = feature.bin_count - 1; at >= 1; --at) {
        sum.tally.mended += steps[at + 1].mended;
        sum.tally.spoiled += steps[at + 1].spoiled;
        if (sum.tally.mended <= 0 ||
            (best_depth > 0 && sum.Promise(before) <= best.Promise(before)))
          continue;
        best.tally = sum.tally;
        best_depth = at;
      }
      if (best_depth == 0 || best.Promise(before) <= parent.Promise(before)) continue;
      best.when = parent.when;
      best.when.push_back(
          {position, static_cast<uint16_t>(at_least ? best_depth : feature.bin_count - best_depth),
           at_least});
      children.push_back(std::move(best));
    }
  }
}

std::vector<Literal> RuleGrower::Grow(const std::vector<Literal>& start, double price,
                                      bool sees_running) const {
  Candidate best = {.when = start};
  for (const Stake& stake : stakes_) {
    bool did = false;
    bool other = false;
    for (int option = table_.starts[stake.example]; option < table_.starts[stake.example + 1];
         ++option) {
      const auto holds = [&](const Literal& one) {
        return table_.features[one.feature].Holds(one, option);
      };
      if (std::ranges::all_of(start, holds)) (table_.did[option] != 0 ? did : other) = true;
    }
    if (did || other) best.tally.Add(did ? (other ? stake.shared : stake.alone) : stake.other, 1);
  }
  // A rule that matches every target mends nothing, where a narrower one may.
  const double before = std::max(best.tally.precision(), kLeastPrecision);
  for (std::vector<Candidate> beam = {best};
       !beam.empty() && beam.front().when.size() < kMostConditions;) {
    std::vector<Candidate> children;
    for (const Candidate& parent : beam) Extend(parent, before, sees_running, children);
    for (const Candidate& child : children) {
      if (child.Worth(price) > best.Worth(price)) best = child;
    }
    std::ranges::stable_sort(children, std::greater(),
                             [&](const Candidate& child) { return child.Promise(before); });
    beam.clear();
    for (Candidate& child : children) {
      // The same conditions may come in another order.
      if (beam.size() < kBeam &&
          (beam.empty() || child.Promise(before) < beam.back().Promise(before) - 1e-6)) {
        beam.push_back(std::move(child));
      }
    }
  }
  return best.when;
}

}  // namespace mhics::train
