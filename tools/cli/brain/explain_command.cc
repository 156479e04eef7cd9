// mhics brain explain and mhics brain history: why an NPC does what it does.

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/tools/cli/brain/explanation_text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

using Decisions = std::vector<v1::GetBrainHistoryResponse>;

// So that a time copied from the table, which is rounded, picks its own row.
constexpr double kShownTimeSlack = 0.00051;

struct ExplainFlags : RemoteFlags {
  std::string id;
  bool all = false;
  bool on = false;
  bool off = false;
  uint32_t keep = 100;
  std::optional<std::string> at;
};

absl::Status Explain(const ExplainFlags& flags) {
  RETURN_IF_ERROR(CheckNpcId(flags.id));
  v1::ExplainBrainRequest request;
  request.set_id(flags.id);
  ASSIGN_OR_RETURN(const auto response, Call(flags.server, &Stub::ExplainBrain, request));
  if (flags.json) {
    std::cout << ToJson(response) << '\n';
  } else {
    PrintExplanation(response, flags.all, std::cout);
  }
  return absl::OkStatus();
}

absl::Status SwitchHistory(const ExplainFlags& flags) {
  v1::SetBrainHistoryRequest request;
  request.set_id(flags.id);
  request.set_keep(flags.on ? flags.keep : 0);
  return Print(flags, Call(flags.server, &Stub::SetBrainHistory, request), [&](const auto&) {
    return absl::StrCat("keeping ", flags.on ? absl::StrCat("up to ", flags.keep) : "no",
                        " decisions of ", Printable(flags.id), "\n");
  });
}

void PrintHistory(const Decisions& decisions) {
  const auto cell = [](const std::vector<std::string>& actions) {
    return actions.empty() ? "-" : absl::StrJoin(actions, ", ");
  };
  TextTable table({{"GAME TIME", kRight}, {"STARTED"}, {"KEPT"}, {"STOPPED"}});
  for (const v1::GetBrainHistoryResponse& decision : decisions) {
    std::vector<std::string> started;
    std::vector<std::string> kept;
    std::vector<std::string> stopped;
    for (const v1::ChosenAction& action : decision.reply().actions()) {
      (action.started() ? started : kept).push_back(ActionText(action));
    }
    for (const v1::ActionRef& action : decision.reply().stopped()) {
      stopped.push_back(ActionText(action));
    }
    table.AddRow(
        {GameTimeText(decision.explanation().time()), cell(started), cell(kept), cell(stopped)});
  }
  table.Print(std::cout);
}

absl::Status PrintDecisionAt(const ExplainFlags& flags, double time, const Decisions& decisions) {
  for (auto decision = decisions.rbegin(); decision != decisions.rend(); ++decision) {
    if (decision->explanation().time() > time + kShownTimeSlack) continue;
    if (flags.json) {
      std::cout << ToJson(*decision) << '\n';
    } else {
      v1::ExplainBrainResponse shown;
      shown.set_id(flags.id);
      *shown.mutable_explanation() = decision->explanation();
      PrintExplanation(shown, flags.all, std::cout);
    }
    return absl::OkStatus();
  }
  return absl::NotFoundError(
      absl::StrCat("no kept decision was made at or before game time ", FormatNumber(time)));
}

absl::Status History(const ExplainFlags& flags) {
  RETURN_IF_ERROR(CheckNpcId(flags.id));
  if (flags.on || flags.off) return SwitchHistory(flags);
  const absl::StatusOr<double> time = flags.at ? ParseNumber(*flags.at) : 0.0;
  if (!time.ok())
    return absl::InvalidArgumentError(absl::StrCat("--at: ", time.status().message()));
  v1::GetBrainHistoryRequest request;
  request.set_id(flags.id);
  Decisions decisions;
  const auto keep = [&](const v1::GetBrainHistoryResponse& decision, Progress&) {
    decisions.push_back(decision);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Follow(flags.server, &Stub::GetBrainHistory, request, keep));
  if (flags.at) return PrintDecisionAt(flags, *time, decisions);
  if (flags.json) {
    std::cout << ToJsonList("decisions", decisions) << '\n';
  } else {
    PrintHistory(decisions);
  }
  return absl::OkStatus();
}

}  // namespace

void AddExplainCommands(CLI::App& app, int& exit_code) {
  CommandGroup<ExplainFlags> group(*app.get_subcommand("brain"), exit_code);
  ExplainFlags& flags = group.flags();
  CLI::App& explain = group.Add("explain", "Show why an NPC is doing what it does", Explain);
  CLI::App& history =
      group.Add("history", "Keep an NPC's last decisions, or list those kept", History);
  for (CLI::App* command : {&explain, &history}) {
    command->add_option("ID", flags.id, "The NPC's id")->required();
    command->add_flag("--all", flags.all, "Show every option and rule, not only the leading ones");
  }
  CLI::Option* on = history.add_flag("--on", flags.on, "Start keeping its decisions");
  history.add_option("--keep", flags.keep, "How many to keep, up to 1000")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""))
      ->capture_default_str()
      ->needs(on);
  CLI::Option* off = history.add_flag("--off", flags.off, "Stop, and forget them")->excludes(on);
  history.add_option("--at", flags.at, "Explain the decision that held at this game time")
      ->type_name("TIME")
      ->excludes(on)
      ->excludes(off);
  history.get_option("--all")->needs("--at");
}

}  // namespace mhics::cli
