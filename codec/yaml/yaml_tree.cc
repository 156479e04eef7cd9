#include "mhics/codec/yaml_tree.h"

#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::internal {
namespace {

constexpr size_t kMaxScalarBytes = 1024;

bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool StartsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::string_view TextOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// The UTF-16 code unit that an escape such as \ud83d at the start of `text` stands for, or 0.
uint32_t EscapedUnit(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u"))
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return unit;
}

// What libyaml is given to read. It knows YAML 1.1, which lacks three things that 1.2 has: JSON's
// escapes of surrogate pairs, tabs on a line without content, and {key:} without a space.
struct ParserInput {
  explicit ParserInput(std::string_view text) {
    size_t blank_until = 0;
    bool maybe_quoted = false;
    for (size_t i = 0; i < text.size(); ++i) {
      if (i == 0 || text[i - 1] == '\n') {
        const size_t content = text.find_first_not_of(" \t", i);
        if (content >= text.size() || IsOneOf(text[content], "\n#")) blank_until = content;
        maybe_quoted = false;
      }
      maybe_quoted = maybe_quoted || IsOneOf(text[i], "\"'");
      if (i > 0 && text[i - 1] == ':' && IsOneOf(text[i], ",}") && !maybe_quoted) {
        bytes += ' ';
        offsets.push_back(i);
      }
      const uint32_t high = EscapedUnit(text.substr(i)) - 0xD800;
      const uint32_t low = high < 0x400 ? EscapedUnit(text.substr(i + 6)) - 0xDC00 : 0x400;
      if (low < 0x400) {
        absl::StrAppend(&bytes, "\\U", absl::Hex(0x10000 + (high << 10) + low, absl::kZeroPad8));
        offsets.insert(offsets.end(), 10, i);
        i += 11;
      } else {
        bytes += i < blank_until ? ' ' : text[i];
        if (StartsCharacter(text[i])) offsets.push_back(i);
      }
    }
    offsets.push_back(text.size());
  }

  std::string bytes;
  std::vector<uint32_t> offsets;  // In `text`, of each character. libyaml's marks count those.
};

}  // namespace

