#include "mhics/codec/yaml/archetype_merge.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/yaml/archetype_reader.h"
#include "mhics/codec/yaml/yaml_reader.h"
#include "mhics/engine/scope.h"

namespace mhics::internal {
namespace {

// The depths of maps: the file, then such as `actions`, one action, and its `requires`.
enum MapLevel : int { kFileLevel, kSectionLevel, kEntryLevel, kDeepestMergedLevel };

// The text under `key`; empty if there is none.
std::string_view TextUnder(const YamlNode& map, std::string_view key) {
  const YamlEntry entry = Field(map, key);
  return IsGiven(entry) ? std::string_view(entry.value->text) : "";
}

// Whether a perception is declared in another way than its base's, so that they share no keys.
bool ChangesForm(const YamlNode& base, const YamlNode& own) {
  const auto is_new = [&](const char* key) {
    return IsGiven(Field(own, key)) && !IsGiven(Field(base, key));
  };
  return is_new("type") || is_new("values") || is_new("bands");
}

// Makes merged nodes in a child's tree. Whatever the child gives in a wrong shape replaces the
// base's, so that the reader reports it at its own place.
class TreeMerger {
 public:
  explicit TreeMerger(YamlTree& tree) : tree_(tree), in_(tree) {}

  absl::Status Merge(const YamlNode& base) {
    const YamlNode& own = tree_.root();
    in_.Name(in_.Require(own, "name", "an archetype"));
    tree_.set_root(*MergeMaps(base, own, kFileLevel));
    return in_.status();
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): it stops at kDeepestMergedLevel.
  const YamlNode* MergeValues(const YamlNode& base, YamlEntry entry, int level) {
    const YamlNode& own = *entry.value;
    if (own.null) return &base;
    if (own.kind != base.kind) return &own;
    if (own.kind == YamlNode::Kind::kMap) {
      const bool replaces =
          level > kDeepestMergedLevel || (level == kEntryLevel && ChangesForm(base, own));
      return replaces ? &own : MergeMaps(base, own, level);
    }
    if (own.kind != YamlNode::Kind::kList) return &own;
    if (level == kSectionLevel) {
      return MergeLists(base, own,
                        [](const YamlNode& name) -> std::string_view { return name.text; });
    }
    if (level != kDeepestMergedLevel || entry.key->text != "rules") return &own;
    return MergeLists(base, own, [](const YamlNode& rule) { return TextUnder(rule, "name"); });
  }

  // The base's keys keep their positions, and new ones follow.
  const YamlNode* MergeMaps(const YamlNode& base, const YamlNode& own, int level) {
    YamlNode merged{.kind = own.kind, .offset = own.offset, .entries = base.entries};
    std::map<std::string_view, size_t> positions;
    std::map<std::string_view, std::string_view> renamed;
    for (const YamlEntry& entry : base.entries) {
      positions.emplace(entry.key->text, positions.size());
      if (level == kSectionLevel) renamed.emplace(TextUnder(*entry.value, "was"), entry.key->text);
    }
    for (const YamlEntry& entry : own.entries) {
      const std::string& key = entry.key->text;
      if (const auto found = positions.find(key); found != positions.end()) {
        YamlEntry& inherited = merged.entries[found->second];
        inherited = {entry.key, MergeValues(*inherited.value, entry, level + 1)};
        continue;
      }
      // Otherwise what was meant to adjust the base's entry would silently declare another.
      if (const auto now = renamed.find(key); now != renamed.end() && !key.empty()) {
        in_.Fail(*entry.key, absl::StrCat("the base has renamed ", Quoted(key), " to ",
                                          Quoted(now->second), "; use that name"));
      }
      merged.entries.push_back(entry);
    }
    return &tree_.Add(std::move(merged));
  }
  // NOLINTEND(misc-no-recursion)

  // An item takes the place of the base's of the same name, and any other is added.
  template <typename NameOf>
  const YamlNode* MergeLists(const YamlNode& base, const YamlNode& own, NameOf name_of) {
    YamlNode merged{.kind = own.kind, .offset = own.offset, .items = base.items};
    std::map<std::string_view, size_t> positions;
    for (size_t i = 0; i < base.items.size(); ++i) positions.emplace(name_of(*base.items[i]), i);
    positions.erase("");
    for (const YamlNode* item : own.items) {
      if (const auto same = positions.extract(name_of(*item))) {
        merged.items[same.mapped()] = item;
      } else {
        merged.items.push_back(item);
      }
    }
    return &tree_.Add(std::move(merged));
  }

