// The commands of mhics brain that change brains.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

// In place of a setting's value: go back to the archetype's.
constexpr const char* kDefault = "default";

struct SteeringFlags : RemoteFlags {
  std::string id;
  std::string prefix;
  std::string archetype;
  bool all = false;
  bool no_snapshot = false;
  std::optional<std::string> idle;
  std::optional<std::string> mode;
  std::optional<std::string> exploration;
  std::vector<std::string> personalities;
  std::string target;
  bool overwrite = false;
};

// `done` is a past participle. With `lasting`, the change also goes to new brains.
template <typename Request, typename Response>
absl::Status Edit(const SteeringFlags& flags,
                  std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                      grpc::ClientContext*, const Request&),
                  Request request, const char* done, bool lasting = false) {
  v1::BrainSelection& brains = *request.mutable_brains();
  if (!flags.id.empty()) brains.set_npc(flags.id);
  if (!flags.prefix.empty()) brains.set_prefix(flags.prefix);
  if (!flags.archetype.empty()) brains.set_archetype(flags.archetype);
  if (flags.all) brains.set_all(true);
  if (brains.selection_case() == v1::BrainSelection::SELECTION_NOT_SET) {
    return absl::InvalidArgumentError(
        "pick brains with an ID, --npc, --prefix, --archetype or --all");
  }
  request.set_no_snapshot(flags.no_snapshot);
  if constexpr (requires { request.idle_seconds(); }) {
    if (flags.idle) request.set_allocated_idle_brains(request.release_brains());
  }
  const absl::StatusOr<v1::SteeringOutcome> answer =
      Await(flags.server, method, request, &Response::outcome);
  absl::Status status = Print(flags, answer, [&](const v1::SteeringOutcome& outcome) {
    std::string text = absl::StrCat(done, " ", Count(outcome.brains(), "brain"));
    if (lasting && (flags.all || !flags.archetype.empty())) text += ", and those made from now on";
    if (outcome.rules() > 0) absl::StrAppend(&text, ", which had ", Count(outcome.rules(), "rule"));
    return text + "\n" + RestoreLine(flags, outcome.undo_snapshot());
  });
  if (!status.ok() || answer->damaged_brains() == 0) return status;
  return absl::DataLossError(absl::StrCat(Count(answer->damaged_brains(), "damaged brain"),
                                          " could not be changed; restore or delete them"));
}

absl::Status SetMode(const SteeringFlags& flags, v1::LearningSpec::Mode mode, const char* done) {
  v1::SteerBrainsRequest request;
  request.set_mode(mode);
  return Edit(flags, &Stub::SteerBrains, request, done, /*lasting=*/true);
}

absl::Status DeleteBrains(const SteeringFlags& flags) {
  v1::DeleteBrainsRequest request;
  if (flags.idle) {
    std::string text = *flags.idle;
    const std::map<std::string, double> units = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}};
    const auto unit = text.empty() ? units.end() : units.find({text.back()});
    if (unit != units.end()) text.pop_back();
    request.set_idle_seconds(ParseNumber(text).value_or(0) *
                             (unit != units.end() ? unit->second : 1));
    if (!(request.idle_seconds() > 0)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--idle must be a time above 0, such as 3600, 90m, 12h or 30d, not ",
                       Quoted(*flags.idle)));
    }
  }
  return Edit(flags, &Stub::DeleteBrains, request, "deleted");
}

absl::Status ReadSetting(const char* flag, const std::string& text, v1::NumberSetting& setting) {
  if (text == kDefault) return absl::OkStatus();
  const absl::StatusOr<double> number = ParseNumber(text);
  if (!number.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(flag, ": ", number.status().message()));
  }
  setting.set_value(*number);
  return absl::OkStatus();
}

absl::Status Set(const SteeringFlags& flags) {
  if (!flags.mode && !flags.exploration && flags.personalities.empty()) {
    return absl::InvalidArgumentError("give --personality, --exploration or --mode");
  }
  v1::SteerBrainsRequest request;
  if (flags.mode) {
    v1::LearningSpec::Mode mode = v1::LearningSpec::MODE_UNSPECIFIED;
    if (*flags.mode != kDefault &&
        !v1::LearningSpec::Mode_Parse("MODE_" + absl::AsciiStrToUpper(*flags.mode), &mode)) {
      const std::vector<std::string> modes = {"discover", "tune", "frozen", kDefault};
      return absl::InvalidArgumentError(UnknownName("mode", *flags.mode, modes));
    }
    request.set_mode(mode);
  }
  absl::Status status;
  if (flags.exploration) {
    status = ReadSetting("--exploration", *flags.exploration, *request.mutable_exploration());
  }
  for (const std::string& personality : flags.personalities) {
    const size_t equals = personality.rfind('=');
    const std::string motivation = personality.substr(0, equals);
    if (equals == std::string::npos || request.personalities().contains(motivation)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--personality takes MOTIVATION=NUMBER, once for a motivation, not ",
                       Quoted(personality)));
    }
    status.Update(ReadSetting("--personality", personality.substr(equals + 1),
                              (*request.mutable_personalities())[motivation]));
  }
  return status.ok() ? Edit(flags, &Stub::SteerBrains, request, "changed", /*lasting=*/true)
                     : status;
}