// Builds nodes from libyaml's events. An alias shares its anchor's node, so nothing is copied.
class YamlTree::Builder {
 public:
  explicit Builder(YamlTree& tree) : tree_(tree), text_(tree.text_) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const yaml_char_t*>(input_.bytes.data()), input_.bytes.size());
  }

  ~Builder() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  absl::Status ReadStream() {
    do {
      RETURN_IF_ERROR(Advance());
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      anchors_.clear();
      RETURN_IF_ERROR(Advance());
      ASSIGN_OR_RETURN(const YamlNode* root, ReadNode(0));
      if (root->null) continue;
      if (!std::exchange(tree_.root_, root)->null) {
        return tree_.Fault(
            root->offset,
            "a second YAML document starts here; check the indentation, and keep one "
            "archetype to a file");
      }
    } while (event_.type != YAML_STREAM_END_EVENT);
    return absl::OkStatus();
  }

 private:
  struct Anchor {
    const YamlNode* node = nullptr;  // Null until the node ends.
    size_t nodes = 0;                // How many an alias of it counts for.
  };

  absl::Status Fault(const std::string& message) const { return tree_.Fault(offset_, message); }

  void MoveTo(size_t character) {
    offset_ = input_.offsets[std::min(character, input_.offsets.size() - 1)];
  }

  absl::Status Advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) return SyntaxFault();
    // A blank is placed at what came before it, such as its key.
    const bool blank =
        event_.type == YAML_SCALAR_EVENT && event_.start_mark.index == event_.end_mark.index;
    if (!blank) MoveTo(event_.start_mark.index);
    return absl::OkStatus();
  }

  absl::Status Count(size_t nodes) {
    nodes_ += nodes;
    if (nodes_ <= tree_.limits_.nodes) return absl::OkStatus();
    return Fault(absl::StrCat("more than ", tree_.limits_.nodes,
                              " keys and values, counting each alias as a copy of its anchor; "
                              "--max-file-nodes raises the limit"));
  }

  // The anchor and the tag of the node that the current event begins.
  std::pair<std::string, std::string> Properties() const {
    const auto of = [](const auto& data) {
      return std::pair<std::string, std::string>(TextOf(data.anchor), TextOf(data.tag));
    };
    if (event_.type == YAML_SCALAR_EVENT) return of(event_.data.scalar);
    return event_.type == YAML_MAPPING_START_EVENT ? of(event_.data.mapping_start)
                                                   : of(event_.data.sequence_start);
  }

  // NOLINTBEGIN(misc-no-recursion): FileLimits::nesting bounds it.
  // Reads the node that the current event begins, and stops on its last event.
  absl::StatusOr<const YamlNode*> ReadNode(size_t depth) {
    if (event_.type == YAML_ALIAS_EVENT) return ReadAlias();
    const auto [anchor, tag] = Properties();
    // To YAML, "!poor" is a tag on a blank, and dropping it would change what the designer meant.
    if (!tag.empty() && !tag.starts_with("tag:yaml.org,2002:")) {
      return Fault("YAML reads " + Quoted(tag) +
                   " as a tag; put it in quotes, or write {not: ...} to negate");
    }
    if (!anchor.empty()) anchors_[anchor] = {};
    const size_t nodes_before = nodes_;
    RETURN_IF_ERROR(Count(1));
    YamlNode& node = tree_.nodes_.emplace_back(YamlNode{.offset = offset_});
    RETURN_IF_ERROR(event_.type == YAML_SCALAR_EVENT ? ReadScalar(node)
                                                     : ReadCollection(depth, node));
    if (!anchor.empty()) anchors_[anchor] = {&node, nodes_ - nodes_before};
    return &node;
  }

  absl::Status ReadCollection(size_t depth, YamlNode& node) {
    if (depth >= tree_.limits_.nesting) {
      return Fault(absl::StrCat("nested more than ", tree_.limits_.nesting,
                                " levels deep; --max-nesting raises the limit"));
    }
    node.kind =
        event_.type == YAML_MAPPING_START_EVENT ? YamlNode::Kind::kMap : YamlNode::Kind::kList;
    absl::flat_hash_map<std::string, size_t> key_offsets;
    RETURN_IF_ERROR(Advance());
    while (event_.type != YAML_SEQUENCE_END_EVENT && event_.type != YAML_MAPPING_END_EVENT) {
      ASSIGN_OR_RETURN(const YamlNode* child, ReadNode(depth + 1));
      if (node.kind == YamlNode::Kind::kList) {
        node.items.push_back(child);
      } else if (!node.entries.empty() && node.entries.back().value == nullptr) {
        node.entries.back().value = child;
      } else if (child->kind != YamlNode::Kind::kScalar) {
        return tree_.Fault(child->offset, "a key must be text, not a list or a map");
      } else if (const auto [first, added] = key_offsets.emplace(child->text, offset_); added) {
        node.entries.push_back({.key = child});
      } else {
        return Fault(absl::StrCat("repeated key ", Quoted(child->text),
                                  "; it is first given on line ", tree_.Line(first->second)));
      }
      RETURN_IF_ERROR(Advance());
    }
    return Merge(key_offsets, node);
  }
  // NOLINTEND(misc-no-recursion)

  absl::StatusOr<const YamlNode*> ReadAlias() {
    const std::string name(TextOf(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) return Fault("no anchor above is called " + Quoted(name));
    if (found->second.node == nullptr) return Fault("an alias inside its own anchor");
    RETURN_IF_ERROR(Count(found->second.nodes));
    return found->second.node;
  }

  absl::Status ReadScalar(YamlNode& node) {
    const auto& scalar = event_.data.scalar;
    const std::string text(scalar.value, scalar.value + scalar.length);
    if (text.size() > kMaxScalarBytes) {
      return Fault(absl::StrCat("text of more than ", kMaxScalarBytes,
                                " bytes; is a quote or a colon missing?"));
    }
    node.plain = scalar.plain_implicit != 0;
    node.null = node.plain &&
                (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
    node.text = Composed(text);
    // The line break that ends a block of text, after | or >, is no part of a name or a number.
    if (scalar.style == YAML_LITERAL_SCALAR_STYLE || scalar.style == YAML_FOLDED_SCALAR_STYLE) {
      node.text.erase(node.text.find_last_not_of('\n') + 1);
    }
    return node.plain ? CheckSpaces(offset_, offset_ + text.size()) : absl::OkStatus();
  }

  // The map's own keys win over merged ones, and an earlier merged map wins over a later one.
  absl::Status Merge(absl::flat_hash_map<std::string, size_t>& keys, YamlNode& map) const {
    for (const YamlEntry& entry : std::exchange(map.entries, {})) {
      if (!entry.key->plain || entry.key->text != "<<") {
        map.entries.push_back(entry);
        continue;
      }
      const bool several = entry.value->kind == YamlNode::Kind::kList;
      for (const YamlNode* from : several ? entry.value->items : std::vector{entry.value}) {
        if (from->kind != YamlNode::Kind::kMap) {
          return tree_.Fault(entry.key->offset,
                             "<< takes a map or a list of maps, such as <<: *base");
        }
        for (const YamlEntry& merged : from->entries) {
          if (keys.emplace(merged.key->text, 0).second) map.entries.push_back(merged);
        }
      }
    }
    return absl::OkStatus();
  }

  // Web pages and East Asian keyboards put these where YAML needs a plain space.
  absl::Status CheckSpaces(size_t begin, size_t end) const {
    for (size_t i = std::max<size_t>(begin, 1); i < std::min(end, text_.size()); ++i) {
      if (text_.substr(i, 2) == "\u00a0" && IsOneOf(text_[i - 1], "\n :-")) {
        return tree_.Fault(i, "a no-break space, which YAML takes for a letter; type a plain one");
      }
      if (text_.substr(i, 3) == "\u3000" && text_.find_first_not_of(' ', LineStart(i)) == i) {
        return tree_.Fault(i, "a full-width space, which YAML takes for a letter; type plain ones");
      }
    }
    return absl::OkStatus();
  }

  size_t LineStart(size_t offset) const { return tree_.line_starts_[tree_.Line(offset) - 1]; }

  absl::Status SyntaxFault() {
    if (parser_.error == YAML_READER_ERROR) {
      MoveTo(
          std::ranges::count_if(input_.bytes.substr(0, parser_.problem_offset), StartsCharacter));
      return Fault("a control character; remove it");
    }
    const std::string cause = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    const std::string context = parser_.context == nullptr ? "" : parser_.context;
    const bool open_quote =
        absl::StrContains(context, "quoted") && absl::StrContains(cause, "unexpected");
    const bool at_start = open_quote || absl::StrContains(context, "simple key");
    MoveTo((at_start ? parser_.context_mark : parser_.problem_mark).index);
    const size_t line = LineStart(offset_);
    RETURN_IF_ERROR(CheckSpaces(line, text_.find('\n', line)));
    const size_t indented = text_.find_first_not_of(' ', line);
    if (indented < text_.size() && text_[indented] == '\t') {
      return tree_.Fault(indented, "a tab in the indentation; YAML is indented with spaces");
    }
    if (text_.substr(line, 3) == "```")
      return tree_.Fault(line, "a Markdown fence; remove the ``` lines");
    if (open_quote) return Fault("this quote is never closed");
    const char* hint = absl::StrContains(context, "flow")
                           ? "is a comma or a closing bracket missing here or above?"
                       : cause == "found unexpected ':'"
                           ? "a colon needs a space after it"
                           : "check the indentation, and that each key ends in a colon and a space";
    return Fault(absl::StrCat("not valid YAML: ", cause, "; ", hint));
  }

  YamlTree& tree_;
  const std::string_view text_;
  const ParserInput input_{text_};
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  size_t offset_ = 0;  // Of the current event.
  size_t nodes_ = 0;
  absl::flat_hash_map<std::string, Anchor> anchors_;
};

absl::Status YamlTree::Parse(std::string_view bytes) {
  if (bytes.size() > limits_.bytes) {
    return Fault(0, absl::StrCat("the file is larger than ", FormatSize(limits_.bytes),
                                 "; --max-file-size raises the limit"));
  }
  ASSIGN_OR_RETURN(text_, DecodeText(bytes, source_));
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n') line_starts_.push_back(i + 1);
    // An archetype has no use for tags, and libyaml takes quadratic time over these.
    if (i == line_starts_.back() && text_.compare(i, 4, "%TAG") == 0)
      return Fault(i, "a %TAG directive; remove it");
  }
  root_ = &nodes_.emplace_back(YamlNode{.null = true});
  return Builder(*this).ReadStream();
}

absl::StatusOr<const YamlNode*> YamlTree::Inherit(std::string_view text, const std::string& name,
                                                  size_t offset) {
  base_ = std::make_unique<YamlTree>(name, kHighestFileLimits);
  base_offset_ = offset;
  RETURN_IF_ERROR(base_->Parse(text));
  for (YamlNode& node : base_->nodes_) node.offset = kInherited;
  return base_->root_;
}

size_t YamlTree::Line(size_t offset) const {
  return std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin();
}

std::string YamlTree::Place(size_t offset) const {
  if (offset == kInherited) offset = base_offset_;
  const size_t line = Line(offset);
  const size_t start = line_starts_[line - 1];
  const auto column =
      1 +
      std::ranges::count_if(std::string_view(text_).substr(start, offset - start), StartsCharacter);
  return absl::StrCat(Printable(source_), ":", line, ":", column);
}

absl::Status YamlTree::Fault(size_t offset, const std::string& message) const {
  return absl::InvalidArgumentError(absl::StrCat(
      source_.empty() ? "" : Place(offset) + ": ",
      offset == kInherited ? "in what it inherits from " + Quoted(base_->source_) + ": " : "",
      message));
}

}  // namespace mhics::internal
