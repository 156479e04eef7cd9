#include "mhics/tools/train/strengths.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace mhics::train {
namespace {

// The least lead that a frozen brain never overturns. A learning one tests it one time in fifty.
constexpr double kLead = 2;
constexpr double kHeadStart = 1;  // Of a running action.
// Or a learning brain would now and then idle in place of the last rule.
constexpr double kLeastStrength = 1;

// That one option must beat another.
struct Contest {
  auto operator<=>(const Contest&) const = default;

  std::vector<int8_t> votes;  // By entry: 1 if it matches only the winner, -1 only the loser.
  bool loser_runs = false;
};

std::set<Contest> ContestsOf(const Dataset& data, const DecisionList& list) {
  const Play play = PlayList(data, list);
  std::set<Contest> contests;
  const auto matches = [&](const Entry& entry, int action, int option) {
    return entry.action == action ? entry.matches->options[option] : 0;
  };
  for (int example = 0; example < data.examples; ++example) {
    for (int action = 0; action < std::ssize(data.actions); ++action) {
      const Choice& choice = play.choices[action][example];
      if (choice.verdict != Choice::Verdict::kRight) continue;
      int winner = data.actions[action].starts[example];
      while (data.actions[action].did[winner] == 0) ++winner;
      for (int rival = 0; rival < std::ssize(data.actions); ++rival) {
        if (play.choices[rival][example].closed_by != choice.closed_by) continue;
        const OptionTable& table = data.actions[rival];
        for (int loser = table.starts[example]; loser < table.starts[example + 1]; ++loser) {
          Contest contest = {.loser_runs = table.running[loser] != 0};
          bool proposed = false;
          for (const Entry& entry : list) {
            proposed |= matches(entry, rival, loser) != 0;
            contest.votes.push_back(
                static_cast<int8_t>(matches(entry, action, winner) - matches(entry, rival, loser)));
          }
          if (proposed) contests.insert(std::move(contest));
        }
      }
    }
  }
  return contests;
}

}  // namespace

std::vector<double> StrengthsOf(const Dataset& data, const DecisionList& list,
                                const ArchetypeSpec& spec) {
  const std::set<Contest> contests = ContestsOf(data, list);
  // Against persistence, rules count for up to this much, as the motivations' weights vary.
  const double most_weight = (1 + static_cast<double>(spec.motivations.size())) / 2;
  std::vector<double> strengths(list.size());
  for (size_t i = list.size(); i-- > 0;) {
    double least = list[i].goes_on ? 0 : kLeastStrength;
    for (const Contest& contest : contests) {
      const auto first = std::ranges::find_if(contest.votes, [](int8_t vote) { return vote != 0; });
      if (first - contest.votes.begin() != static_cast<ptrdiff_t>(i) || *first < 0) continue;
      double needed =
          kLead * std::max(1.0, spec.learning.exploration) + (contest.loser_runs ? kHeadStart : 0);
      double by_rules = 0;
      for (size_t later = i + 1; later < list.size(); ++later) {
        const double vote = contest.votes[later] * strengths[later];
        list[later].goes_on ? needed -= vote : by_rules += vote;
      }
      least = std::max(least, list[i].goes_on
                                  ? needed - kHeadStart - std::min(by_rules, most_weight * by_rules)
                                  : std::max(needed, needed / most_weight) - by_rules);
    }
    strengths[i] = std::min(std::ceil(least), kMaxSetting);
  }
  return strengths;
}

}  // namespace mhics::train
