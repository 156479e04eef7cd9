#include "mhics/tools/cli/serve/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "mhics/codec/credentials/credential_file.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/remote/remote.h"
#include "mhics/tools/cli/serve/config_file.h"

namespace mhics::cli {
namespace {

// Of every flag but --help and --config.
std::vector<std::string> SettingKeys(const CLI::App& command) {
  std::vector<std::string> keys;
  for (const CLI::Option* option : command.get_options()) {
    const std::string& key = option->get_lnames().front();
    if (key != "help" && key != "config") keys.push_back(key);
  }
  return keys;
}

std::string VariableFor(absl::string_view key) {
  const std::string name = absl::AsciiStrToUpper(absl::StripPrefix(key, "--"));
  return "MHICS_" + absl::StrReplaceAll(name, {{"-", "_"}});
}

bool TakesList(const CLI::Option& option) { return option.get_expected_max() > 1; }

bool TakesPath(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return type == "DIR" || type == "FILE" || type == "PATH";
}

std::optional<Setting> SettingFromVariable(const CLI::Option& option) {
  const std::string variable = VariableFor(option.get_lnames().front());
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr) return std::nullopt;
  // A value from a file that was saved on Windows brings a byte order mark and a carriage return.
  const std::string text(absl::StripPrefix(value, "\xEF\xBB\xBF"));
  Setting setting{.origin = variable, .values = {text}};
  if (TakesList(option)) setting.values = absl::StrSplit(text, ',');
  for (std::string& each : setting.values) absl::StripAsciiWhitespace(&each);
  return setting;
}

// The value passes the same checks as on the command line.
absl::Status ApplySetting(const Setting& setting, const std::filesystem::path& folder,
                          CLI::Option& option) {
  const auto fault = [&setting](absl::string_view message) {
    return absl::InvalidArgumentError(absl::StrCat(setting.origin, ": ", message));
  };
  if (setting.values.size() != 1 && !TakesList(option)) {
    return fault("it takes one value, not a list");
  }
  for (std::string value : setting.values) {
    // An unset shell variable must not switch a protection off.
    if (value.empty()) return fault("it is empty");
    if (option.get_expected_min() == 0) {
      const std::optional<bool> on = ParseBool(value);
      if (!on) return fault(Quoted(value) + " is neither true nor false");
      value = *on ? "true" : "false";
    }
    if (TakesPath(option) && (value == "~" || value.starts_with("~/"))) {
      return fault("only a shell knows what ~ means; give the whole path");
    }
    std::error_code absent;
    if (option.get_name().ends_with("-file") && LooksLikeASecret(value) &&
        !std::filesystem::exists(folder / value, absent)) {
      return fault("there is no such file: give the file's name, not what it holds");
    }
    option.add_result(TakesPath(option) ? (folder / value).string() : value);
  }
  try {
    if (option.count() > 0) option.run_callback();
  } catch (const CLI::ParseError& error) {
    return fault(absl::StripPrefix(error.what(), option.get_name() + ": "));
  }
  return absl::OkStatus();
}

absl::Status ApplyVariable(CLI::Option& option) {
  const std::optional<Setting> setting = SettingFromVariable(option);
  return setting && option.count() == 0 ? ApplySetting(*setting, "", option) : absl::OkStatus();
}

}  // namespace

void AddConfigFlag(CLI::App& command) {
  command.add_option("--config", "A YAML file whose keys are these flags, without the --")
      ->type_name("FILE");
}

absl::Status ApplySettings(CLI::App& command) {
  const std::vector<std::string> keys = SettingKeys(command);
  CLI::Option& config = *command.get_option("--config");
  absl::Status status = ApplyVariable(config);
  for (const std::string& key : keys) status.Update(ApplyVariable(*command.get_option("--" + key)));
  if (config.count() == 0) return status;

  const std::filesystem::path file = config.results().front();
  const absl::StatusOr<std::map<std::string, Setting>> settings = ReadConfigFile(file, keys);
  status.Update(settings.status());
  if (!settings.ok()) return status;
  for (const auto& [key, setting] : *settings) {
    CLI::Option& option = *command.get_option("--" + key);
    if (option.count() == 0) status.Update(ApplySetting(setting, file.parent_path(), option));
  }
  return status;
}

std::vector<std::string> UnknownVariables(const CLI::App& command) {
  std::vector<std::string> own = {VariableFor("config")};
  for (const std::string& key : SettingKeys(command)) own.push_back(VariableFor(key));
  std::vector<std::string> known = own;
  known.push_back(VariableFor("server"));
  for (const auto& flag : kCredentialOptions) known.push_back(VariableFor(flag.name));
  for (const auto& flag : kCredentialSwitches) known.push_back(VariableFor(flag.name));

  std::vector<std::string> warnings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    // Kubernetes makes such variables for every service whose name begins with "mhics".
    const bool of_service = absl::StrContains(name, "_PORT") || name.ends_with("_SERVICE_HOST");
    if (name.starts_with("MHICS_") && !of_service && std::ranges::count(known, name) == 0) {
      warnings.push_back("ignoring the " + UnknownName("variable", name, own));
    }
  }
  return warnings;
}

}  // namespace mhics::cli
