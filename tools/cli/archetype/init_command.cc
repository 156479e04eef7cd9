// mhics init: writes an archetype to start from.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/archetype/built_in_files.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/report.h"

namespace mhics::cli {
namespace {

struct StartingPoint {
  const char* name;  // Also its archetype's.
  const char* file;
  const char* summary;
};

constexpr std::array<StartingPoint, 6> kStartingPoints = {{
    {"starter", "archetypes/starter.yaml", "A gate guard, with every section explained"},
    {"wolf", "archetypes/zone/wolf.yaml", "A short-lived mob, for a brain that a pack shares"},
    {"farmer", "archetypes/zone/farmer.yaml", "A villager with three needs"},
    {"boss", "archetypes/zone/boss.yaml", "A raid boss that adapts to the players"},
    {"villager", "archetypes/villager.yaml", "Needs and a score together, on two resources"},
    {"soldier", "archetypes/soldier.yaml", "The paper's player of capture the flag"},
}};

constexpr const char* kInitExamples = R"(
Examples:
  mhics init guard.yaml
  mhics init archetypes/dire_wolf.yaml --from wolf

The archetype is named after the file. A file that exists is never overwritten.)";

struct InitOptions {
  std::string file;
  std::string from = kStartingPoints.front().name;
};

std::string InitFooter() {
  std::string footer = "Starting points:\n";
  for (const StartingPoint& point : kStartingPoints) {
    std::string name = point.name;
    name.resize(10, ' ');
    absl::StrAppend(&footer, "  ", name, point.summary, "\n");
  }
  return footer + kInitExamples;
}

std::string AsYamlName(const std::string& name) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (std::ranges::all_of(name, plain)) return name;
  return absl::StrCat("'", absl::StrReplaceAll(name, {{"'", "''"}}), "'");
}

absl::StatusOr<std::string> StartingText(const std::string& from, const std::string& name) {
  std::vector<std::string> choices;
  for (const StartingPoint& point : kStartingPoints) {
    choices.emplace_back(point.name);
    if (from != point.name) continue;
    const std::string text =
        absl::StrReplaceAll(std::string(BuiltInFile(point.file)),
                            {{"\nname: " + from + "\n", "\nname: " + AsYamlName(name) + "\n"}});
    const auto archetype = ParseArchetypeYaml(text, point.file);
    if (archetype.ok() && (*archetype)->name() == Composed(name)) return text;
    return absl::InvalidArgumentError(Quoted(name) +
                                      " cannot be an archetype's name; choose another file name");
  }
  return absl::InvalidArgumentError(UnknownName("starting point", from, choices));
}

absl::Status WriteNewFile(const std::string& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  int error = errno;
  if (file == nullptr && error == EEXIST) {
    return absl::AlreadyExistsError(path + " already exists; choose another name, or remove it");
  }
  if (file != nullptr) {
    const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (std::fclose(file) == 0 && written) return absl::OkStatus();
    error = errno;
    std::remove(path.c_str());
  }
  return absl::ErrnoToStatus(error, "cannot write " + path);
}

absl::Status InitArchetype(const InitOptions& options) {
  std::filesystem::path path = options.file;
  // A folder of archetypes is read without its hidden files, and those of other endings.
  if (!path.has_filename() || path.filename().string().starts_with('.')) {
    return absl::InvalidArgumentError(Quoted(options.file) +
                                      " is a folder or a hidden file; name one such as guard.yaml");
  }
  if (path.extension() != ".yaml" && path.extension() != ".yml") path += ".yaml";
  ASSIGN_OR_RETURN(const std::string text, StartingText(options.from, path.stem()));
  std::error_code ignored;  // Writing will fail too, and say why.
  std::filesystem::create_directories(path.parent_path(), ignored);
  RETURN_IF_ERROR(WriteNewFile(path, text));
  std::cout << "Wrote " << Printable(path.string()) << ". Edit it, then run 'mhics check' on it.\n";
  return absl::OkStatus();
}

}  // namespace

void AddInitCommand(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<InitOptions>();
  CLI::App* command = app.add_subcommand("init", "Write a commented archetype to start from");
  command->add_option("FILE", options->file, "The new file; .yaml is added if it is missing")
      ->required();
  command->add_option("--from", options->from, "One of the starting points below")
      ->type_name("NAME")
      ->capture_default_str();
  command->footer(InitFooter());
  command->callback([options, &exit_code] { exit_code = ExitCode(InitArchetype(*options)); });
}

}  // namespace mhics::cli