  YamlTree& tree_;
  YamlReader in_;
};

std::string CanonicalScalar(const YamlNode& scalar) {
  const std::string& text = scalar.text;
  const auto in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  const bool bare =
      !text.empty() && std::ranges::all_of(text, in_word) && absl::AsciiStrToLower(text) != "null";
  if (bare || scalar.null) return text;
  // Not Quoted, which cuts long text short.
  return "\"" + Printable(absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}})) + "\"";
}

// Writes one line that reads back as `node`, and is the same whatever the comments and the layout.
// Gives up once it is longer than `limit`.
// NOLINTNEXTLINE(misc-no-recursion): only for nodes that the reader has accepted.
void WriteCanonical(const YamlNode& node, int level, size_t limit, std::string& line) {
  if (line.size() > limit) return;
  if (node.kind == YamlNode::Kind::kScalar) {
    line += CanonicalScalar(node);
    return;
  }
  std::vector<YamlEntry> entries = node.entries;
  // Only the order of declarations means anything.
  if (level != kSectionLevel) {
    std::ranges::sort(entries, {},
                      [](YamlEntry entry) -> const std::string& { return entry.key->text; });
  }
  for (const YamlNode* item : node.items) entries.push_back({.value = item});
  const bool is_map = node.kind == YamlNode::Kind::kMap;
  line += is_map ? '{' : '[';
  for (size_t i = 0; i < entries.size() && line.size() <= limit; ++i) {
    if (i > 0) line += ", ";
    if (is_map) absl::StrAppend(&line, CanonicalScalar(*entries[i].key), ": ");
    WriteCanonical(*entries[i].value, level + 1, limit, line);
  }
  line += is_map ? '}' : ']';
}

// An action whose last rule the child has replaced was not meant to become free for discovery.
void KeepWithinRules(const ArchetypeSpec& base, ArchetypeSpec& child) {
  const std::vector<Scope> before = ScopesOf(base);
  const std::vector<Scope> after = ScopesOf(child);
  for (size_t action = 0; action < before.size(); ++action) {  // They keep their positions.
    if (before[action] == Scope::kWithinRules && after[action] == Scope::kFree)
      child.actions[action].explore = Explore::kWithinRules;
  }
}

absl::StatusOr<ArchetypeSpec> ReadMergedSpec(YamlTree& tree, const Archetype& base) {
  const YamlNode& own = tree.root();
  ASSIGN_OR_RETURN(
      const YamlNode* inherited,
      tree.Inherit(ArchetypeToYaml(base.spec()), base.name(), Field(own, "extends").value->offset));
  RETURN_IF_ERROR(TreeMerger(tree).Merge(*inherited));
  ASSIGN_OR_RETURN(ArchetypeSpec spec, ReadArchetypeSpec(tree));
  KeepWithinRules(base.spec(), spec);
  spec.extends = base.name();
  const size_t limit = tree.limits().bytes;
  WriteCanonical(own, kFileLevel, limit, spec.overrides);
  if (spec.overrides.size() <= limit) return spec;
  return tree.Fault(own.offset,
                    absl::StrCat("with its aliases written out, the file is larger than ",
                                 FormatSize(limit), "; --max-file-size raises the limit"));
}

}  // namespace

absl::StatusOr<std::string> ReadBaseName(const YamlTree& tree) {
  YamlReader in(tree);
  std::string name = in.Name(Field(tree.root(), "extends"));
  if (!in.ok()) return in.status();
  if (!name.empty() && name == TextUnder(tree.root(), "name")) {
    return BaseFault(tree, "an archetype cannot extend itself");
  }
  return name;
}

absl::Status BaseFault(const YamlTree& tree, const std::string& message) {
  return tree.Fault(Field(tree.root(), "extends").value->offset, message);
}

absl::StatusOr<std::shared_ptr<const Archetype>> ResolveArchetype(YamlTree& tree,
                                                                  const Archetype* base) {
  ASSIGN_OR_RETURN(ArchetypeSpec spec,
                   base == nullptr ? ReadArchetypeSpec(tree) : ReadMergedSpec(tree, *base));
  absl::StatusOr<std::shared_ptr<const Archetype>> archetype = Archetype::Create(std::move(spec));
  if (archetype.ok()) return archetype;
  return tree.Fault(tree.root().offset, Printable(std::string(archetype.status().message())));
}

}  // namespace mhics::internal
