#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstddef>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/words.h"

namespace mhics::cli {
namespace {

std::string Summary(const CheckedArchetype& checked) {
  const ArchetypeSpec& spec = checked.archetype->spec();
  size_t rules = 0;
  for (const MotivationSpec& motivation : spec.motivations) rules += motivation.rules.size();
  const size_t perceptions =
      std::ranges::count_if(spec.perceptions, &PerceptionSpec::is_sent) +
      std::ranges::count_if(spec.target_perceptions, &PerceptionSpec::is_sent);
  return absl::StrCat(
      Printable(checked.file), ": ok: ", Printable(spec.name), " has ",
      Count(perceptions, "perception"), ", ", Count(spec.actions.size(), "action"), ", ",
      Count(spec.motivations.size(), "motivation"), " and ", Count(rules, "rule"),
      checked.warnings.empty() ? "" : "; " + Count(checked.warnings.size(), "warning"));
}

int Check(const std::vector<std::string>& paths, const FileLimits& limits) {
  int exit_code = 0;
  for (const absl::StatusOr<CheckedArchetype>& checked : CheckArchetypes(paths, limits)) {
    if (checked.ok()) {
      for (const std::string& warning : checked->warnings) std::cerr << warning << '\n';
      for (const std::string& note : checked->notes) std::cerr << note << '\n';
      std::cout << Summary(*checked) << '\n';
    } else {
      // The place starts the line, as in a compiler's message, so that editors can jump to it.
      std::cerr << checked.status().message() << '\n';
      exit_code = kExitFailure;
    }
  }
  return exit_code;
}

}  // namespace

void AddCheckCommand(CLI::App& app, int& exit_code) {
  auto paths = std::make_shared<std::vector<std::string>>();
  CLI::App* command = app.add_subcommand("check", "Validate archetype files");
  command->add_option("FILE", *paths, "An archetype, or a folder of .yaml and .yml files")
      ->required();
  auto limits = std::make_shared<FileLimits>();
  AddFileLimitOptions(*command, *limits);
  command->footer(
      "Every file is checked. The exit status is 1 if any has an error; warnings leave it 0.\n\n"
      "Examples:\n  mhics check archetypes/\n  mhics check wolf.yaml villager.yaml");
  command->callback([paths, limits, &exit_code] { exit_code = Check(*paths, *limits); });
}

}  // namespace mhics::cli
