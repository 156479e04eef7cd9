#include "mhics/codec/yaml_tree.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::internal {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// An exception is the only way to stop yaml-cpp's parser. None leaves this file.
class Refusal : public std::runtime_error {
 public:
  Refusal(size_t offset, const std::string& message)
      : std::runtime_error(message), offset_(offset) {}

  size_t offset() const { return offset_; }

 private:
  size_t offset_;
};

bool IsOneOf(char c, std::string_view set) { return set.find(c) != kNowhere; }

std::string TooDeep(const FileLimits& limits) {
  return absl::StrCat("nested more than ", limits.nesting,
                      " levels deep; --max-nesting raises the limit");
}

std::string TooMany(const FileLimits& limits) {
  return absl::StrCat("more than ", limits.nodes,
                      " keys and values, counting each alias as a copy of its anchor; "
                      "--max-file-nodes raises the limit");
}

// The offset of the quote that closes the one at `open`.
size_t ClosingQuote(std::string_view text, size_t open) {
  for (size_t i = open + 1; i < text.size(); ++i) {
    const bool escape = text[open] == '"' ? text[i] == '\\' : text.substr(i, 2) == "''";
    if (escape) {
      ++i;
    } else if (text[i] == text[open]) {
      return i;
    }
  }
  return kNowhere;
}

// yaml-cpp reports "null", "~" and a blank alike, and places a blank at whatever follows it.
std::string_view NullSpelling(std::string_view rest, bool is_key) {
  if (rest.starts_with('&')) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_of(" \t\n,]}")));
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t")));
  }
  for (const std::string_view word : {"null", "Null", "NULL", "~"}) {
    if (!rest.starts_with(word)) continue;
    const size_t next = rest.find_first_not_of(" \t", word.size());
    if (is_key || next == kNowhere || IsOneOf(rest[next], "\n,]}#")) return word;
  }
  return "";
}

}  // namespace