absl::Status Unlearn(const SteeringFlags& flags, bool reset) {
  v1::SteerBrainsRequest request;
  request.set_reset(reset);
  request.set_reheat(!reset);
  return Edit(flags, &Stub::SteerBrains, request, reset ? "reset" : "reheated");
}

absl::Status Clone(const SteeringFlags& flags) {
  v1::CloneBrainRequest request;
  request.set_source(flags.id);
  request.set_target(flags.target);
  request.set_overwrite(flags.overwrite);
  return Print(flags, Call(flags.server, &Stub::CloneBrain, request), [&](const auto& answer) {
    return absl::StrCat("cloned ", Quoted(flags.id), " as ", Quoted(flags.target), "\n",
                        RestoreLine(flags, answer.undo_snapshot()));
  });
}

absl::Status Promote(const SteeringFlags& flags) {
  v1::PromoteBrainRequest request;
  request.set_id(flags.id);
  return Print(flags, Call(flags.server, &Stub::PromoteBrain, request), [&](const auto& answer) {
    return absl::StrCat("new brains of ", Quoted(answer.archetype()), " start with the rules that ",
                        Quoted(flags.id), " has now\n", RestoreLine(flags, answer.undo_snapshot()));
  });
}

absl::Status Unpromote(const SteeringFlags& flags) {
  v1::UnpromoteBrainRequest request;
  request.set_archetype(flags.archetype);
  return Print(flags, Call(flags.server, &Stub::UnpromoteBrain, request), [&](const auto& answer) {
    const std::string text =
        "new brains of " + Quoted(flags.archetype) + " start with its own rules";
    if (answer.promoted_from().empty()) return text + ", as before\n";
    return text +
           " again\nbrains that have played by the promoted rules keep them, until 'mhics brain "
           "reset'\n" +
           RestoreLine(flags, answer.undo_snapshot());
  });
}

// A command that picks brains.
CLI::App& AddEdit(CommandGroup<SteeringFlags>& group, const char* name, const char* help,
                  CommandGroup<SteeringFlags>::Run run) {
  CLI::App& command = group.Add(name, help, std::move(run));
  SteeringFlags& flags = group.flags();
  const std::vector<CLI::Option*> pickers = {
      AddText(command, "ID,--npc", flags.id, "The brain with this id"),
      AddText(command, "--prefix", flags.prefix, "The brains whose ids start with this"),
      AddText(command, "--archetype", flags.archetype, "The brains of this archetype"),
      command.add_flag("--all", flags.all, "Every brain")};
  for (size_t i = 0; i < pickers.size(); ++i) {
    for (size_t j = 0; j < i; ++j) pickers[i]->excludes(pickers[j]);
  }
  return command;
}

}  // namespace

void AddSteeringCommands(CLI::App& app, int& exit_code) {
  CommandGroup<SteeringFlags> group(*app.get_subcommand("brain"), exit_code);
  SteeringFlags& flags = group.flags();

  AddEdit(group, "freeze", "Stop learning", [](const SteeringFlags& given) {
    return SetMode(given, v1::LearningSpec::MODE_FROZEN, "froze");
  });
  AddEdit(group, "resume", "Learn in the archetype's mode again", [](const SteeringFlags& given) {
    return SetMode(given, v1::LearningSpec::MODE_UNSPECIFIED, "resumed");
  });
  CLI::App& set = AddEdit(group, "set", "Override settings; 'default' goes back", Set);
  AddText(set, "--personality", flags.personalities, "A Personality Factor; may be repeated")
      ->type_name("MOTIVATION=X")
      ->allow_extra_args(false);
  set.add_option("--exploration", flags.exploration, "The scale of selection noise")
      ->type_name("X");
  set.add_option("--mode", flags.mode, "discover, tune or frozen")->type_name("MODE");

  AddEdit(group, "reheat", "Weaken the rules, so that the brain learns anew",
          [](const SteeringFlags& given) { return Unlearn(given, /*reset=*/false); })
      .add_flag("--no-snapshot", flags.no_snapshot, kNoSnapshotHelp);
  AddEdit(group, "reset", "Go back to the rules of a new brain", [](const SteeringFlags& given) {
    return Unlearn(given, /*reset=*/true);
  }).add_flag("--no-snapshot", flags.no_snapshot, kNoSnapshotHelp);
  CLI::App& remove = AddEdit(
      group, "delete", "Delete brains; an attached NPC carries on with a new one", DeleteBrains);
  remove.add_flag("--no-snapshot", flags.no_snapshot, kNoSnapshotHelp);
  remove
      .add_option("--idle", flags.idle,
                  "Only those that no game has used for so long, such as 30d; also s, m and h")
      ->type_name("TIME");

  CLI::App& clone = group.Add("clone", "Copy a brain's rules and settings to another id", Clone);
  AddText(clone, "FROM", flags.id, "The id to copy from")->required();
  AddText(clone, "TO", flags.target, "The id to copy to")->required();
  clone.add_flag("--overwrite", flags.overwrite, "Replace the brain that TO has");

  CLI::App& promote =
      group.Add("promote", "Start new brains of its archetype with this brain's rules", Promote);
  AddText(promote, "ID", flags.id, "The brain's id")->required();
  CLI::App& unpromote =
      group.Add("unpromote", "Start new brains with the archetype's own rules again", Unpromote);
  AddText(unpromote, "ARCHETYPE", flags.archetype, "The archetype's name")->required();
}

}  // namespace mhics::cli
