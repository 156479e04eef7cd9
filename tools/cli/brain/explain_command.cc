// mhics brain explain, history and case: why an NPC does what it does, or did what it did.

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/codec/wire/verdict_text.h"
#include "mhics/tools/cli/brain/case_text.h"
#include "mhics/tools/cli/brain/explanation_text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

using Decisions = std::vector<v1::GetBrainHistoryResponse>;
using Query = v1::GetBrainHistoryRequest;

// So that a time copied from the table, which is rounded, picks its own row.
constexpr double kShownTimeSlack = 0.00051;

struct ExplainFlags : RemoteFlags {
  std::string id;
  bool all = false;
  bool on = false;
  bool off = false;
  uint32_t keep = 100;

  std::string id_part;
  std::string archetype;
  std::string shared_brain;
  std::string action;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> since;
  std::optional<std::string> until;
  uint32_t last = 0;

  std::optional<std::string> at;
  std::optional<uint64_t> number;
  std::vector<std::string> what_if;

  std::string file;
  bool overwrite = false;
};

absl::Status Explain(const ExplainFlags& flags) {
  RETURN_IF_ERROR(CheckNpcId(flags.id));
  v1::ExplainBrainRequest request;
  request.set_id(flags.id);
  request.set_from_log(true);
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
    return flags.on ? absl::StrCat("keeping the last ", Count(flags.keep, "decision"), " of ",
                                   Printable(flags.id), ", however fast the log turns over\n")
                    : absl::StrCat("keeping decisions of ", Printable(flags.id),
                                   " only as long as any other\n");
  });
}

absl::StatusOr<double> GameTimeOf(const char* flag, const std::string& text) {
  absl::StatusOr<double> time = ParseNumber(text);
  if (time.ok()) return time;
  return absl::InvalidArgumentError(absl::StrCat(flag, ": ", time.status().message()));
}

// The number of a decision that was made so long ago.
absl::StatusOr<uint64_t> NumberAgo(const char* flag, const std::string& text) {
  absl::Duration ago;
  if (!absl::ParseDuration(text, &ago) || ago < absl::ZeroDuration()) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, " takes a time ago, such as 90s, 10m or 1h30m, not ", Quoted(text)));
  }
  return std::max<int64_t>(0, absl::ToUnixMicros(absl::Now() - ago));
}

// "health=low", or "12.distance=3" for a target.
absl::Status AddSupposition(const std::string& text, v1::Supposition& supposition) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || !IsValidUtf8(text)) {
    return absl::InvalidArgumentError("--what-if takes NAME=VALUE or TARGET.NAME=VALUE, not " +
                                      Quoted(text));
  }
  std::string name = text.substr(0, equals);
  const size_t dot = name.find('.');
  if (uint64_t target = 0;
      dot != std::string::npos && absl::SimpleAtoi(name.substr(0, dot), &target)) {
    supposition.set_target(target);
    name.erase(0, dot + 1);
  }
  supposition.set_perception(name);
  supposition.set_value(text.substr(equals + 1));
  return absl::OkStatus();
}

absl::StatusOr<Query> QueryOf(const ExplainFlags& flags) {
  Query query;
  query.set_id(flags.id);
  query.set_or_members(true);
  query.set_id_part(flags.id_part);
  query.set_archetype(flags.archetype);
  query.set_shared_brain(flags.shared_brain);
  query.set_action(flags.action);
  query.set_limit(flags.last);
  if (flags.from) {
    ASSIGN_OR_RETURN(const double time, GameTimeOf("--from", *flags.from));
    query.set_from_time(time - kShownTimeSlack);
  }
  if (const std::optional<std::string>& text = flags.at ? flags.at : flags.to) {
    ASSIGN_OR_RETURN(const double time, GameTimeOf(flags.at ? "--at" : "--to", *text));
    query.set_to_time(time + kShownTimeSlack);
  }
  if (flags.since) {
    ASSIGN_OR_RETURN(const uint64_t number, NumberAgo("--since", *flags.since));
    query.set_first_number(number);
  }
  if (flags.until) {
    ASSIGN_OR_RETURN(const uint64_t number, NumberAgo("--until", *flags.until));
    query.set_last_number(number);
  }
  if (flags.number) {
    query.set_first_number(*flags.number);
    query.set_last_number(*flags.number);
  }
  return query;
}

