#include "mhics/codec/yaml_tree.h"

#include <libfyaml.h>

#include <algorithm>
#include <memory>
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

std::string TooMany(const FileLimits& limits) {
  return absl::StrCat("more than ", limits.nodes,
                      " keys and values, counting each alias as a copy of its anchor; "
                      "--max-file-nodes raises the limit");
}

std::string TextOf(fy_token* token) {
  size_t size = 0;
  const char* text = fy_token_get_text(token, &size);
  return size == 0 ? "" : std::string(text, size);
}

}  // namespace

// Builds nodes from libfyaml's events. An alias shares its anchor's node, so nothing is copied.
class YamlTree::Builder {
 public:
  explicit Builder(YamlTree& tree) : tree_(tree), text_(tree.text_) {
    fy_diag_set_collect_errors(errors_.get(), true);
    // The default asks more indentation of a line inside brackets than people give it.
    const fy_parse_cfg config = {.flags = static_cast<fy_parse_cfg_flags>(
                                     FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION),
                                 .diag = errors_.get()};
    parser_.reset(fy_parser_create(&config));
    fy_parser_set_string(parser_.get(), text_.data(), text_.size());
  }

  ~Builder() { fy_parser_event_free(parser_.get(), event_); }

  absl::Status ReadStream() {
    do {
      RETURN_IF_ERROR(Advance());
      if (event_->type != FYET_DOCUMENT_START) continue;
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
    } while (event_->type != FYET_STREAM_END);
    return absl::OkStatus();
  }

 private:
  struct Anchor {
    const YamlNode* node = nullptr;  // Null until the node ends.
    size_t nodes = 0;                // How many an alias of it counts for.
  };

  absl::Status Fault(const std::string& message) const { return tree_.Fault(offset_, message); }

  // A token's mark is past its indicator, such as a quote. A blank has no token, and is placed at
  // what came before it.
  void MoveTo(fy_token* token, std::string_view indicators = "") {
    const fy_mark* mark = fy_token_start_mark(token);
    if (mark == nullptr) return;
    offset_ = std::min(mark->input_pos, text_.size());
    if (offset_ > 0 && IsOneOf(text_[offset_ - 1], indicators)) --offset_;
  }

  absl::Status Advance() {
    fy_parser_event_free(parser_.get(), event_);
    event_ = fy_parser_parse(parser_.get());
    return event_ != nullptr ? absl::OkStatus() : SyntaxFault();
  }

  absl::Status Count(size_t nodes) {
    nodes_ += nodes;
    return nodes_ > tree_.limits_.nodes ? Fault(TooMany(tree_.limits_)) : absl::OkStatus();
  }

  // NOLINTBEGIN(misc-no-recursion): FileLimits::nesting bounds it.
  // Reads the node that the current event begins, and stops on its last event.
  absl::StatusOr<const YamlNode*> ReadNode(size_t depth) {
    if (event_->type == FYET_ALIAS) return ReadAlias();
    MoveTo(fy_event_get_token(event_), "\"'");
    // To YAML, "!poor" is a tag on a blank, and dropping it would change what the designer meant.
    fy_token* tag = fy_event_get_tag_token(event_);
    if (tag != nullptr && !TextOf(tag).starts_with("tag:yaml.org,2002:")) {
      MoveTo(tag);
      return Fault("YAML reads " + Quoted(TextOf(tag)) +
                   " as a tag; put it in quotes, or write {not: ...} to negate");
    }
    const std::string anchor = TextOf(fy_event_get_anchor_token(event_));
    if (!anchor.empty()) anchors_[anchor] = {};
    const size_t nodes_before = nodes_;
    RETURN_IF_ERROR(Count(1));
    YamlNode& node = tree_.nodes_.emplace_back(YamlNode{.offset = offset_});
    RETURN_IF_ERROR(event_->type == FYET_SCALAR ? ReadScalar(node) : ReadCollection(depth, node));
    if (!anchor.empty()) anchors_[anchor] = {&node, nodes_ - nodes_before};
    return &node;
  }

