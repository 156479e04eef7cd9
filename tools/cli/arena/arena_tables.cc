#include "mhics/tools/cli/arena/arena_tables.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "mhics/codec/text.h"
#include "mhics/tools/arena/summary.h"
#include "mhics/tools/cli/common/table.h"

namespace mhics::cli {
namespace {

using arena::Contender;
using arena::Experiment;
using arena::Metric;
using arena::Outcomes;
using arena::Summary;
using Row = std::vector<std::string>;

// The first row has the headings, and all columns but the first hold numbers.
void PrintTable(const std::vector<Row>& rows, std::ostream& out) {
  std::vector<TextTable::Column> columns;
  for (const std::string& heading : rows.front()) {
    columns.push_back(
        {heading, columns.empty() ? TextTable::Align::kLeft : TextTable::Align::kRight});
  }
  TextTable table(columns);
  for (size_t i = 1; i < rows.size(); ++i) table.AddRow(rows[i]);
  out << '\n';
  table.Print(out);
}

std::string Show(const Metric& metric, double value) {
  return absl::StrFormat("%.*f", metric.decimals, value);
}

std::string ShowTime(double time, int decimals) {
  return std::isinf(time) ? "never" : absl::StrFormat("%.*f", decimals, time);
}

std::string ShowP(double p) { return p < 1e-4 ? "<0.0001" : absl::StrFormat("%.4f", p); }

std::string Label(const Contender& contender) {
  return contender.mode.empty() ? contender.learner : contender.learner + " " + contender.mode;
}

std::string Heading(const Experiment& experiment) {
  const uint64_t first = experiment.first_seed;
  return absl::StrFormat(
      "%s%s%s: %g game hours at %d fps, %s\nThe score is %s.\n", experiment.task->name,
      experiment.opponent == nullptr ? "" : " against the " + experiment.opponent->name,
      experiment.setting.empty() ? "" : ", " + experiment.setting,
      static_cast<double>(experiment.seconds) / arena::kSecondsPerHour,
      experiment.frames_per_second,
      experiment.seeds == 1 ? absl::StrCat("seed ", first)
                            : absl::StrCat("seeds ", first, " to ", first + experiment.seeds - 1),
      experiment.task->score_meaning);
}

// One contender's metrics, or several contenders' scores.
std::vector<Row> ByHour(const Experiment& experiment, const Outcomes& outcomes) {
  const std::vector<Metric>& metrics = experiment.task->metrics;
  std::vector<Row> rows = {{"hour"}};
  for (size_t hour = 1; hour <= outcomes[0][0].match.hours.size(); ++hour) {
    rows.push_back({absl::StrCat(hour)});
  }
  const auto add_column = [&](const std::string& title, size_t contender, size_t metric) {
    rows[0].push_back(title);
    const std::vector<arena::Metrics>& hours = outcomes[contender][0].match.hours;
    for (size_t hour = 0; hour < hours.size(); ++hour) {
      rows[hour + 1].push_back(Show(metrics[metric], hours[hour][metric]));
    }
  };
  if (outcomes.size() > 1) {
    for (size_t i = 0; i < outcomes.size(); ++i) add_column(Label(experiment.contenders[i]), i, 0);
  } else {
    for (size_t i = 0; i < metrics.size(); ++i) {
      if (metrics[i].in_table) add_column(metrics[i].name, 0, i);
    }
  }
  return rows;
}

std::vector<Row> Standings(const Experiment& experiment, const Summary& summary) {
  const arena::Task& task = *experiment.task;
  const bool several = experiment.seeds > 1;
  std::vector<Row> rows = {{several ? "last quarter, median" : "last quarter"}};
  for (size_t contender = 0; contender < summary.contenders.size(); ++contender) {
    const arena::ContenderSummary& standing = summary.contenders[contender];
    Row row = {Label(experiment.contenders[contender])};
    const auto add = [&](const std::string& title, const std::string& value) {
      if (contender == 0) rows[0].push_back(title);
      row.push_back(value);
    };
    for (size_t i = 0; i < task.metrics.size(); ++i) {
      const Metric& metric = task.metrics[i];
      if (metric.in_table) add(metric.name, Show(metric, standing.last_quarter[i].median));
      if (i > 0 || !several) continue;
      add("min", Show(metric, standing.last_quarter[i].min));
      add("max", Show(metric, standing.last_quarter[i].max));
      if (standing.against_opponent) add("p", ShowP(standing.against_opponent->p));
    }
    if (standing.recovery_hours) {
      add(absl::StrCat("hours back to ", task.recovery_score.value_or(0)),
          ShowTime(standing.recovery_hours->median, 1));
    }
    if (standing.goal_seconds && task.goal) {
      add(absl::StrCat("seconds to ", task.goal->score),
          ShowTime(standing.goal_seconds->median, 0));
    }
    add("rules", standing.rules ? absl::StrFormat("%.0f", standing.rules->median) : "-");
    rows.push_back(row);
  }
  return rows;
}

std::vector<Row> Comparisons(const Experiment& experiment, const Summary& summary) {
  std::vector<Row> rows = {{"paired by seed (Wilcoxon, two-sided)", "median difference", "W", "p"}};
  for (const arena::Comparison& comparison : summary.comparisons) {
    rows.push_back({Label(experiment.contenders[comparison.second]) + " - " +
                        Label(experiment.contenders[comparison.first]),
                    Show(experiment.task->metrics.front(), comparison.median_difference),
                    absl::StrCat(comparison.test.w), ShowP(comparison.test.p)});
  }
  return rows;
}

std::string Rules(const Contender& contender, const arena::BrainReport& brain, int count) {
  std::string text;
  for (const v1::MotivationReport& known : brain.motivations()) {
    const std::vector<v1::RuleReport> leading = arena::LeadingRules(known, count);
    absl::StrAppendFormat(&text, "\n%s, %s, %s: %d of %d rules\n", Label(contender),
                          Printable(brain.summary().id()), Printable(known.name()), leading.size(),
                          known.rules().size());
    for (const v1::RuleReport& rule : leading) {
      absl::StrAppendFormat(&text, "  %+8.3g  %s\n", rule.strength(), Printable(rule.text()));
    }
  }
  return text;
}

}  // namespace

void PrintArenaTables(const Experiment& experiment, const Outcomes& outcomes, int show_rules,
                      std::ostream& out) {
  const Summary summary = Summarize(experiment, outcomes);
  out << Heading(experiment);
  if (experiment.seeds == 1) PrintTable(ByHour(experiment, outcomes), out);
  PrintTable(Standings(experiment, summary), out);
  if (experiment.seeds > 1 && outcomes.size() > 1)
    PrintTable(Comparisons(experiment, summary), out);
  for (size_t i = 0; i < outcomes.size() && show_rules > 0; ++i) {
    const std::vector<arena::BrainReport>& brains = outcomes[i].front().brains;
    if (brains.empty()) continue;
    out << Rules(experiment.contenders[i], brains.front(), show_rules);
    for (const auto& adoption : brains.front().trials().adoptions()) {
      out << "adopted: " << Printable(adoption.line()) << '\n';
    }
  }
}

}  // namespace mhics::cli
