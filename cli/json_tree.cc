#include "mhics/cli/json_tree.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics::cli {
namespace {

using Type = JsonNode::Type;

constexpr size_t kMaxDepth = 32;
constexpr size_t kMaxValues = 4'000'000;

class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  absl::StatusOr<JsonNode> Build(std::string_view line) && {
    if (nlohmann::json::sax_parse(line, this)) return std::move(root_);
    return absl::InvalidArgumentError(fault_);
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
    fault_ = absl::StrCat("not one line of JSON: at byte ", position, ", ",
                          Printable(cause.substr(0, 200)),
                          "; write one whole frame a line, and nothing else");
    return false;
  }

 private:
  bool Add(JsonNode node) {
    if (++values_ > kMaxValues || open_.size() > kMaxDepth) {
      fault_ = absl::StrCat("the line passes the limit of ", kMaxValues, " JSON values, nested ",
                            kMaxDepth, " deep");
      return false;
    }
    node.key = std::exchange(key_, {});
    JsonNode& added = open_.empty() ? root_ : open_.back()->children.emplace_back();
    added = std::move(node);
    if (added.type == Type::kList || added.type == Type::kObject) open_.push_back(&added);
    return true;
  }

  JsonNode root_;
  std::vector<JsonNode*> open_;
  std::string key_;
  size_t values_ = 0;
  std::string fault_;
};

// Python and C print NaN and Infinity bare, which JSON does not allow.
std::string QuoteWildNumbers(std::string_view line) {
  std::string quoted;
  size_t begin = 0;
  while (begin < line.size()) {
    size_t end = begin + 1;
    bool wild = false;
    if (line[begin] == '"') {
      while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
      ++end;
    } else if (const size_t word_end = line.find_first_of("\"{}[],: \t", begin);
               word_end != begin) {
      end = std::min(word_end, line.size());
      double number = 0;
      wild =
          absl::SimpleAtod({line.data() + begin, end - begin}, &number) && !std::isfinite(number);
    }
    if (wild) quoted += '"';
    quoted += line.substr(begin, end - begin);
    if (wild) quoted += '"';
    begin = end;
  }
  return quoted;
}

}  // namespace

absl::StatusOr<JsonNode> ParseJsonLine(std::string_view line) {
  absl::StatusOr<JsonNode> tree = TreeBuilder().Build(line);
  if (tree.ok()) return tree;
  const std::string quoted = QuoteWildNumbers(line);
  if (quoted.size() == line.size()) return tree;
  return TreeBuilder().Build(quoted);
}

}  // namespace mhics::cli
