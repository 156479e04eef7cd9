#include "mhics/tools/cli/brain/explanation_text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/wire/verdict_text.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/words.h"

namespace mhics::cli {
namespace {

using Explained = v1::Explanation;
using Option = Explained::Option;
using Perceptions = google::protobuf::RepeatedPtrField<Explained::Perception>;

constexpr size_t kLineWidth = 100;

// How much is shown before the rest is folded.
struct ShownLimits {
  int rivals_with_rules = 1;  // Of each winner.
  int rivals_compared = 3;
  int rules = 5;  // Of one option.
  int motivation_columns = 6;
  int lines = 8;
  int names = 24;
};
constexpr int kAll = std::numeric_limits<int>::max();
constexpr ShownLimits kUnlimited = {kAll, kAll, kAll, kAll, kAll, kAll};

// "combo 12 (step warn)"
std::string OptionAndStep(const Option& option) {
  if (!option.has_step()) return OptionText(option);
  return absl::StrCat(OptionText(option), " (step ", ActionText(option.step()), ")");
}

std::string Signed(double number) { return (number > 0 ? "+" : "") + IntensityText(number); }

std::string More(size_t count, const char* noun) {
  return absl::StrCat(count, " more ", noun, count == 1 ? "" : "s");
}

class Printer {
 public:
  Printer(const Explained& explanation, const ShownLimits& limits, std::ostream& out)
      : explanation_(explanation), limits_(limits), out_(out), rivals_(explanation.options_size()) {
    for (const Option& option : explanation.options()) {
      if (option.has_outbid_by() && option.outbid_by() < rivals_.size()) {
        rivals_[option.outbid_by()].push_back(&option);
      }
    }
  }

  void Print() {
    PrintOutcome();
    PrintSituation();
    PrintMotivations();
    PrintRules();
    PrintCompromise();
    PrintResources();
    PrintMasks();
    if (folded_) out_ << "\n--all shows what is folded.\n";
    const bool cut = std::ranges::any_of(explanation_.options(), &Option::omitted_rules);
    if (cut || explanation_.omitted_options() + explanation_.omitted_targets() > 0) {
      out_ << "\nThe decision is too large to send whole: " << explanation_.omitted_options()
           << " options, " << explanation_.omitted_targets() << " targets and "
           << (cut ? "some" : "no") << " rules of the other options are left out.\n";
    }
  }

 private:
  // "  label: a, b, c", on as many lines as it takes.
  void PrintList(const std::string& label, std::vector<std::string> items) {
    if (items.empty()) return;
    if (std::ssize(items) > limits_.names) {
      const size_t rest = items.size() - limits_.names;
      items.resize(limits_.names);
      items.push_back(absl::StrCat("and ", rest, " more"));
      folded_ = true;
    }
    std::string line = absl::StrCat("  ", Printable(label), ":");
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string item = Printable(items[i]) + (i + 1 < items.size() ? "," : "");
      if (i > 0 && line.size() + item.size() >= kLineWidth) {
        out_ << std::exchange(line, "     ") << '\n';
      }
      absl::StrAppend(&line, " ", item);
    }
    out_ << line << '\n';
  }

  void PrintFold(size_t count, const char* noun) {
    if (count == 0) return;
    out_ << "  ... and " << More(count, noun) << '\n';
    folded_ = true;
  }

  // Each winner, followed by the best `most` of those that it beat.
  std::vector<const Option*> Leaders(int most) const {
    std::vector<const Option*> leaders;
    for (int position = 0; position < explanation_.options_size(); ++position) {
      if (explanation_.options(position).verdict() != Explained::VERDICT_CHOSEN) continue;
      leaders.push_back(&explanation_.options(position));
      const std::vector<const Option*>& rivals = rivals_[position];
      leaders.insert(leaders.end(), rivals.begin(),
                     rivals.begin() + std::min<ptrdiff_t>(most, std::ssize(rivals)));
    }
    return leaders;
  }

  void PrintOutcome() {
    out_ << "\nOutcome\n";
    bool any = false;
    for (int position = 0; position < explanation_.options_size(); ++position) {
      const Option& option = explanation_.options(position);
      if (option.verdict() != Explained::VERDICT_CHOSEN) continue;
      any = true;
      const char* verb = !option.has_action() ? "" : option.running() ? "keeps " : "starts ";
      out_ << "  " << verb
           << Printable(absl::StrCat(OptionAndStep(option), ": ", verdicts_[position])) << '\n';
    }
    if (!any) out_ << "  idle: every action is masked or has no matching rule\n";
    if (RunsWhatItChose(explanation_)) return;
    std::set<std::string> running;
    for (const v1::ActionRef& action : explanation_.running()) running.insert(ActionText(action));
    out_ << "  The brain has changed since the decision, and this is what it would choose now.\n";
    if (running.empty()) running.insert("nothing");
    PrintList("it is running", {running.begin(), running.end()});
  }

