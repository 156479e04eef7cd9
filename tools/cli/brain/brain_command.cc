// mhics brain: looks at the brains of a running server.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

struct BrainOptions : RemoteFlags {
  std::string prefix;
  std::string archetype;
  std::string id;
  uint32_t top = 0;
};

std::string StateOf(const v1::BrainSummary& brain) {
  if (!brain.error().empty()) return "damaged";
  if (brain.members() != 0) return Count(brain.members(), "member");
  if (brain.attached()) return "attached";
  return brain.resident() ? "resident" : "stored";
}

std::string LastTime(const v1::BrainSummary& brain) {
  return brain.has_last_time() ? absl::StrFormat("%.1f", brain.last_time()) : "-";
}

std::string OriginOf(const v1::RuleReport& rule) {
  if (rule.origin() == v1::RuleSpec::ORIGIN_AUTHORED) return "authored";
  return rule.when().empty() ? "covering" : "discovered";
}

void PrintBrains(const v1::ListBrainsResponse& all) {
  TextTable table({{"ID"}, {"ARCHETYPE"}, {"RULES", kRight}, {"GAME TIME", kRight}, {"STATE"}});
  for (const v1::BrainSummary& brain : all.brains()) {
    table.AddRow({brain.id(), brain.archetype(), absl::StrCat(brain.rule_count()), LastTime(brain),
                  StateOf(brain) + (brain.has_node() ? " on " + brain.node() : "")});
  }
  table.Print(std::cout);
}

absl::Status List(const BrainOptions& options) {
  if (!IsValidUtf8(options.prefix) || !IsValidUtf8(options.archetype)) {
    return absl::InvalidArgumentError("--prefix and --archetype must be UTF-8 text");
  }
  v1::ListBrainsRequest request;
  request.set_prefix(options.prefix);
  request.set_archetype(options.archetype);
  ASSIGN_OR_RETURN(const auto all, AllPages(options.server, &Stub::ListBrains, request));
  if (options.json) {
    std::cout << ToJsonList("brains", all.brains()) << '\n';
  } else {
    PrintBrains(all);
  }
  return absl::OkStatus();
}

void PrintFloor(const v1::FloorReport& floor) {
  constexpr double kSure = 0.95;
  const double sure = std::max(floor.confidence(), 1 - floor.confidence());
  const char* const side = floor.confidence() > 0.5 ? "better" : "worse";
  std::string verdict = "not yet known to be better or worse than its baseline";
  if (floor.fallen()) {
    verdict = "fallen back to its baseline";
  } else if (sure > 0.5) {
    verdict = absl::StrFormat("%s%s than its baseline, %.0f%% sure", sure < kSure ? "perhaps " : "",
                              side, std::min(99.0, 100 * sure));
  }
  std::cout << absl::StrFormat("floor: %s, after %s; the baseline plays %.0f%% of the time\n",
                               verdict, Count(floor.stints(), "stint"),
                               100 * floor.baseline_share());
  if (floor.has_fell_at()) {
    std::cout << absl::StrFormat("fell back: %s, last at game time %.1f\n",
                                 Count(floor.fallbacks(), "time"), floor.fell_at());
  }
}

void PrintTrials(const v1::TrialsReport& trials) {
  std::cout << absl::StrFormat("trials: %s tried, %d racing now in %.2g%% of play, %d adopted\n",
                               Count(trials.tried(), "variation"), trials.racing(),
                               100 * trials.share(), trials.adoptions_size());
  for (const v1::TrialsReport::Adoption& adoption : trials.adoptions()) {
    std::cout << "  adopted " << Printable(adoption.line())
              << (adoption.retests() > 0 ? "; passed " + Count(adoption.retests(), "retest") : "")
              << '\n';
  }
}

void PrintDifficulty(const v1::DifficultyReport& difficulty) {
  std::cout << absl::StrFormat("difficulty: skill %.2f, to win %g%%", difficulty.skill(),
                               100 * difficulty.target());
  if (difficulty.outcomes() > 0) {
    std::cout << absl::StrFormat("; it has lately won %.0f%%, after %s", 100 * difficulty.wins(),
                                 Count(difficulty.outcomes(), "outcome"));
  }
  std::cout << '\n';
}

void PrintLead(const v1::LeadReport& lead) {
  const double gain = (lead.need() ? -1 : 1) * (lead.learned() - lead.baseline());
  // A share of a baseline that is all but 0 says nothing.
  const std::string share =
      std::abs(lead.baseline()) > lead.error()
          ? absl::StrFormat(" (%.0f%%)", 100 * std::abs(gain / lead.baseline()))
          : "";
  std::cout << absl::StrFormat("  %s %s, baseline %s: %s by %s%s, give or take %s\n",
                               lead.need() ? "mean need" : "reward in a game hour",
                               Figure(lead.learned()), Figure(lead.baseline()),
                               gain < 0 ? "worse" : "better", Figure(std::abs(gain)), share,
                               Figure(lead.error()));
}

