// mhics archetype, and the commands of mhics brain that change brains.

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/access_flags.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/tools/cli/remote/steering_calls.h"
#include "mhics/tools/cli/snapshot/snapshot_text.h"

namespace mhics::cli {
namespace {

// In place of a setting's value: go back to the archetype's.
constexpr const char* kDefault = "default";

struct SteeringFlags {
  Remote server;
  bool json = false;
  std::string id;
  std::string prefix;
  std::string archetype;
  bool all = false;
  bool no_snapshot = false;
  std::optional<std::string> mode;
  std::optional<std::string> exploration;
  std::vector<std::string> personalities;
  std::string target;
  bool overwrite = false;
  FileLimits file_limits;
  std::string file;
  std::optional<std::string> name;
  bool dry_run = false;
  bool discard_learning = false;
  uint64_t version = 0;
};

// Prints the answer as JSON, or as the text that `describe` makes of it.
template <typename Answer, typename Describe>
absl::Status Print(const SteeringFlags& flags, const absl::StatusOr<Answer>& answer,
                   Describe describe) {
  if (answer.ok()) std::cout << (flags.json ? ToJson(*answer) : describe(*answer)) << '\n';
  return answer.status();
}

// With the line that undoes the change, if it has a snapshot.
std::string WithUndo(const std::string& text, const std::string& snapshot,
                     const SteeringFlags& flags) {
  return snapshot.empty() ? text : absl::StrCat(text, "\n", UndoLine(snapshot, flags.server));
}

std::string DescribePatch(const v1::PatchOutcome& patch, const SteeringFlags& flags) {
  const std::string name = Quoted(patch.archetype());
  if (!patch.changed())
    return absl::StrCat(name, " is unchanged at version ", patch.previous_version());
  std::string text;
  if (!flags.dry_run) {
    text = absl::StrCat("published ", name, " as version ", patch.version());
  } else if (patch.previous_version() == 0) {
    text = absl::StrCat("would publish ", name, " as a new archetype");
  } else {
    text = absl::StrCat("would migrate ", Count(patch.brains(), "brain"), " of ", name,
                        " from version ", patch.previous_version(), "\nrules: ", patch.rules_kept(),
                        " kept, ", patch.rules_added(), " added, ", patch.rules_dropped(),
                        " dropped, of which ", patch.learned_rules_dropped(), " learned");
  }
  if (patch.damaged_brains() != 0) {
    absl::StrAppend(&text, "\nnot counted: ", Count(patch.damaged_brains(), "damaged brain"));
  }
  for (const auto* losses : {&patch.losses(), &patch.dropped_rules()}) {
    for (const std::string& loss : *losses) absl::StrAppend(&text, "\nloss: ", Printable(loss));
  }
  if (patch.goes_back_to() != 0) {
    absl::StrAppend(&text, "\nit goes back to version ", patch.goes_back_to());
  } else if (flags.dry_run && !flags.discard_learning && !patch.losses().empty()) {
    absl::StrAppend(&text, "\napplying it needs --discard-learning");
  }
  if (!patch.earlier_snapshot().empty()) {
    absl::StrAppend(&text, "\nto bring back what was dropped since: ",
                    RestoreCommand(patch.earlier_snapshot(), flags.server));
  }
  return WithUndo(text, patch.undo_snapshot(), flags);
}

absl::Status Apply(const SteeringFlags& flags) {
  ASSIGN_OR_RETURN(const auto archetype, LoadArchetype(flags.file, flags.file_limits));
  v1::ApplyArchetypeRequest request;
  *request.mutable_archetype() = ArchetypeToProto(*archetype);
  request.set_dry_run(flags.dry_run);
  request.set_discard_learning(flags.discard_learning);
  request.set_no_snapshot(flags.no_snapshot);
  return Print(flags, Ask(flags.server, request),
               [&](const auto& patch) { return DescribePatch(patch, flags); });
}

absl::Status PrintArchetypes(const SteeringFlags& flags) {
  ASSIGN_OR_RETURN(const auto all, ListArchetypes(flags.server));
  if (flags.json) {
    std::cout << ToJsonList("archetypes", all.archetypes()) << '\n';
    return absl::OkStatus();
  }
  constexpr TextTable::Align kRight = TextTable::Align::kRight;
  TextTable table(
      {{"NAME"}, {"VERSION", kRight}, {"SOURCE"}, {"MODE"}, {"EXPLORATION", kRight}, {"PROMOTED"}});
  for (const v1::ArchetypeSummary& archetype : all.archetypes()) {
    const std::string& mode = v1::LearningSpec::Mode_Name(archetype.mode());
    const char* source = archetype.applied() ? "applied" : "file";
    table.AddRow({archetype.name(), absl::StrCat(archetype.version()),
                  archetype.served() ? source : "removed",
                  absl::AsciiStrToLower(mode.substr(mode.find('_') + 1)),
                  FormatNumber(archetype.exploration()),
                  archetype.promoted_from().empty() ? "-" : archetype.promoted_from()});
  }
  table.Print(std::cout);
  return absl::OkStatus();
}

// To the file, or to standard output if there is none.
template <typename Answer>
absl::Status WriteArchetype(const SteeringFlags& flags, absl::StatusOr<Answer> answer) {
  if (!answer.ok()) return answer.status();
  if (flags.name) answer->mutable_archetype()->set_name(*flags.name);
  ASSIGN_OR_RETURN(const auto archetype, ArchetypeFromProto(answer->archetype()));
  const std::string text = flags.json ? ToJson(*answer) + "\n" : ArchetypeToYaml(archetype->spec());
  if (flags.file.empty() || flags.file == "-") {
    std::cout << text;
    return absl::OkStatus();
  }
  WholeFile out;
  absl::Status status = out.Open(flags.file, flags.overwrite);
  if (status.ok()) status = out.Write(text);
  return status.ok() ? out.Commit() : status;
}

absl::Status ShowArchetype(const SteeringFlags& flags) {
  v1::GetArchetypeRequest request;
  request.set_name(flags.archetype);
  request.set_version(flags.version);
  return WriteArchetype(flags, Ask(flags.server, request));
}

absl::Status ExportRules(const SteeringFlags& flags) {
  v1::ExportBrainRequest request;
  request.set_id(flags.id);
  return WriteArchetype(flags, Ask(flags.server, request));
}

// `done` is a past participle. With `lasting`, the change also goes to new brains.
template <typename Request>
absl::Status Edit(const SteeringFlags& flags, Request request, const char* done,
                  bool lasting = false) {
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
  const absl::StatusOr<v1::SteeringOutcome> answer = Ask(flags.server, request);
  absl::Status status = Print(flags, answer, [&](const v1::SteeringOutcome& outcome) {
    std::string text = absl::StrCat(done, " ", Count(outcome.brains(), "brain"));
    if (lasting && (flags.all || !flags.archetype.empty())) text += ", and those made from now on";
    if (outcome.rules() > 0) absl::StrAppend(&text, ", which had ", Count(outcome.rules(), "rule"));
    return WithUndo(text, outcome.undo_snapshot(), flags);
  });
  if (!status.ok() || answer->damaged_brains() == 0) return status;
  return absl::DataLossError(absl::StrCat(Count(answer->damaged_brains(), "damaged brain"),
                                          " could not be changed; restore or delete them"));
}

absl::Status SetMode(const SteeringFlags& flags, v1::LearningSpec::Mode mode, const char* done) {
  v1::SteerBrainsRequest request;
  request.set_mode(mode);
  return Edit(flags, request, done, /*lasting=*/true);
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
  return status.ok() ? Edit(flags, request, "changed", /*lasting=*/true) : status;
}

absl::Status Unlearn(const SteeringFlags& flags, bool reset) {
  v1::SteerBrainsRequest request;
  request.set_reset(reset);
  request.set_reheat(!reset);
  return Edit(flags, request, reset ? "reset" : "reheated");
}

absl::Status Clone(const SteeringFlags& flags) {
  v1::CloneBrainRequest request;
  request.set_source(flags.id);
  request.set_target(flags.target);
  request.set_overwrite(flags.overwrite);
  return Print(flags, Ask(flags.server, request), [&](const auto& answer) {
    return WithUndo(absl::StrCat("cloned ", Quoted(flags.id), " as ", Quoted(flags.target)),
                    answer.undo_snapshot(), flags);
  });
}

absl::Status Promote(const SteeringFlags& flags) {
  v1::PromoteBrainRequest request;
  request.set_id(flags.id);
  return Print(flags, Ask(flags.server, request), [&](const auto& answer) {
    return WithUndo(absl::StrCat("new brains of ", Quoted(answer.archetype()),
                                 " start with the rules that ", Quoted(flags.id), " has now"),
                    answer.undo_snapshot(), flags);
  });
}

absl::Status Unpromote(const SteeringFlags& flags) {
  v1::UnpromoteBrainRequest request;
  request.set_archetype(flags.archetype);
  return Print(flags, Ask(flags.server, request), [&](const auto& answer) {
    return WithUndo(
        absl::StrCat("new brains of ", Quoted(flags.archetype), " start with its own rules",
                     answer.promoted_from().empty()
                         ? ", as before"
                         : " again\nbrains that have played by the promoted rules keep them, until "
                           "'mhics brain reset'"),
        answer.undo_snapshot(), flags);
  });
}

// Adds commands that share one set of flags, as only one of them runs.
class Commands {
 public:
  using Run = std::function<absl::Status(const SteeringFlags&)>;

