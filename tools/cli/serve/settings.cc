#include "mhics/tools/cli/serve/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "mhics/codec/credentials/credential_file.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml_tree.h"
#include "mhics/tools/cli/remote/remote.h"

namespace mhics::cli {
namespace {

using internal::YamlNode;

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

// Does nothing if the option has a value already. `origin` is the variable, or the key's place.
absl::Status Apply(const std::string& origin, const std::vector<std::string>& values,
                   const std::filesystem::path& folder, CLI::Option& option) {
  if (option.count() > 0) return absl::OkStatus();
  const auto fault = [&origin](absl::string_view message) {
    return absl::InvalidArgumentError(absl::StrCat(origin, ": ", message));
  };
  if (values.size() != 1 && option.get_expected_max() <= 1)
    return fault("it takes one value, not a list");
  const std::string type = option.get_type_name();
  const bool is_path = type == "DIR" || type == "FILE" || type == "PATH";
  for (std::string value : values) {
    // An unset shell variable must not switch a protection off.
    if (value.empty()) return fault("it is empty");
    if (option.get_expected_min() == 0) {
      const std::optional<bool> on = ParseBool(value);
      if (!on) return fault(Quoted(value) + " is neither true nor false");
      value = *on ? "true" : "false";
    }
    if (is_path && (value == "~" || value.starts_with("~/"))) {
      return fault("only a shell knows what ~ means; give the whole path");
    }
    std::error_code absent;
    if (option.get_name().ends_with("-file") && LooksLikeASecret(value) &&
        !std::filesystem::exists(folder / value, absent)) {
      return fault("there is no such file: give the file's name, not what it holds");
    }
    option.add_result(is_path ? (folder / value).string() : value);
  }
  try {
    if (option.count() > 0) option.run_callback();
  } catch (const CLI::ParseError& error) {
    return fault(absl::StripPrefix(error.what(), option.get_name() + ": "));
  }
  return absl::OkStatus();
}

absl::Status ApplyVariable(CLI::Option& option) {
  const std::string variable = VariableFor(option.get_lnames().front());
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr) return absl::OkStatus();
  // A value from a file that was saved on Windows brings a byte order mark and a carriage return.
  std::vector<std::string> values = absl::StrSplit(
      absl::StripPrefix(value, "\uFEFF"), absl::MaxSplits(',', option.get_expected_max() - 1));
  for (std::string& each : values) absl::StripAsciiWhitespace(&each);
  return Apply(variable, values, "", option);
}

absl::Status ApplyFile(const std::filesystem::path& path, CLI::App& command) {
  ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile("configuration file", path));
  internal::YamlTree tree(path.string(), FileLimits());
  RETURN_IF_ERROR(tree.Parse(text));
  if (tree.root().kind != YamlNode::Kind::kMap && !tree.root().null) {
    return tree.Fault(tree.root().offset,
                      R"(the file is YAML: write each setting as "KEY: VALUE", with the space)");
  }
  const std::vector<std::string> keys = SettingKeys(command);
  std::set<std::string> given;
  absl::Status status;
  for (const internal::YamlEntry& entry : tree.root().entries) {
    const std::string key = absl::StrReplaceAll(entry.key->text, {{"_", "-"}});
    const auto fault = [&](const std::string& message) {
      return tree.Fault(entry.key->offset, message);
    };
    if (std::ranges::count(keys, key) == 0) return fault(UnknownName("key", entry.key->text, keys));
    if (!given.insert(key).second) return fault(key + " is given twice");
    std::vector<std::string> values;
    const bool list = entry.value->kind == YamlNode::Kind::kList;
    for (const YamlNode* value : list ? entry.value->items : std::vector{entry.value}) {
      if (value->kind != YamlNode::Kind::kScalar)
        return fault(key + " takes no nested keys or lists");
      if (value->null) return fault(key + " has no value; give one, or remove the line");
      values.push_back(value->text);
    }
    status.Update(Apply(tree.Place(entry.key->offset) + ": " + key, values, path.parent_path(),
                        *command.get_option("--" + key)));
  }
  return status;
}

}  // namespace

absl::Status ApplySettings(CLI::App& command) {
  CLI::Option& config = *command.get_option("--config");
  absl::Status status = ApplyVariable(config);
  for (const std::string& key : SettingKeys(command))
    status.Update(ApplyVariable(*command.get_option("--" + key)));
  if (config.count() > 0) status.Update(ApplyFile(config.results().front(), command));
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