void PrintMotivation(const v1::MotivationReport& motivation) {
  const int count = static_cast<int>(motivation.rule_count());
  const std::string shown =
      motivation.rules_size() < count ? absl::StrCat("top ", motivation.rules_size(), " of ") : "";
  std::cout << absl::StrFormat("\n%s: value %.2f, personality %g, intensity %.2f; %s%d %s\n",
                               Printable(motivation.name()), motivation.value(),
                               motivation.personality(), motivation.intensity(), shown, count,
                               count == 1 ? "rule" : "rules");
  if (motivation.has_lead()) PrintLead(motivation.lead());
  if (motivation.rules().empty()) return;
  TextTable table({{"STRENGTH", kRight},
                   {"AUTHORED", kRight},
                   {"LEARNED", kRight},
                   {"EVIDENCE", kRight},
                   {"USE", kRight},
                   {"ORIGIN"},
                   {"RULE"}});
  const auto part = [](double strength) {
    return strength == 0 ? "-" : absl::StrFormat("%+.3g", strength);
  };
  for (const v1::RuleReport& rule : motivation.rules()) {
    const std::string label = rule.name().empty() ? "" : absl::StrCat("  (", rule.name(), ")");
    table.AddRow({absl::StrFormat("%+.3g", rule.strength()), part(rule.authored()),
                  part(rule.learned()), absl::StrFormat("%.1f", rule.evidence()),
                  absl::StrFormat("%.1f", rule.use()), OriginOf(rule), rule.text() + label});
  }
  table.Print(std::cout, "  ");
}

void PrintBrain(const v1::GetBrainResponse& brain) {
  const v1::BrainSummary& summary = brain.summary();
  std::vector<std::string> running;
  for (const v1::ActionRef& action : brain.running()) {
    running.push_back(action.has_target() ? absl::StrCat(action.action(), " ", action.target())
                                          : action.action());
  }
  std::cout << absl::StrFormat(
      "%s: %s, %s, game time %s\nlearning: %s, %s, exploration %g\nrunning: %s\n",
      Printable(summary.id()), Printable(summary.archetype()), StateOf(summary), LastTime(summary),
      Word(v1::LearningSpec::Learner_Name(brain.learner())),
      Word(v1::LearningSpec::Mode_Name(brain.mode())), brain.exploration(),
      running.empty() ? "nothing" : Printable(absl::StrJoin(running, ", ")));
  // A brain that only members use has had no frame of its own, and their ids are what counts.
  if (brain.in_control_group() && summary.has_last_time()) {
    std::cout << "control group: plays frozen by its archetype's rules, whatever is listed below\n";
  } else if (brain.has_floor()) {
    PrintFloor(brain.floor());
  }
  if (brain.has_rollout_of()) {
    std::cout << "rollout: plays frozen by the rules of " << Printable(brain.rollout_of())
              << ", whatever is listed below\n";
  }
  if (brain.has_trials()) PrintTrials(brain.trials());
  if (brain.has_difficulty()) PrintDifficulty(brain.difficulty());
  if (brain.has_skill()) std::cout << "skill: " << brain.skill() << ", as the game has set it\n";
  for (const v1::MotivationReport& motivation : brain.motivations()) PrintMotivation(motivation);
}

absl::Status Show(const BrainOptions& options) {
  RETURN_IF_ERROR(CheckNpcId(options.id));
  v1::GetBrainRequest request;
  request.set_id(options.id);
  request.set_top_rules(options.top);
  ASSIGN_OR_RETURN(const auto brain, Call(options.server, &Stub::GetBrain, request));
  if (options.json) {
    std::cout << ToJson(brain) << '\n';
  } else {
    PrintBrain(brain);
  }
  return absl::OkStatus();
}

}  // namespace

void AddBrainCommands(CLI::App& app, int& exit_code) {
  CommandGroup<BrainOptions> group(
      *app.add_subcommand("brain", "Look at and steer the brains of a running server"), exit_code);
  BrainOptions& options = group.flags();

  CLI::App& list = group.Add("list", "List brains, in the order of their ids", List);
  list.add_option("--prefix", options.prefix, "Only ids that start with this");
  list.add_option("--archetype", options.archetype, "Only brains of this archetype");

  CLI::App& show = group.Add("show", "Show one brain's rules, the most influential first", Show);
  show.add_option("ID", options.id, "The NPC's id")->required();
  show.add_option("--top", options.top, "Show at most N rules of each motivation")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
}

}  // namespace mhics::cli