absl::StatusOr<Decisions> Find(const ExplainFlags& flags, const Query& query) {
  Decisions decisions;
  const auto keep = [&](const v1::GetBrainHistoryResponse& decision, Progress&) {
    decisions.push_back(decision);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Follow(flags.server, &Stub::GetBrainHistory, query, keep));
  return decisions;
}

// The newest that matches. A death counts only if it is asked for by its time or number.
absl::StatusOr<v1::GetBrainHistoryResponse> FindOne(const ExplainFlags& flags) {
  ASSIGN_OR_RETURN(Query query, QueryOf(flags));
  query.set_limit(1);
  ASSIGN_OR_RETURN(Decisions found, Find(flags, query));
  if (!found.empty() && found.back().died() && !flags.at && !flags.number) {
    query.set_last_number(found.back().number() - 1);
    ASSIGN_OR_RETURN(found, Find(flags, query));
  }
  if (!found.empty() && !flags.what_if.empty()) {
    query = {};
    query.set_id(found.back().reply().id());
    query.set_first_number(found.back().number());
    query.set_last_number(found.back().number());
    for (const std::string& text : flags.what_if) {
      RETURN_IF_ERROR(AddSupposition(text, *query.add_what_if()));
    }
    ASSIGN_OR_RETURN(found, Find(flags, query));
  }
  if (!found.empty()) return std::move(found.back());
  return absl::NotFoundError(
      flags.at ? "no kept decision was made at or before game time " + Printable(*flags.at)
               : "no kept decision matches; the log has only the latest since the server started");
}

void PrintHistory(const Decisions& decisions, bool one_npc) {
  const auto cell = [](const std::vector<std::string>& actions) {
    return actions.empty() ? "-" : absl::StrJoin(actions, ", ");
  };
  std::vector<TextTable::Column> columns = {
      {"GAME TIME", kRight}, {"STARTED"}, {"KEPT"}, {"STOPPED"}};
  if (!one_npc) columns.insert(columns.begin(), {{"WHEN"}, {"NPC"}});
  TextTable table(columns);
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
    std::vector<std::string> row = {GameTimeText(decision.explanation().time()),
                                    decision.died() ? "(died)" : cell(started), cell(kept),
                                    cell(stopped)};
    if (!one_npc) {
      row.insert(row.begin(),
                 {TimeText(static_cast<int64_t>(decision.number() / 1000)), decision.reply().id()});
    }
    table.AddRow(std::move(row));
  }
  table.Print(std::cout);
}

