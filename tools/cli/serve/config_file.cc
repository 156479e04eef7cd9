#include "mhics/tools/cli/serve/config_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/credentials/credential_file.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml_tree.h"

namespace mhics::cli {
namespace {

using internal::YamlNode;

bool HasOnlyComments(const std::string& text) {
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty() && line.front() != '#') return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<std::map<std::string, Setting>> ReadConfigFile(const std::string& path,
                                                              std::span<const std::string> keys) {
  ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile("configuration file", path));
  std::map<std::string, Setting> settings;
  if (HasOnlyComments(text)) return settings;
  internal::YamlTree tree(path, FileLimits());
  RETURN_IF_ERROR(tree.Parse(text));
  if (tree.root().kind != YamlNode::Kind::kMap && !tree.root().null) {
    return tree.Fault(tree.root().offset,
                      R"(the file is YAML: write each setting as "KEY: VALUE", with the space)");
  }

  for (const internal::YamlEntry& entry : tree.root().entries) {
    const std::string key = absl::StrReplaceAll(entry.key->text, {{"_", "-"}});
    const auto fault = [&](const std::string& message) {
      return tree.Fault(entry.key->offset, message);
    };
    if (std::ranges::count(keys, key) == 0) return fault(UnknownName("key", entry.key->text, keys));
    if (settings.contains(key)) return fault(key + " is given twice");
    Setting& setting = settings[key];
    setting.origin = absl::StrCat(tree.Place(entry.key->offset), ": ", key);
    const bool list = entry.value->kind == YamlNode::Kind::kList;
    for (const YamlNode* value : list ? entry.value->items : std::vector{entry.value}) {
      if (value->kind != YamlNode::Kind::kScalar)
        return fault(key + " takes no nested keys or lists");
      if (value->null) return fault(key + " has no value; give one, or remove the line");
      setting.values.push_back(value->text);
    }
  }
  return settings;
}

}  // namespace mhics::cli