// Turns the parser's events into nodes. An alias shares its anchor's node, so nothing is copied.
class YamlTree::Builder : public YAML::EventHandler {
 public:
  explicit Builder(YamlTree& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // A stray comma or bracket makes yaml-cpp report blank documents for ever.
    if (std::exchange(document_start_, Offset(mark)) == Offset(mark)) {
      throw Refusal(Offset(mark), "not valid YAML: this belongs to no list or map");
    }
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    YamlNode& node = Add(YamlNode::Kind::kScalar, mark);
    node.plain = node.null = true;
    const bool in_map = !open_.empty() && open_.back().node->kind == YamlNode::Kind::kMap;
    const YamlNode* key = in_map ? open_.back().key : nullptr;
    if (key == nullptr || key->offset != node.offset) {
      node.text = NullSpelling(std::string_view(tree_.text_).substr(node.offset),
                               /*is_key=*/in_map && key == nullptr);
    }
    if (key != nullptr && node.text.empty()) node.offset = key->offset;
    Finish(node, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Refusal(Offset(mark), "an alias inside its own anchor");
    Count(found->second->weight, Offset(mark));
    Attach(*found->second, Offset(mark));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    CheckTag(mark, tag);
    if (value.size() > kMaxYamlScalarBytes) {
      throw Refusal(Offset(mark), absl::StrCat("text of more than ", kMaxYamlScalarBytes,
                                               " bytes; is a quote or a colon missing?"));
    }
    YamlNode& node = Add(YamlNode::Kind::kScalar, mark);
    node.plain = tag == "?";
    node.text = Composed(value);
    // The line break that ends a block of text, after | or >, is no part of a name or a number.
    if (IsOneOf(tree_.text_[node.offset], "|>")) {
      node.text.erase(node.text.find_last_not_of('\n') + 1);
    }
    Finish(node, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Begin(YamlNode::Kind::kList, mark, tag, anchor);
  }
  void OnSequenceEnd() override { End(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Begin(YamlNode::Kind::kMap, mark, tag, anchor);
  }
  void OnMapEnd() override {
    Merge(open_.back());
    End();
  }

 private:
  struct Open {
    YamlNode* node = nullptr;
    YAML::anchor_t anchor = YAML::NullAnchor;
    const YamlNode* key = nullptr;  // Waits for its value.
    absl::flat_hash_map<std::string, size_t> key_offsets;
  };

  static bool IsMergeKey(const YamlNode& key) { return key.plain && key.text == "<<"; }

  // The map's own keys win over merged ones, and an earlier merged map wins over a later one.
  static void Merge(Open& map) {
    std::vector<YamlEntry> entries;
    for (const YamlEntry& entry : map.node->entries) {
      if (!IsMergeKey(*entry.key)) {
        entries.push_back(entry);
        continue;
      }
      const bool several = entry.value->kind == YamlNode::Kind::kList;
      for (const YamlNode* from : several ? entry.value->items : std::vector{entry.value}) {
        if (from->kind != YamlNode::Kind::kMap) {
          throw Refusal(entry.key->offset, "<< takes a map or a list of maps, such as <<: *base");
        }
        for (const YamlEntry& merged : from->entries) {
          if (map.key_offsets.emplace(merged.key->text, 0).second) entries.push_back(merged);
        }
      }
    }
    map.node->entries = std::move(entries);
  }

  size_t Offset(const YAML::Mark& mark) const {
    return std::min<size_t>(std::max(mark.pos, 0), tree_.text_.size());
  }

  // To YAML, "!poor" is a tag on a blank, and dropping it would change what the designer meant.
  void CheckTag(const YAML::Mark& mark, const std::string& tag) const {
    // Quoted text has the tag "!" too.
    const bool bare = tag == "!" && tree_.text_[Offset(mark)] == '!';
    if (tag.empty() || tag == "?" || (tag == "!" && !bare) || tag.starts_with("tag:yaml.org,2002:"))
      return;
    throw Refusal(Offset(mark), "YAML reads " + Quoted(tag) +
                                    " as a tag; put it in quotes, or write {not: ...} to negate");
  }

  void Count(size_t nodes, size_t offset) {
    total_ += nodes;
    if (total_ > tree_.limits_.nodes) throw Refusal(offset, TooMany(tree_.limits_));
  }

  YamlNode& Add(YamlNode::Kind kind, const YAML::Mark& mark) {
    Count(1, Offset(mark));
    return tree_.nodes_.emplace_back(YamlNode{.kind = kind, .offset = Offset(mark)});
  }

  void Begin(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag,
             YAML::anchor_t anchor) {
    CheckTag(mark, tag);
    if (open_.size() >= tree_.limits_.nesting) throw Refusal(Offset(mark), TooDeep(tree_.limits_));
    open_.push_back({.node = &Add(kind, mark), .anchor = anchor});
  }

  void End() {
    const YamlNode& node = *open_.back().node;
    const YAML::anchor_t anchor = open_.back().anchor;
    open_.pop_back();
    Finish(node, anchor);
  }

  void Finish(const YamlNode& node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = &node;
    Attach(node, node.offset);
  }

  void Attach(const YamlNode& node, size_t offset) {
    if (open_.empty()) {
      if (node.null) return;
      if (tree_.root_ != nullptr) {
        throw Refusal(offset,
                      "a second YAML document starts here; check the indentation, and keep one "
                      "archetype to a file");
      }
      tree_.root_ = &node;
      return;
    }
    Open& parent = open_.back();
    parent.node->weight += node.weight;
    if (parent.node->kind == YamlNode::Kind::kList) {
      parent.node->items.push_back(&node);
    } else if (parent.key != nullptr) {
      parent.node->entries.push_back({std::exchange(parent.key, nullptr), &node});
    } else {
      if (node.kind != YamlNode::Kind::kScalar) {
        throw Refusal(offset, "a key must be text, not a list or a map");
      }
      const auto [first, added] = parent.key_offsets.emplace(node.text, offset);
      if (!added) {
        throw Refusal(
            offset, absl::StrCat("repeated key ", Quoted(node.text), "; it is first given on line ",
                                 tree_.Line(first->second)));
      }
      parent.key = &node;
    }
  }

  YamlTree& tree_;
  std::vector<Open> open_;
  absl::flat_hash_map<YAML::anchor_t, const YamlNode*> anchors_;
  size_t total_ = 0;
  size_t document_start_ = kNowhere;
};

absl::Status YamlTree::Parse(std::string_view bytes) {
  if (bytes.size() > limits_.bytes) {
    return Fault(0, absl::StrCat("the file is larger than ", FormatSize(limits_.bytes),
                                 "; --max-file-size raises the limit"));
  }
  ASSIGN_OR_RETURN(std::string text, DecodeText(bytes, source_));
  text_ = std::move(text);
  // yaml-cpp accepts a quote that is never closed, if a line break ends the file.
  text_.erase(text_.find_last_not_of(" \t\n") + 1);
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n') {
      line_starts_.push_back(i + 1);
    } else if (static_cast<unsigned char>(text_[i]) < ' ' && text_[i] != '\t') {
      return Fault(i, "the control character " + Quoted(text_.substr(i, 1)) + "; remove it");
    }
  }
  RETURN_IF_ERROR(Survey());

  std::istringstream stream(text_);
  Builder builder(*this);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const Refusal& refusal) {
    return Fault(refusal.offset(), refusal.what());
  } catch (const YAML::Exception& error) {
    return SyntaxFault(std::min<size_t>(std::max(error.mark.pos, 0), text_.size()), error.msg);
  }
  return root_ != nullptr ? absl::OkStatus() : Fault(0, "the file is empty");
}