absl::Status History(const ExplainFlags& flags) {
  if (flags.on || flags.off) return SwitchHistory(flags);
  if (flags.at || flags.number || flags.all || !flags.what_if.empty()) {
    ASSIGN_OR_RETURN(const v1::GetBrainHistoryResponse decision, FindOne(flags));
    v1::ExplainBrainResponse shown;
    shown.set_id(decision.reply().id());
    shown.set_shared_brain(decision.shared_brain());
    *shown.mutable_explanation() = decision.explanation();
    if (flags.json) {
      std::cout << ToJson(decision) << '\n';
    } else {
      PrintExplanation(shown, flags.all, std::cout);
    }
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(Query query, QueryOf(flags));
  query.set_brief(!flags.json);
  ASSIGN_OR_RETURN(const Decisions decisions, Find(flags, query));
  if (flags.json) {
    std::cout << ToJsonList("decisions", decisions) << '\n';
  } else if (decisions.empty()) {
    std::cout << "no kept decision matches\n";
  } else {
    PrintHistory(decisions, decisions.front().reply().id() == flags.id);
  }
  return absl::OkStatus();
}

absl::Status WriteCase(ExplainFlags flags) {
  namespace fs = std::filesystem;
  const std::string source = std::exchange(flags.archetype, "");
  ASSIGN_OR_RETURN(const auto archetype, LoadArchetype(source));
  ASSIGN_OR_RETURN(const v1::GetBrainHistoryResponse decision, FindOne(flags));
  const v1::Explanation& why = decision.explanation();
  if (why.archetype() != archetype->name()) {
    return absl::InvalidArgumentError(absl::StrCat("the NPC's archetype is ",
                                                   Quoted(why.archetype()), ", and the file's ",
                                                   Quoted(archetype->name())));
  }
  if (why.omitted_targets() + why.omitted_options() > 0) {
    return absl::FailedPreconditionError("the decision is too large to be sent whole");
  }
  std::error_code error;
  const std::string path =
      fs::proximate(source, fs::absolute(flags.file, error).parent_path(), error);
  if (error || !IsValidUtf8(path)) {
    return absl::InvalidArgumentError("a test file cannot name the path " + Quoted(source));
  }
  WholeFile file;
  RETURN_IF_ERROR(file.Open(flags.file, flags.overwrite));
  RETURN_IF_ERROR(file.Write(CaseText(decision, path)));
  RETURN_IF_ERROR(file.Commit());
  std::cout << "wrote the decision at game time " << GameTimeText(why.time()) << " to "
            << Printable(flags.file) << ", for mhics test\n";
  return absl::OkStatus();
}

void AddSearch(CLI::App& history, ExplainFlags& flags) {
  AddText(history, "--part", flags.id_part, "Of NPCs whose ids have this in them, in any case")
      ->type_name("TEXT");
  AddText(history, "--archetype", flags.archetype, "Of this archetype's NPCs")->type_name("NAME");
  AddText(history, "--shared-brain", flags.shared_brain, "Of this brain's members")
      ->type_name("ID");
  history.add_option("--from", flags.from, "From this game time")->type_name("TIME");
  history.add_option("--to", flags.to, "Up to this game time")->type_name("TIME")->excludes("--at");
  history.add_option("--since", flags.since, "From so long ago, such as 10m")->type_name("AGO");
  history.add_option("--until", flags.until, "Up to so long ago")->type_name("AGO");
  history.add_option("--last", flags.last, "At most so many, the newest; default 100, up to 1000")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""));
  history
      .add_option("--what-if", flags.what_if,
                  "Explain one with another value; for a target, ID.NAME")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

}  // namespace

void AddExplainCommands(CLI::App& app, int& exit_code) {
  CommandGroup<ExplainFlags> group(*app.get_subcommand("brain"), exit_code);
  ExplainFlags& flags = group.flags();
  CLI::App& explain = group.Add("explain", "Show why an NPC is doing what it does", Explain);
  CLI::App& history = group.Add("history", "Find recent decisions, and explain one", History);
  CLI::App& to_case =
      group.AddBare("case", "Write a recent decision as a case for mhics test", WriteCase);
  explain.add_option("ID", flags.id, "The NPC's id")->required();
  CLI::Option* id =
      AddText(history, "ID", flags.id, "An NPC's id, or a shared brain's; default all");
  AddText(to_case, "ID", flags.id, "The NPC's id")->required();
  to_case.add_option("ARCHETYPE", flags.archetype, "The file of its archetype")->required();
  to_case.add_option("FILE", flags.file, "The test file to write")->required();
  to_case.add_flag("--overwrite", flags.overwrite, kOverwriteHelp);
  for (CLI::App* command : {&history, &to_case}) {
    command->add_option("--at", flags.at, "The one that held at this game time")->type_name("TIME");
    command
        ->add_option("--number", flags.number,
                     "The one with this number, as the inspector gives it")
        ->type_name("N");
    AddText(*command, "--action", flags.action, "In which this action was started")
        ->type_name("NAME");
  }
  AddRemoteFlags(to_case, flags.server);
  AddSearch(history, flags);
  for (CLI::App* command : {&explain, &history}) {
    command->add_flag("--all", flags.all, "Show every option and rule, not only the leading ones");
  }
  CLI::Option* on =
      history.add_flag("--on", flags.on, "Keep ID's last decisions longer than the rest");
  history.add_option("--keep", flags.keep, "How many to keep, up to 1000")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""))
      ->capture_default_str()
      ->needs(on->needs(id)->excludes("--at"));
  history.add_flag("--off", flags.off, "Stop that")->needs(id)->excludes(on)->excludes("--at");
}

}  // namespace mhics::cli