  static std::vector<std::string> Values(const Perceptions& perceptions, bool sent,
                                         bool kept = false) {
    std::vector<std::string> values;
    for (const Explained::Perception& perception : perceptions) {
      if (perception.has_value() != sent || perception.kept() != kept) continue;
      values.push_back(sent ? absl::StrCat(perception.name(), "=", perception.value())
                            : perception.name());
    }
    return values;
  }

  void PrintSituation() {
    if (explanation_.perceptions().empty() && explanation_.targets().empty()) return;
    out_ << "\nPerceptions\n";
    PrintList("own", Values(explanation_.perceptions(), /*sent=*/true));
    PrintList("memory and timers",
              Values(explanation_.perceptions(), /*sent=*/true, /*kept=*/true));
    PrintList("never sent", Values(explanation_.perceptions(), /*sent=*/false));
    const int shown = std::min(limits_.lines, explanation_.targets_size());
    for (int position = 0; position < shown; ++position) {
      const Explained::Target& target = explanation_.targets(position);
      std::vector<std::string> values = Values(target.perceptions(), /*sent=*/true);
      if (values.empty()) values.emplace_back("not described");
      PrintList(absl::StrCat("target ", target.id()), std::move(values));
    }
    PrintFold(explanation_.targets_size() - shown, "target");
    std::set<std::string> unsent;
    for (const Explained::Target& target : explanation_.targets()) {
      for (std::string& name : Values(target.perceptions(), /*sent=*/false)) {
        unsent.insert(std::move(name));
      }
    }
    PrintList("left out for some target", {unsent.begin(), unsent.end()});
  }

  void PrintMotivations() const {
    out_ << "\nI. Motivations\n";
    TextTable table(
        {{"MOTIVATION"}, {"PERSONALITY", kRight}, {"INTENSITY", kRight}, {"WEIGHT", kRight}});
    for (const Explained::Motivation& motivation : explanation_.motivations()) {
      table.AddRow({motivation.name(), absl::StrFormat("%g", motivation.personality()),
                    absl::StrFormat("%.2f", motivation.intensity()),
                    absl::StrFormat("%.2f", motivation.weight())});
    }
    table.Print(out_, "  ");
  }

  void PrintRules() {
    std::vector<const Option*> options = Leaders(limits_.rivals_with_rules);
    for (const Option& option : explanation_.options()) {
      if (limits_.rules == kAll && !option.has_compromise()) options.push_back(&option);
    }
    std::erase_if(options, [](const Option* option) { return option->rules().empty(); });
    if (options.empty()) {
      out_ << "\nII. No rule matches a candidate\n";
      return;
    }
    out_ << "\nII. Matching rules\n";
    TextTable table({{"OPTION"}, {"MOTIVATION"}, {"STRENGTH", kRight}, {"ORIGIN"}, {"WHEN"}});
    for (const Option* option : options) {
      const int shown = std::min(limits_.rules, option->rules_size());
      for (int position = 0; position < shown; ++position) {
        const Explained::Rule& rule = option->rules(position);
        std::string label = rule.name().empty() ? "" : absl::StrCat("  (", rule.name(), ")");
        if (rule.priority() != 0) absl::StrAppend(&label, "  [priority ", rule.priority(), "]");
        table.AddRow({position == 0 ? OptionText(*option) : "", rule.motivation(),
                      Signed(rule.strength()), Word(Explained::Origin_Name(rule.origin())),
                      rule.when() + label});
      }
      if (shown == option->rules_size()) continue;
      table.AddRow({"", "", "", "", "... and " + More(option->rules_size() - shown, "rule")});
      folded_ = true;
    }
    table.Print(out_, "  ");
  }

  static std::vector<std::string> CompromiseRow(const Option& option, int motivations,
                                                bool ranked) {
    const bool chosen = option.verdict() == Explained::VERDICT_CHOSEN;
    std::vector<std::string> row = {(chosen ? "> " : "  ") + OptionText(option)};
    for (int m = 0; m < motivations; ++m) {
      const bool known = m < option.activation_intensities_size();
      row.push_back(known ? Signed(option.activation_intensities(m)) : "");
    }
    const Explained::Compromise& compromise = option.compromise();
    row.insert(row.end(),
               {compromise.pareto() ? "yes" : "no", IntensityText(compromise.distance()),
                Signed(-compromise.authored_bonus()), Signed(-compromise.running_bonus()),
                Signed(compromise.noise()), IntensityText(compromise.total())});
    if (ranked) row.push_back(absl::StrCat(option.priority(), option.midway() ? ", midway" : ""));
    return row;
  }

