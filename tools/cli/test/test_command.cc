// mhics test: runs a designer's situations against an archetype or a trained brain.

#include <iostream>
#include <memory>
#include <string>

#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/remote/command_group.h"
#include "mhics/tools/cli/test/case_runner.h"

namespace mhics::cli {
namespace {

struct TestFlags : TestRun {
  Remote server;
};

// Null without --brain.
absl::StatusOr<std::shared_ptr<const Archetype>> TrainedRules(const TestFlags& flags) {
  if (flags.brain.empty()) return nullptr;
  RETURN_IF_ERROR(CheckNpcId(flags.brain));
  v1::ExportBrainRequest request;
  request.set_id(flags.brain);
  ASSIGN_OR_RETURN(const auto exported, Call(flags.server, &Stub::ExportBrain, request));
  return ArchetypeFromProto(exported.archetype());
}

int RunTests(const TestFlags& flags) {
  const absl::StatusOr<std::shared_ptr<const Archetype>> trained = TrainedRules(flags);
  if (!trained.ok()) return ExitCode(trained.status());
  return RunTestFiles(flags, *trained, std::cout);
}

}  // namespace

void AddTestCommand(CLI::App& app, int& exit_code) {
  auto flags = std::make_shared<TestFlags>();
  CLI::App* command =
      app.add_subcommand("test", "Check that NPCs do what a file of situations expects");
  command->add_option("FILE", flags->paths, "A test file, or a folder of .yaml and .yml files")
      ->required()
      ->type_name("");
  command
      ->add_option("--runs", flags->runs, "How often each case is played, each with its own seed")
      ->type_name("N")
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  CLI::Option* brain =
      AddText(*command, "--brain", flags->brain, "Test a copy of this brain's trained rules")
          ->type_name("ID");
  AddRemoteFlags(*command, flags->server);
  command->get_option("--server")->needs(brain);
  AddFileLimitOptions(*command, flags->file_limits);
  command->footer(
      "Every file is run. The exit status is 1 if a case fails or a file has an error.\n\n"
      "Examples:\n  mhics test archetypes/tests/\n"
      "  mhics test archetypes/tests/ogre.yaml --brain ogre-1 --server 127.0.0.1:7411");
  command->callback([flags, &exit_code] { exit_code = RunTests(*flags); });
}

}  // namespace mhics::cli
