#include "mhics/tools/cli/play/json_tree.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics::cli {
namespace {

using Type = JsonNode::Type;

constexpr size_t kMaxDepth = 32;

class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  // `added` has the ascending offsets of the bytes that the user did not write.
  TreeBuilder(size_t max_values, std::span<const size_t> added)
      : max_values_(max_values), added_(added) {}

  absl::StatusOr<JsonNode> Build(std::string_view line) && {
    if (nlohmann::json::sax_parse(line, this)) return std::move(root_);
    return fault_;
  }

  bool null() override { return Add({}); }
  bool boolean(bool value) override {
    return Add({.type = Type::kBool, .number = value ? 1. : 0.});
  }
  bool number_integer(int64_t value) override {
    return number_float(static_cast<double>(value), absl::StrCat(value));
  }
  bool number_unsigned(uint64_t value) override {
    return number_float(static_cast<double>(value), absl::StrCat(value));
  }
  bool number_float(double value, const std::string& digits) override {
    return Add({.type = Type::kNumber, .number = value, .text = digits});
  }
  bool string(std::string& value) override { return Add({.type = Type::kString, .text = value}); }
  bool binary(binary_t& /*value*/) override { return false; }  // JSON text has none.
  bool start_object(size_t /*size*/) override { return Add({.type = Type::kObject}); }
  bool start_array(size_t /*size*/) override { return Add({.type = Type::kList}); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's text is "[code] where: while doing what - cause; last read: 'text'; wanted".
    std::string_view cause = error.what();
    if (const size_t dash = cause.find(" - "); dash != std::string_view::npos) {
      cause.remove_prefix(dash + 3);
    }
    cause = cause.substr(0, cause.find("; last read"));
    position -= std::ranges::lower_bound(added_, position) - added_.begin();
    fault_ = absl::InvalidArgumentError(absl::StrCat(
        "not one line of JSON: at byte ", position, ", ", Printable(cause.substr(0, 200)),
        "; write one whole frame a line, and nothing else"));
    return false;
  }

 private:
  bool Add(JsonNode node) {
    if (++values_ > max_values_) {
      fault_ =
          absl::OutOfRangeError(absl::StrCat("the line has more than the limit of ", max_values_,
                                             " JSON values; --max-line-size raises it"));
      return false;
    }
    if (open_.size() > kMaxDepth) {
      fault_ = absl::OutOfRangeError(
          absl::StrCat("the line is nested more than ", kMaxDepth, " levels deep, as no frame is"));
      return false;
    }
    node.key = std::exchange(key_, {});
    JsonNode& added = open_.empty() ? root_ : open_.back()->children.emplace_back();
    added = std::move(node);
    if (added.type == Type::kList || added.type == Type::kObject) open_.push_back(&added);
    return true;
  }

  const size_t max_values_;
  const std::span<const size_t> added_;
  JsonNode root_;
  std::vector<JsonNode*> open_;
  std::string key_;
  size_t values_ = 0;
  absl::Status fault_;
};

bool NeedsQuotes(std::string_view word) {
  double number = 0;
  if (absl::SimpleAtod({word.data(), word.size()}, &number) && !std::isfinite(number)) return true;
  return !nlohmann::json::accept(word) && (ParseBool(word) || ParseNumber(word).ok());
}

// Python prints True and NaN bare, and people type .5, +1 and a comma after the last item. `added`
// gains the offset of each quote.
std::string Respelt(std::string_view line, size_t max_values, std::vector<size_t>& added) {
  std::string quoted;
  const auto add_quote = [&] {
    added.push_back(quoted.size());
    quoted += '"';
  };
  size_t begin = 0;
  size_t words = 0;
  while (begin < line.size()) {
    size_t end = begin + 1;
    bool bare = false;
    if (line[begin] == '"') {
      while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
      ++end;
    } else if (const size_t word_end = line.find_first_of("\"{}[],: \t", begin);
               word_end != begin) {
      end = std::min(word_end, line.size());
      bare = ++words <= max_values && NeedsQuotes(line.substr(begin, end - begin));
    }
    if (bare) add_quote();
    const size_t next = line[begin] == ',' ? line.find_first_not_of(" \t", end) : line.npos;
    const bool trailing_comma = next != line.npos && (line[next] == '}' || line[next] == ']');
    quoted += trailing_comma ? " " : line.substr(begin, end - begin);
    if (bare) add_quote();
    begin = end;
  }
  return quoted;
}

}  // namespace

absl::StatusOr<JsonNode> ParseJsonLine(std::string_view line, size_t max_values) {
  absl::StatusOr<JsonNode> tree = TreeBuilder(max_values, {}).Build(line);
  if (absl::IsInvalidArgument(tree.status())) {
    std::vector<size_t> added;
    const std::string quoted = Respelt(line, max_values, added);
    if (quoted != line) tree = TreeBuilder(max_values, added).Build(quoted);
  }
  if (tree.ok()) return tree;
  if (line.starts_with("```"))
    return absl::InvalidArgumentError("a Markdown fence; remove the ``` lines");
  return absl::InvalidArgumentError(tree.status().message());
}

}  // namespace mhics::cli