  Commands(CLI::App& group, int& exit_code) : group_(group), exit_code_(exit_code) {}

  SteeringFlags& flags() { return *flags_; }

  CLI::App& Add(const char* name, const char* help, Run run) {
    CLI::App* command = group_.add_subcommand(name, help);
    command->add_flag("--json", flags_->json, "Print JSON");
    AddRemoteFlags(*command, flags_->server);
    command->callback([flags = flags_, run = std::move(run), &exit_code = exit_code_] {
      std::string names = absl::StrCat(flags->id, " ", flags->prefix, " ", flags->archetype, " ",
                                       flags->target, " ", flags->name.value_or(""));
      for (const std::string& personality : flags->personalities) names += " " + personality;
      exit_code =
          IsValidUtf8(names) ? ExitCode(run(*flags)) : Fail("ids and names must be UTF-8 text");
    });
    return *command;
  }

  // A command that picks brains.
  CLI::App& AddEdit(const char* name, const char* help, Run run, bool destructive = false) {
    CLI::App& command = Add(name, help, std::move(run));
    const std::vector<CLI::Option*> pickers = {
        command.add_option("ID,--npc", flags_->id, "The brain with this id"),
        command.add_option("--prefix", flags_->prefix, "The brains whose ids start with this"),
        command.add_option("--archetype", flags_->archetype, "The brains of this archetype"),
        command.add_flag("--all", flags_->all, "Every brain")};
    for (size_t i = 0; i < pickers.size(); ++i) {
      for (size_t j = 0; j < i; ++j) pickers[i]->excludes(pickers[j]);
    }
    if (destructive) AddNoSnapshot(command);
    return command;
  }

