#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/learners.h"
#include "mhics/tools/arena/plan.h"
#include "mhics/tools/arena/summary.h"
#include "mhics/tools/cli/arena/arena_files.h"
#include "mhics/tools/cli/arena/arena_server_driver.h"
#include "mhics/tools/cli/arena/arena_tables.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/decimal_option.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/progress.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/remote/access_flags.h"

namespace mhics::cli {
namespace {

constexpr const char* kArenaExamples = R"(Examples:
  mhics arena --show-rules 5
  mhics arena list --mode frozen,tune,discover --seeds 10
  mhics arena flags --learner actor_critic,paper --motivations 1 --seeds 10 --json
  mhics arena paper --save paper.json --report paper.html
  mhics arena --from paper.json --curve curve.svg)";

struct ArenaFlags {
  arena::Plan plan;
  std::optional<std::string> server;
  Credentials credentials;
  bool continue_brains = false;
  std::optional<double> speed;
  int jobs = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  int show_rules = 0;
  bool json = false;
  ArenaFiles files;
  std::vector<std::string> from;
  std::string log;
  std::string export_folder;
};

absl::StatusOr<std::vector<arena::Played>> Play(std::vector<arena::Experiment> experiments,
                                                const ArenaFlags& options) {
  Progress progress;
  std::vector<arena::Played> played;
  for (arena::Experiment& experiment : experiments) {
    experiment.record = !options.files.save.empty() || !options.files.report.empty();
    ASSIGN_OR_RETURN(arena::Outcomes outcomes,
                     arena::RunExperiment(experiment, options.jobs, [&](double share) {
                       progress.Show((static_cast<double>(played.size()) + share) /
                                     static_cast<double>(experiments.size()));
                     }));
    played.push_back({std::move(experiment), std::move(outcomes)});
  }
  return played;
}

absl::Status ReportSaved(const ArenaFlags& options) {
  if (options.files.report.empty() && options.files.curve.empty()) {
    return absl::InvalidArgumentError("--from needs --report or --curve");
  }
  RETURN_IF_ERROR(CheckArenaFiles(options.files, options.from));
  std::vector<arena::Results> results;
  for (const std::string& path : options.from) {
    ASSIGN_OR_RETURN(results.emplace_back(), ReadArenaResults(path));
  }
  return WriteArenaFiles(options.files, results);
}

absl::Status RunArena(const ArenaFlags& options) {
  if (!options.from.empty()) return ReportSaved(options);
  if (options.speed && !(*options.speed >= 0.01 && *options.speed <= 1e6)) {
    return absl::InvalidArgumentError("--speed must be from 0.01 to 1000000");
  }
  arena::Plan plan = options.plan;
  if (options.server) {
    plan.server = std::bind_front(ConnectServerDriver, Remote{*options.server, options.credentials},
                                  options.continue_brains, options.speed);
  }
  ASSIGN_OR_RETURN(std::vector<arena::Experiment> experiments, arena::PrepareAll(plan));
  RETURN_IF_ERROR(CheckArenaFiles(options.files, {plan.archetype_file}));
  std::ofstream log;
  if (!options.log.empty()) RETURN_IF_ERROR(LogMatch(options.log, experiments, log));
  if (!options.export_folder.empty())
    RETURN_IF_ERROR(CheckExports(options.export_folder, experiments));
  ASSIGN_OR_RETURN(const std::vector<arena::Played> played, Play(std::move(experiments), options));
  if (log.is_open() && !log.flush())
    return absl::UnavailableError("cannot write " + Printable(options.log));
  if (!options.export_folder.empty())
    RETURN_IF_ERROR(WriteExports(options.export_folder, played.front()));

  // The files come first, so that a closed pipe cannot cost them.
  arena::JsonOptions format = {.show_rules = options.show_rules,
                               .list = plan.task == arena::kPaperExperiments,
                               .whole = true};
  const std::array<arena::Results, 1> results = {{{"this run", FormatJson(played, format)}}};
  absl::Status written = WriteArenaFiles(options.files, results);
  if (options.json) {
    format.whole = false;
    std::cout << FormatJson(played, format);
    return written;
  }
  for (const arena::Played& one : played) {
    if (&one != &played.front()) std::cout << '\n';
    PrintArenaTables(one.experiment, one.outcomes, options.show_rules, std::cout);
  }
  return written;
}

template <typename Number>
CLI::Option* AddWholeNumber(CLI::App& command, const char* name, Number& value, const char* help) {
  return command.add_option(name, value, help)->transform(CLI::Validator(AsDecimal, ""));
}

template <typename Paths>
void AddFile(CLI::App& command, const char* name, Paths& paths, const char* help) {
  command.add_option(name, paths, help)->type_name("FILE");
}

void AddMatchOptions(CLI::App& command, arena::Plan& plan) {
  const std::string tasks = absl::StrJoin(arena::NamesOf(arena::Tasks()), ", ");
  command
      .add_option("TASK", plan.task, "One of " + tasks + "; or paper, for the paper's experiments")
      ->capture_default_str();
  command.add_option("--opponent", plan.opponent, "For flags: expert (the default) or novice");
  AddWholeNumber(command, "--seeds", plan.seeds,
                 "How many seeds each contender plays; by default 1, or 10 for paper");
  AddWholeNumber(command, "--first-seed", plan.first_seed, "The first of them")
      ->capture_default_str();
  command.add_option("--hours", plan.hours, "Game hours in a match; by default the task's");
  AddWholeNumber(command, "--fps", plan.frames_per_second,
                 "Frames in a game second; by default the task's");
  command.add_option("--gear", plan.gear,
                     "For dungeon, ward and boss: multiplies the players' damage");
  command.add_option("--reward-scale", plan.reward_scale, "Multiplies every signal")
      ->capture_default_str();
}

void AddBrainOptions(CLI::App& command, arena::Plan& plan) {
  const auto add_list = [&](const char* name, std::vector<std::string>& values,
                            const std::string& help) {
    command.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  add_list("--learner", plan.learners,
           absl::StrJoin(LearnerNames(), ", ") +
               " or paper_repaired; or, to compare with, scripted, random or dynamic_scripting. "
               "Several, with commas between, are compared");
  add_list("--mode", plan.modes, "discover, tune or frozen. Several are compared");
  AddFile(command, "--archetype", plan.archetype_file,
          "Play your own variant of the task's archetype; for dungeon, also a folder of them");
  AddFileLimitOptions(command, plan.file_limits);
  AddWholeNumber(command, "--motivations", plan.variant.motivations,
                 "Keep only so many, from the first");
  command.add_flag("--empty-rules", plan.variant.empty_rules, "Start with no rules");
  add_list("--without-rule", plan.variant.without_rules,
           "Drop the rules of this action, motivation, name or position from 0; join several with "
           "colons to narrow it, as in collective:1");
  command.add_flag("--flicker", plan.variant.flicker,
                   "Add a perception that means nothing and changes in every frame");
  command.add_option(
      "--brains", plan.brains,
      "shared or individual; by default the task's. For mobs, also one long-lived veteran");
  command
      .add_option("--trials", plan.variant.trials, "The share of a shared brain's play in trials")
      ->type_name("SHARE");
  command.add_option("--difficulty", plan.variant.difficulty_target, "The share of pulls to win")
      ->type_name("SHARE");
}

void AddMobsOptions(CLI::App& command, arena::Plan& plan) {
  AddWholeNumber(command, "--members", plan.members,
                 "For mobs: wolves alive at once; by default 200");
  command
      .add_option("--saboteurs", plan.saboteurs,
                  "For mobs: this share of the wolves report huge, inverted rewards")
      ->type_name("SHARE");
}

void AddServerOptions(CLI::App& command, ArenaFlags& options) {
  command.add_option("--id-prefix", options.plan.id_prefix,
                     "Brains are named PREFIX-SEED-SLOT; by default the task's name");
  CLI::Option* server = command.add_option(
      "--server", options.server,
      "Play through a server, whose archetype of the same name says how the brains learn");
  server->type_name("HOST:PORT");
  AddCredentialFlags(command, options.credentials, server);
  for (const char* change : {"--learner", "--mode", "--motivations", "--empty-rules",
                             "--without-rule", "--flicker", "--trials", "--difficulty"}) {
    server->excludes(change);
  }
  command
      .add_flag("--watch", options.plan.watch,
                "The task's script plays, and the server's brains watch")
      ->needs(server);
  command
      .add_option("--log", options.log,
                  "The task's script plays, and its frames are written for mhics train")
      ->type_name("FILE")
      ->excludes(server);
  command
      .add_option("--export", options.export_folder,
                  "Write each seed's trained brains as archetypes, in FOLDER/SEED/")
      ->type_name("FOLDER")
      ->excludes(server)
      ->excludes("--log");
  command
      .add_flag("--continue", options.continue_brains, "Play on with the brains of an earlier run")
      ->needs(server);
  command
      .add_option("--speed", options.speed,
                  "Play at most so many game seconds in a second; 1 is real time")
      ->needs(server);
}

// Must come last: saved results go with none of the options before.
void AddFileOptions(CLI::App& command, ArenaFlags& options) {
  AddFile(command, "--save", options.files.save, "Write all that a report needs, as JSON");
  const std::vector<CLI::Option*> of_play = command.get_options();
  AddFile(command, "--report", options.files.report, "Write plots and replays as one HTML file");
  AddFile(command, "--curve", options.files.curve, "Write the learning curve as SVG");
  AddFile(command, "--from", options.from, "Play nothing, and report these saved results");
  // Option::excludes would say this in the help of every option.
  command.parse_complete_callback([of_play, &options] {
    for (const CLI::Option* option : of_play) {
      if (!options.from.empty() && option->count() > 0) {
        throw CLI::ExcludesError("--from", option->get_name());
      }
    }
  });
}

}  // namespace

void AddArenaCommand(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ArenaFlags>();
  CLI::App& command =
      *app.add_subcommand("arena", "Measure learning in capture the flag and in smaller tasks");
  AddMatchOptions(command, options->plan);
  AddBrainOptions(command, options->plan);
  AddMobsOptions(command, options->plan);
  AddServerOptions(command, *options);
  AddWholeNumber(command, "--jobs", options->jobs,
                 "Matches at a time; by default one for each core")
      ->check(CLI::Range(1, 1024));
  AddWholeNumber(command, "--show-rules", options->show_rules,
                 "Show so many leading rules a motivation")
      ->check(CLI::Range(0, kMaxRules));
  command.add_flag("--json", options->json, "Print JSON, with every seed's figures");
  AddFileOptions(command, *options);
  command.footer(kArenaExamples);
  command.callback([options, &exit_code] { exit_code = ExitCode(RunArena(*options)); });
}

}  // namespace mhics::cli
