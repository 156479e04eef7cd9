#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/examples.h"
#include "mhics/tools/cli/remote/admin_channel.h"

namespace mhics::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  mhics check archetypes/
  mhics test archetypes/tests/
  mhics play archetypes/soldier.yaml < frames.jsonl
  mhics serve --data brains --archetypes archetypes/
  mhics brain list
  mhics brain show anna

Run 'mhics COMMAND --help' for the options of one command.)";

// Newer versions of CLI11 would fill the examples as if they were prose.
class VerbatimFooter : public CLI::Formatter {
 public:
  std::string make_footer(const CLI::App* /*app*/) const override { return ""; }
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string help = Formatter::make_help(app, std::move(name), mode);
    const std::string footer = app->get_footer();
    if (mode == CLI::AppFormatMode::Sub || footer.empty()) return help;
    return absl::StrCat(absl::StripTrailingAsciiWhitespace(help), "\n\n", footer, "\n");
  }
};

// CLI11 answers a misspelt command with "A subcommand is required", which hides the typo.
std::string UsageFault(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* reached = &app;
  std::string command = app.get_name();
  while (!reached->get_subcommands().empty()) {
    reached = reached->get_subcommands().front();
    command += " " + reached->get_name();
  }
  std::vector<std::string> choices;
  for (const CLI::App* choice : reached->get_subcommands({})) choices.push_back(choice->get_name());
  const std::vector<std::string> unused = reached->remaining();
  const bool misspelt = !choices.empty() && !unused.empty() && !unused.front().starts_with('-');
  std::string fault = error.what();
  if (misspelt) fault = UnknownName("command", unused.front(), choices);
  // The value of an unknown flag could be a secret, so only the flag is repeated.
  const auto flag = std::ranges::find_if(
      unused, [](const auto& word) { return word.starts_with("--") && word != "--"; });
  if (!misspelt && flag != unused.end()) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : reached->get_options()) {
      for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    fault = UnknownName("option", flag->substr(0, flag->find('=')), flags);
  }
  return fault + " (see '" + command + " --help')";
}

int Run(int argc, char** argv) {
  CLI::App app("Brains for game NPCs that learn while they play, in rules a designer can read.",
               "mhics");
  app.formatter(std::make_shared<VerbatimFooter>());
  app.set_version_flag("--version", "mhics " MHICS_VERSION);
  app.require_subcommand(1);

  int exit_code = 0;
  AddInitCommand(app, exit_code);
  AddCheckCommand(app, exit_code);
  AddTestCommand(app, exit_code);
  AddTrainCommand(app, exit_code);
  AddPlayCommand(app, exit_code);
  AddServeCommand(app, exit_code);
  AddBrainCommands(app, exit_code);
  AddSteeringCommands(app, exit_code);
  AddExportCommand(app, exit_code);
  AddArchetypeCommands(app, exit_code);
  AddRolloutCommands(app, exit_code);
  AddSnapshotCommands(app, exit_code);
  AddBackupCommands(app, exit_code);
  AddStoreCommands(app, exit_code);
  AddArenaCommand(app, exit_code);
  AddBenchCommand(app, exit_code);
  AddExplainCommands(app, exit_code);
  AddStreamCommands(app, exit_code);

  app.parse_complete_callback([&app] {
    if (!app.got_subcommand("serve")) SilenceGrpc();
  });

  AddGroupExamples(app);
  app.footer(kExamples);  // Set last, or every command would inherit it.
  if (argc <= 1) {
    std::cerr << app.help();
    return kExitUsage;
  }
  if (argc == 2 && std::string(argv[1]) == "help") return app.exit(CLI::CallForHelp());
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    Fail(UsageFault(app, error));
    return kExitUsage;
  }
  if (!std::cout.flush() && exit_code == 0) return Fail("cannot write to standard output");
  return exit_code;
}

}  // namespace
}  // namespace mhics::cli

int main(int argc, char** argv) {
  try {
    return mhics::cli::Run(argc, argv);
  } catch (const std::exception& error) {
    return mhics::cli::Fail(error.what());
  }
}
