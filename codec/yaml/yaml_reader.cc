#include "mhics/codec/yaml/yaml_reader.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {
namespace {

std::string Describe(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kList) return "a list";
  if (node.kind == YamlNode::Kind::kMap) return "a map";
  return node.text.empty() ? "nothing" : Quoted(node.text);
}

// Between braces, two common typos each turn into a key without a value.
std::string StrayKeyHint(const YamlEntry& entry) {
  if (!entry.value->null) return "";
  if (entry.key->text.find(':') != std::string::npos) return " A colon needs a space after it.";
  if (ParseNumber(entry.key->text).ok()) {
    return " A comma ends a value, so write numbers as 1234.5.";
  }
  return "";
}

bool IsInCurlyQuotes(std::string_view text) {
  constexpr std::array<std::string_view, 6> kQuotes = {"“", "”", "„", "‘", "’", "‚"};
  return std::ranges::any_of(kQuotes, [&](auto quote) { return text.starts_with(quote); }) &&
         std::ranges::any_of(kQuotes, [&](auto quote) { return text.ends_with(quote); });
}

bool HasWideComma(std::string_view text) {
  // Full-width, ideographic and Arabic.
  constexpr std::array<std::string_view, 3> kCommas = {"\uff0c", "\u3001", "\u060c"};
  return std::ranges::any_of(kCommas, [&](auto comma) { return text.find(comma) != text.npos; });
}

}  // namespace

const char* UnquotedNameFault(const std::string& name) {
  if (Printable(name) != name || HasSpaceAround(name)) {
    return "holds an invisible character; remove it, or put the name in quotes";
  }
  if (IsInCurlyQuotes(name)) {
    return "is in curly quotes, which YAML takes for letters; type straight ones";
  }
  if (HasWideComma(name)) {
    return "holds a comma that YAML takes for a letter; type a plain one, or put the name in "
           "quotes";
  }
  return nullptr;
}

std::string MistakenName(const char* kind, const std::string& name, const std::string& meant) {
  return absl::StrCat("unknown ", kind, " ", Quoted(name), "; did you mean ", Quoted(meant), "?");
}

NameList::NameList(std::span<const std::string_view> names) {
  for (const std::string_view name : names) Add(std::string(name));
}

bool NameList::Add(const std::string& name) {
  if (!positions_.emplace(name, static_cast<int>(names_.size())).second) return false;
  names_.push_back(name);
  return true;
}

std::optional<int> NameList::Find(const std::string& name) const {
  const auto found = positions_.find(name);
  if (found == positions_.end()) return std::nullopt;
  return found->second;
}

YamlEntry Field(const YamlNode& map, std::string_view key) {
  for (const YamlEntry& entry : map.entries) {
    if (entry.key->text == key) return entry;
  }
  return {};
}

void YamlReader::Fail(const YamlNode& node, const std::string& message) {
  if (ok()) status_ = tree_.Fault(node.offset, message);
}

void YamlReader::Expected(YamlEntry entry, const std::string& wanted) {
  Fail(*entry.value, absl::StrCat("expected ", wanted, " for ", Quoted(entry.key->text),
                                  ", but found ", Describe(*entry.value)));
}

bool YamlReader::IsScalar(YamlEntry entry, const std::string& wanted) {
  if (!ok() || entry.value == nullptr) return false;
  if (entry.value->kind != YamlNode::Kind::kScalar || entry.value->text.empty()) {
    Expected(entry, wanted);
  }
  return ok();
}

bool YamlReader::IsCollection(YamlEntry entry, YamlNode::Kind kind, size_t limit) {
  if (!ok() || entry.value == nullptr || entry.value->null) return false;
  const size_t size = entry.value->items.size() + entry.value->entries.size();
  if (entry.value->kind != kind) {
    Expected(entry, kind == YamlNode::Kind::kList ? "a list, [...]," : "a map, {key: value},");
  } else if (size > limit) {
    Fail(*entry.key, absl::StrCat(Quoted(entry.key->text), " has ", size,
                                  " entries, but the limit is ", limit));
  }
  return ok();
}

std::vector<YamlEntry> YamlReader::List(YamlEntry entry, size_t limit) {
  std::vector<YamlEntry> items;
  if (IsCollection(entry, YamlNode::Kind::kList, limit)) {
    for (const YamlNode* item : entry.value->items) items.push_back({entry.key, item});
  }
  return items;
}

