// What an experiment's outcomes come to, for tables and JSON alike. Any thread may call these.

#ifndef MHICS_TOOLS_ARENA_SUMMARY_H_
#define MHICS_TOOLS_ARENA_SUMMARY_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mhics/tools/arena/experiment.h"
#include "mhics/tools/arena/statistics.h"

namespace mhics::arena {

// One contender over all seeds.
struct ContenderSummary {
  std::vector<Spread> last_quarter;  // For each of the task's metrics.
  std::optional<Spread> rules;       // See RulesKept.
  std::optional<Spread> recovery_hours;
  std::optional<Spread> goal_seconds;
  std::optional<SignedRankTest> against_opponent;  // Whether the last quarter's score is not 0.
};

// Two contenders' scores in the last quarter, paired by seed: the second's less the first's.
struct Comparison {
  size_t first = 0;
  size_t second = 0;
  double median_difference = 0;
  SignedRankTest test;
};

struct Summary {
  std::vector<ContenderSummary> contenders;
  std::vector<Comparison> comparisons;  // Of every two contenders that are to be compared.
};

Summary Summarize(const Experiment& experiment, const Outcomes& outcomes);

// The rules of a brain at the end, in all its motivations; the mean of a side's. Unset for scripts.
std::optional<double> RulesKept(const Outcome& outcome);

// The `count` rules that weigh most in choices, by use times the size of their strength.
std::vector<v1::RuleReport> LeadingRules(const v1::MotivationReport& motivation, int count);

struct Played {
  Experiment experiment;
  Outcomes outcomes;
};

inline constexpr int kResultsVersion = 1;

struct JsonOptions {
  int show_rules = 0;  // So many for each motivation of every brain.
  bool list = false;   // Write a list of experiments even if there is only one.
  bool whole = false;  // With the recordings, and so on one line.
};

// The summaries and every seed's metrics; docs/arena.md describes the format.
std::string FormatJson(std::span<const Played> played, const JsonOptions& options = {});

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_SUMMARY_H_