  absl::Status ReadCollection(size_t depth, YamlNode& node) {
    if (depth >= tree_.limits_.nesting) {
      return Fault(absl::StrCat("nested more than ", tree_.limits_.nesting,
                                " levels deep; --max-nesting raises the limit"));
    }
    node.kind = event_->type == FYET_MAPPING_START ? YamlNode::Kind::kMap : YamlNode::Kind::kList;
    absl::flat_hash_map<std::string, size_t> key_offsets;
    RETURN_IF_ERROR(Advance());
    while (event_->type != FYET_SEQUENCE_END && event_->type != FYET_MAPPING_END) {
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
    MoveTo(event_->alias.anchor, "*");
    const std::string name = TextOf(event_->alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) return Fault("no anchor above is called " + Quoted(name));
    if (found->second.node == nullptr) return Fault("an alias inside its own anchor");
    RETURN_IF_ERROR(Count(found->second.nodes));
    return found->second.node;
  }

  absl::Status ReadScalar(YamlNode& node) {
    const std::string text = TextOf(event_->scalar.value);
    if (text.size() > kMaxScalarBytes) {
      return Fault(absl::StrCat("text of more than ", kMaxScalarBytes,
                                " bytes; is a quote or a colon missing?"));
    }
    const fy_scalar_style style = fy_token_scalar_style(event_->scalar.value);
    node.plain = style == FYSS_PLAIN && event_->scalar.tag == nullptr;
    node.null = node.plain &&
                (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
    node.text = Composed(text);
    // The line break that ends a block of text, after | or >, is no part of a name or a number.
    if (style == FYSS_LITERAL || style == FYSS_FOLDED)
      node.text.erase(node.text.find_last_not_of('\n') + 1);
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
    void* iterator = nullptr;
    const fy_diag_error* error = fy_diag_errors_iterate(errors_.get(), &iterator);
    if (error == nullptr) return Fault("not valid YAML");
    const std::string cause = error->msg;
    MoveTo(error->fyt, "\"'");
    const size_t line = LineStart(offset_);
    RETURN_IF_ERROR(CheckSpaces(line, text_.find('\n', line)));
    const size_t indented = text_.find_first_not_of(' ', line);
    if (indented < text_.size() && text_[indented] == '\t') {
      return tree_.Fault(indented, "a tab in the indentation; YAML is indented with spaces");
    }
    if (text_.substr(line, 3) == "```")
      return tree_.Fault(line, "a Markdown fence; remove the ``` lines");
    if (absl::StrContains(cause, "without closing quote"))
      return Fault("this quote is never closed");
    const char* hint = absl::StrContains(cause, "comment") ? "put a space before the #"
                       : absl::StrContains(cause, "flow")
                           ? "is a comma or a closing bracket missing here or above?"
                           : "check the indentation, and that each key ends in a colon and a space";
    return Fault(absl::StrCat("not valid YAML: ", Printable(cause), "; ", hint));
  }

  YamlTree& tree_;
  const std::string_view text_;
  std::unique_ptr<fy_diag, void (*)(fy_diag*)> errors_{fy_diag_create(nullptr), fy_diag_unref};
  std::unique_ptr<fy_parser, void (*)(fy_parser*)> parser_{nullptr, fy_parser_destroy};
  fy_event* event_ = nullptr;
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
  size_t punctuation = 0;
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n') {
      line_starts_.push_back(i + 1);
    } else if (static_cast<unsigned char>(text_[i]) < ' ' && text_[i] != '\t') {
      return Fault(i, "the control character " + Quoted(text_.substr(i, 1)) + "; remove it");
    } else if (IsOneOf(text_[i], "[]{},:?&*!") && ++punctuation > 2 * limits_.nodes) {
      // libfyaml holds every token between a pair of brackets before it reports the first.
      return Fault(i, TooMany(limits_));
    }
  }
  root_ = &nodes_.emplace_back(YamlNode{.null = true});
  return Builder(*this).ReadStream();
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