std::span<const YamlEntry> YamlReader::Map(YamlEntry entry, size_t limit) {
  if (!IsCollection(entry, YamlNode::Kind::kMap, limit)) return {};
  return entry.value->entries;
}

void YamlReader::AllowKeys(YamlEntry entry, const std::vector<std::string_view>& keys) {
  for (const YamlEntry& field : Map(entry)) {
    if (std::find(keys.begin(), keys.end(), field.key->text) != keys.end()) continue;
    const NameList known(keys);
    const std::string& key = field.key->text;
    // Brains are shown as "if ... then ...".
    const std::string rule_key = key == "if" ? "when" : "do";
    const bool as_shown = (key == "if" || key == "then") && known.Find(rule_key);
    const std::string unknown =
        as_shown ? MistakenName("key", key, rule_key) : UnknownName("key", key, known.names());
    Fail(*field.key, absl::StrCat(unknown, unknown.ends_with('?') ? "" : ".", StrayKeyHint(field),
                                  " The keys here are: ", absl::StrJoin(known.names(), ", "), "."));
    return;
  }
}

YamlEntry YamlReader::Require(const YamlNode& map, std::string_view key, const std::string& owner) {
  const YamlEntry entry = Field(map, key);
  if (entry.value == nullptr) Fail(map, absl::StrCat(owner, " needs the key ", Quoted(key)));
  return entry;
}

std::string YamlReader::Name(YamlEntry entry) {
  if (!IsScalar(entry, "a name")) return "";
  const YamlNode& node = *entry.value;
  if (node.text.size() > kMaxNameBytes) {
    Fail(node,
         absl::StrCat("a name of ", node.text.size(), " bytes, but the limit is ", kMaxNameBytes));
  } else if (!IsValidUtf8(node.text)) {
    Fail(node, "the name " + Quoted(node.text) + " is not valid UTF-8");
  } else if (const char* typo = node.plain ? UnquotedNameFault(node.text) : nullptr) {
    Fail(node, absl::StrCat("the name ", Quoted(node.text), " ", typo));
  }
  return node.text;
}

std::optional<int> YamlReader::Lookup(YamlEntry entry, const NameList& names,
                                      const std::string& kind) {
  if (!IsScalar(entry, "a name")) return std::nullopt;
  const std::optional<int> position = names.Find(entry.value->text);
  if (!position) Fail(*entry.value, UnknownName(kind, entry.value->text, names.names()));
  return position;
}

std::optional<int> YamlReader::Keyword(YamlEntry entry, std::span<const std::string_view> words) {
  if (!IsScalar(entry, "a name")) return std::nullopt;
  const NameList names(words);
  const std::optional<int> position = names.Find(absl::AsciiStrToLower(entry.value->text));
  if (position) return position;
  const std::string unknown = UnknownName(entry.key->text, entry.value->text, names.names());
  Fail(*entry.value, unknown.ends_with('?')
                         ? unknown
                         : unknown + "; write one of " + absl::StrJoin(names.names(), ", "));
  return std::nullopt;
}

std::optional<double> YamlReader::Number(YamlEntry entry, NumberRange range) {
  if (!IsScalar(entry, "a number")) return std::nullopt;
  const absl::StatusOr<double> number = ParseNumber(entry.value->text);
  if (!number.ok()) {
    Fail(*entry.value, absl::StrCat(Printable(entry.key->text), ": ", number.status().message()));
    return std::nullopt;
  }
  if (*number < range.min || *number > range.max || (range.above_min && *number == range.min)) {
    Expected(entry, absl::StrCat("a number ", range.above_min ? "above " : "from ",
                                 FormatNumber(range.min), range.above_min ? " and up to " : " to ",
                                 FormatNumber(range.max)));
    return std::nullopt;
  }
  return *number;
}

std::optional<int> YamlReader::WholeNumber(YamlEntry entry, NumberRange range) {
  const std::optional<double> number = Number(entry, range);
  if (!number) return std::nullopt;
  if (*number != std::floor(*number)) Expected(entry, "a whole number");
  return static_cast<int>(*number);
}

std::optional<bool> YamlReader::Bool(YamlEntry entry) {
  if (!IsScalar(entry, "true or false")) return std::nullopt;
  const std::optional<bool> value = ParseBool(entry.value->text);
  if (!value) Expected(entry, "true or false");
  return value;
}

}  // namespace mhics::internal