// yaml-cpp holds every token between a pair of brackets in memory before it reports the first, so
// the limits are checked beforehand too. Its view of quotes is rough, so the count ignores them.
absl::Status YamlTree::Survey() const {
  size_t punctuation = 0;
  for (size_t i = 0; i < text_.size(); ++i) {
    if (IsOneOf(text_[i], "[]{},:?&*!") && ++punctuation > 2 * limits_.nodes) {
      return Fault(i, TooMany(limits_));
    }
  }
  size_t depth = 0;
  char previous = '\n';  // Leaving out spaces.
  for (size_t i = 0; i < text_.size(); ++i) {
    const char c = text_[i];
    if (c == '#' && (i == 0 || IsOneOf(text_[i - 1], " \t\n"))) {
      i = std::min(text_.find('\n', i), text_.size()) - 1;
    } else if (IsOneOf(c, "\"'") && IsOneOf(previous, "\n[{,:-")) {
      if (const size_t close = ClosingQuote(text_, i); close != kNowhere) {
        i = close;
      } else {
        return Fault(i, "this quote is never closed");
      }
    } else if (text_.compare(i, 2, "\u00a0") == 0 && i > 0 && IsOneOf(text_[i - 1], "\n :-")) {
      return Fault(i, "a no-break space, which YAML takes for a letter; type a plain one");
    } else if (previous == '\n' && text_.compare(i, 3, "\u3000") == 0) {
      return Fault(i, "a full-width space, which YAML takes for a letter; type plain ones");
    } else if (IsOneOf(c, "[{") && ++depth > limits_.nesting) {
      return Fault(i, TooDeep(limits_));
    } else if (IsOneOf(c, "]}") && depth > 0) {
      --depth;
    }
    // A dash or colon inside a word, as in rock-'n-roll, introduces nothing.
    const bool in_word =
        IsOneOf(c, "-:") && i > 0 && !IsOneOf(text_[i - 1], "\"'") && !IsOneOf(text_[i + 1], " \t");
    if (!IsOneOf(c, " \t")) previous = in_word ? 'a' : c;
  }
  return absl::OkStatus();
}

absl::Status YamlTree::SyntaxFault(size_t offset, const std::string& message) const {
  const size_t start = line_starts_[Line(offset) - 1];
  const size_t indented = text_.find_first_not_of(' ', start);
  if (indented != kNowhere && text_[indented] == '\t') {
    return Fault(indented, "a tab in the indentation; YAML is indented with spaces");
  }
  if (text_.compare(start, 3, "```") == 0)
    return Fault(start, "a Markdown fence; remove the ``` lines");
  std::string hint;
  if (message == YAML::ErrorMsg::END_OF_MAP_FLOW || message == YAML::ErrorMsg::END_OF_SEQ_FLOW) {
    hint = "; is a comma or a closing bracket missing here or above?";
  } else if (message == YAML::ErrorMsg::END_OF_MAP || message == YAML::ErrorMsg::END_OF_SEQ ||
             message == YAML::ErrorMsg::MAP_VALUE) {
    hint = "; check the indentation, and that each key ends in a colon and a space";
  }
  return Fault(offset, "not valid YAML: " + Printable(message) + hint);
}

size_t YamlTree::Line(size_t offset) const {
  return std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin();
}

std::string YamlTree::Place(size_t offset) const {
  const size_t line = Line(offset);
  size_t column = 1;
  for (size_t i = line_starts_[line - 1]; i < offset; ++i) {
    if ((static_cast<unsigned char>(text_[i]) & 0xC0) != 0x80) ++column;
  }
  return absl::StrCat(Printable(source_), ":", line, ":", column);
}

absl::Status YamlTree::Fault(size_t offset, const std::string& message) const {
  return absl::InvalidArgumentError(absl::StrCat(Place(offset), ": ", message));
}

}  // namespace mhics::internal