  void AddNoSnapshot(CLI::App& command) {
    command.add_flag("--no-snapshot", flags_->no_snapshot,
                     "Take no automatic snapshot, so that it cannot be undone");
  }

 private:
  CLI::App& group_;
  int& exit_code_;
  const std::shared_ptr<SteeringFlags> flags_ = std::make_shared<SteeringFlags>();
};

}  // namespace

void AddArchetypeCommands(CLI::App& app, int& exit_code) {
  CLI::App* group = app.add_subcommand("archetype", "Patch the archetypes of a running server");
  Commands commands(*group->require_subcommand(1), exit_code);
  SteeringFlags& flags = commands.flags();

  CLI::App& apply = commands.Add("apply", "Publish a new version, or a new archetype", Apply);
  apply.add_option("FILE", flags.file, "The archetype's YAML file")->required();
  AddFileLimitOptions(apply, flags.file_limits);
  apply.add_flag("--dry-run", flags.dry_run, "Only report the brains and rules that it touches");
  apply.add_flag("--discard-learning", flags.discard_learning, "Accept changes that lose learning");
  commands.AddNoSnapshot(apply);

  commands.Add("list", "List archetypes, and what their new brains start with", PrintArchetypes);

  CLI::App& show = commands.Add("show", "Print an archetype as YAML", ShowArchetype);
  show.add_option("NAME", flags.archetype, "The archetype's name")->required();
  show.add_option("--version", flags.version, "An earlier version")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
}

void AddSteeringCommands(CLI::App& app, int& exit_code) {
  Commands commands(*app.get_subcommand("brain"), exit_code);
  SteeringFlags& flags = commands.flags();

  commands.AddEdit("freeze", "Stop learning", [](const SteeringFlags& given) {
    return SetMode(given, v1::LearningSpec::MODE_FROZEN, "froze");
  });
  commands.AddEdit("resume", "Learn in the archetype's mode again", [](const SteeringFlags& given) {
    return SetMode(given, v1::LearningSpec::MODE_UNSPECIFIED, "resumed");
  });
  CLI::App& set = commands.AddEdit("set", "Override settings; 'default' goes back", Set);
  set.add_option("--personality", flags.personalities, "A Personality Factor; may be repeated")
      ->type_name("MOTIVATION=X")
      ->allow_extra_args(false);
  set.add_option("--exploration", flags.exploration, "The scale of selection noise")
      ->type_name("X");
  set.add_option("--mode", flags.mode, "discover, tune or frozen")->type_name("MODE");

  commands.AddEdit(
      "reheat", "Weaken the rules, so that the brain learns anew",
      [](const SteeringFlags& given) { return Unlearn(given, /*reset=*/false); },
      /*destructive=*/true);
  commands.AddEdit(
      "reset", "Go back to the rules of a new brain",
      [](const SteeringFlags& given) { return Unlearn(given, /*reset=*/true); },
      /*destructive=*/true);
  commands.AddEdit(
      "delete", "Delete brains; an attached NPC carries on with a new one",
      [](const SteeringFlags& given) { return Edit(given, v1::DeleteBrainsRequest(), "deleted"); },
      /*destructive=*/true);

  CLI::App& clone = commands.Add("clone", "Copy a brain's rules and settings to another id", Clone);
  clone.add_option("FROM", flags.id, "The id to copy from")->required();
  clone.add_option("TO", flags.target, "The id to copy to")->required();
  clone.add_flag("--overwrite", flags.overwrite, "Replace the brain that TO has");

  commands.Add("promote", "Start new brains of its archetype with this brain's rules", Promote)
      .add_option("ID", flags.id, "The brain's id")
      ->required();
  commands.Add("unpromote", "Start new brains with the archetype's own rules again", Unpromote)
      .add_option("ARCHETYPE", flags.archetype, "The archetype's name")
      ->required();

  CLI::App& write = commands.Add("export", "Write a brain's rules as archetype YAML", ExportRules);
  write.add_option("ID", flags.id, "The brain's id")->required();
  write.add_option("FILE", flags.file, "Standard output if left out");
  write.add_option("--name", flags.name, "Give the archetype another name");
  write.add_flag("--overwrite", flags.overwrite, kOverwriteHelp);
}

}  // namespace mhics::cli