  void PrintCompromise() {
    const std::vector<const Option*> options = Leaders(limits_.rivals_compared);
    if (options.empty()) {
      out_ << "\nIII. No candidates to compare\n";
      return;
    }
    const bool ranked = std::ranges::any_of(
        options, [](const Option* option) { return option->priority() != 0 || option->midway(); });
    out_ << "\nIII. Compromise: Activation Intensities, distance from the zenith, bonuses and "
            "noise; "
         << (ranked ? "priority first, then " : "") << "lowest wins\n";
    const int motivations = std::min(limits_.motivation_columns, explanation_.motivations_size());
    std::vector<TextTable::Column> columns = {{"  OPTION"}};
    std::vector<std::string> zenith = {"  (zenith)"};
    for (int m = 0; m < motivations; ++m) {
      columns.push_back({explanation_.motivations(m).name(), kRight});
      zenith.push_back(Signed(explanation_.motivations(m).zenith()));
    }
    for (const char* heading : {"PARETO", "DISTANCE", "AUTHORED", "RUNNING", "NOISE", "TOTAL"}) {
      columns.push_back({heading, kRight});
    }
    if (ranked) columns.push_back({"PRIORITY", kRight});
    zenith.resize(columns.size());
    TextTable table(columns);
    table.AddRow(std::move(zenith));
    for (const Option* option : options) table.AddRow(CompromiseRow(*option, motivations, ranked));
    table.Print(out_);
    PrintFold(
        std::ranges::count_if(explanation_.options(), &Option::has_compromise) - options.size(),
        "candidate");
    PrintFold(explanation_.motivations_size() - motivations, "motivation");
  }

  void PrintResources() const {
    out_ << "\nIV. Resources\n";
    TextTable table({{"RESOURCE"}, {"WON BY"}});
    for (const Explained::Resource& resource : explanation_.resources()) {
      std::string holder = "nothing";
      if (resource.has_holder() && resource.holder() < rivals_.size()) {
        const Option& option = explanation_.options(static_cast<int>(resource.holder()));
        holder = option.has_action() ? OptionAndStep(option) : "idling";
      }
      table.AddRow({resource.name(), holder});
    }
    table.Print(out_, "  ");
  }

  void PrintMasks() {
    struct Group {
      std::string why;
      std::vector<std::string> options;
    };
    std::vector<Group> groups;
    // Masks come first: they are what a designer looks for.
    for (const bool masked : {true, false}) {
      for (int position = 0; position < explanation_.options_size(); ++position) {
        const Option& option = explanation_.options(position);
        if (option.has_compromise()) continue;
        const bool unproposed = option.verdict() == Explained::VERDICT_UNPROPOSED ||
                                option.verdict() == Explained::VERDICT_OUTSIDE_RULES;
        if (masked == unproposed) continue;
        const std::string& why = verdicts_[position];
        auto group = std::ranges::find(groups, why, &Group::why);
        if (group == groups.end()) group = groups.insert(group, {.why = why});
        group->options.push_back(OptionText(option));
      }
    }
    if (groups.empty()) return;
    out_ << "\nNot candidates\n";
    const size_t shown = std::min<size_t>(limits_.lines, groups.size());
    for (size_t i = 0; i < shown; ++i) PrintList(groups[i].why, std::move(groups[i].options));
    PrintFold(groups.size() - shown, "reason");
  }

  const Explained& explanation_;
  const ShownLimits limits_;
  std::ostream& out_;
  std::vector<std::vector<const Option*>> rivals_;  // By option: those that it beat, best first.
  const std::vector<std::string> verdicts_ = Verdicts(explanation_);
  bool folded_ = false;
};

}  // namespace

void PrintExplanation(const v1::ExplainBrainResponse& response, bool all, std::ostream& out) {
  const Explained& explanation = response.explanation();
  const std::string& shared = response.shared_brain();
  out << Printable(absl::StrFormat(
             "%s: %s%s, decided at game time %s; %s, exploration %g", response.id(),
             explanation.archetype(), shared.empty() ? "" : ", member of " + shared,
             GameTimeText(explanation.time()),
             Word(v1::LearningSpec::Mode_Name(explanation.mode())), explanation.exploration()))
      << '\n';
  if (response.has_died_at()) {
    out << "It died at game time " << GameTimeText(response.died_at()) << ".\n";
  } else if (response.gone()) {
    out << "It has since left the game, or been deleted.\n";
  }
  if (explanation.baseline()) out << "It is playing its baseline: the archetype's rules alone.\n";
  for (const std::string& note : explanation.notes()) out << Printable(note) << '\n';
  if (!explanation.clock_warning().empty()) {
    out << "Warning: " << Printable(explanation.clock_warning()) << '\n';
  }
  Printer(explanation, all ? kUnlimited : ShownLimits(), out).Print();
}

std::string GameTimeText(double time) {
  std::string text = absl::StrFormat("%.3f", time);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace mhics::cli
