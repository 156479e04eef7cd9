// A YAML document as untyped text with places. Unlike the parser's own tree, it keeps to FileLimits
// while it is read, and shares an anchor's nodes among its aliases in place of copying them.

#ifndef MHICS_CODEC_YAML_TREE_H_
#define MHICS_CODEC_YAML_TREE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/file_limits.h"

namespace mhics::internal {

struct YamlNode;

struct YamlEntry {
  const YamlNode* key = nullptr;  // A scalar.
  const YamlNode* value = nullptr;
};

struct YamlNode {
  enum class Kind : uint8_t { kScalar, kList, kMap };

  Kind kind = Kind::kScalar;
  bool plain = false;  // A scalar without quotes.
  bool null = false;   // A scalar that is blank, or one of YAML's words for nothing.
  size_t offset = 0;   // Of its first byte in the decoded text.
  std::string text;    // A scalar as it was spelt, whatever type YAML would give it, but Composed.
  std::vector<const YamlNode*> items;
  std::vector<YamlEntry> entries;  // With distinct keys, and `<<` already merged in.
};

// Owns the nodes of one document. Parse it on one thread; after that any may read it.
class YamlTree {
 public:
  static constexpr size_t kInherited = SIZE_MAX;  // The offset of the nodes from Inherit.

  YamlTree(std::string_view source, const FileLimits& limits) : source_(source), limits_(limits) {}
  YamlTree(const YamlTree&) = delete;
  YamlTree& operator=(const YamlTree&) = delete;

  // Call once. Takes any encoding that DecodeText does.
  absl::Status Parse(std::string_view bytes);

  // Only after Parse succeeded. It is `null` if the file is empty.
  const YamlNode& root() const { return *root_; }

  const FileLimits& limits() const { return limits_; }

  // Call at most once. Parses the text of the base `name`, and returns its root. Faults in those
  // nodes are placed at `offset`, and name the base.
  absl::StatusOr<const YamlNode*> Inherit(std::string_view text, const std::string& name,
                                          size_t offset);
  // For merging the two.
  const YamlNode& Add(YamlNode node) { return nodes_.emplace_back(std::move(node)); }
  void set_root(const YamlNode& root) { root_ = &root; }

  // "SOURCE:LINE:COLUMN", where a column counts characters.
  std::string Place(size_t offset) const;
  // Begins with the place, unless the source is empty.
  absl::Status Fault(size_t offset, const std::string& message) const;

 private:
  class Builder;

  size_t Line(size_t offset) const;

  std::string source_;
  FileLimits limits_;
  std::string text_;
  std::vector<size_t> line_starts_ = {0};
  std::deque<YamlNode> nodes_;
  const YamlNode* root_ = nullptr;
  std::unique_ptr<YamlTree> base_;  // Its source is the base's name.
  size_t base_offset_ = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_TREE_H_
