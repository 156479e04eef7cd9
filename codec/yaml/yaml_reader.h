// Typed values out of a YamlTree, with a line and column in every error.

#ifndef MHICS_CODEC_YAML_YAML_READER_H_
#define MHICS_CODEC_YAML_YAML_READER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "mhics/codec/yaml_tree.h"

namespace mhics::internal {

struct NumberRange {
  double min = 0;
  double max = 0;
  bool above_min = false;  // `min` itself is out of range.
};

// Names in the order of their declaration. For one thread.
class NameList {
 public:
  NameList() = default;
  explicit NameList(std::span<const std::string_view> names);

  // False if the name is there already.
  bool Add(const std::string& name);
  std::optional<int> Find(const std::string& name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, int> positions_;
};

// Why the name looks like a typo unless it is in quotes; null if it does not.
const char* UnquotedNameFault(const std::string& name);

// As UnknownName, for a common mistake that is too many edits from what was meant.
std::string MistakenName(const char* kind, const std::string& name, const std::string& meant);

// The entry of `map` with this key. Its `value` is null if there is none.
YamlEntry Field(const YamlNode& map, std::string_view key);

inline bool IsGiven(YamlEntry entry) { return entry.value != nullptr; }

// An entry whose value is its own key, for maps whose keys are names.
inline YamlEntry KeyOf(YamlEntry entry) { return {entry.key, entry.key}; }

// Keeps the first fault, and from then on finds every list and map empty, so that a caller reads on
// without checks and asks for status() at the end. A method that is given an absent entry does
// nothing, which leaves the default in place. For one thread.
class YamlReader {
 public:
  explicit YamlReader(const YamlTree& tree) : tree_(tree) {}

  const absl::Status& status() const { return status_; }
  bool ok() const { return status_.ok(); }
  void Fail(const YamlNode& node, const std::string& message);
  // `expected WANTED for "KEY", but found ...`
  void Expected(YamlEntry entry, const std::string& wanted);

  // The items of a list, each under the list's own key. A blank is an empty list.
  std::vector<YamlEntry> List(YamlEntry entry, size_t limit = SIZE_MAX);
  // The entries of a map whose keys the designer chooses. A blank is an empty map.
  std::span<const YamlEntry> Map(YamlEntry entry, size_t limit = SIZE_MAX);
  // Checks that the value is a map, or a blank, with no other keys than these.
  void AllowKeys(YamlEntry entry, const std::vector<std::string_view>& keys);
  // Like Field, but absence is a fault of `owner`, such as "a rule".
  YamlEntry Require(const YamlNode& map, std::string_view key, const std::string& owner);

  std::string Name(YamlEntry entry);
  // The position of the name among `names`, which are of one `kind`, such as "action".
  std::optional<int> Lookup(YamlEntry entry, const NameList& names, const std::string& kind);
  std::optional<double> Number(YamlEntry entry, NumberRange range);
  std::optional<int> WholeNumber(YamlEntry entry, NumberRange range);
  std::optional<bool> Bool(YamlEntry entry);

  // `words` spells the enum's values in order. They are no designer's names, so case is ignored.
  template <typename Enum>
  void Choice(YamlEntry entry, std::span<const std::string_view> words, Enum& value) {
    if (const std::optional<int> position = Keyword(entry, words)) {
      value = static_cast<Enum>(*position);
    }
  }
  template <typename Enum>
  void Choice(YamlEntry entry, std::span<const std::string_view> words,
              std::optional<Enum>& value) {
    if (IsGiven(entry)) Choice(entry, words, value.emplace());
  }

 private:
  std::optional<int> Keyword(YamlEntry entry, std::span<const std::string_view> words);
  bool IsScalar(YamlEntry entry, const std::string& wanted);
  bool IsCollection(YamlEntry entry, YamlNode::Kind kind, size_t limit);

  const YamlTree& tree_;
  absl::Status status_;
};

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_YAML_READER_H_
