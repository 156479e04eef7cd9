// The options of every command that reads archetype files.

#ifndef MHICS_TOOLS_CLI_COMMON_FILE_LIMIT_OPTIONS_H_
#define MHICS_TOOLS_CLI_COMMON_FILE_LIMIT_OPTIONS_H_

#include <CLI/CLI.hpp>
#include <cstddef>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "mhics/codec/file_limits.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/decimal_option.h"

namespace mhics::cli {

inline std::string AsBytes(std::string& text) {
  if (text.find('-') != std::string::npos) return Quoted(text) + " is not a size, such as 512MiB";
  const size_t first = text.find_first_not_of('0');
  if (first != std::string::npos && absl::ascii_isdigit(text[first])) text.erase(0, first);
  const CLI::AsSizeValue to_bytes(/*kb_is_1000=*/true);
  const size_t unit = text.find_first_not_of("0123456789.");
  double count = 0;
  if (text.find('.') >= unit || unit == std::string::npos ||
      !absl::SimpleAtod(text.substr(0, unit), &count)) {
    return to_bytes(text);
  }
  // CLI11 takes only whole numbers.
  std::string one = "1" + text.substr(unit);
  double bytes = 0;
  if (!to_bytes(one).empty() || !absl::SimpleAtod(one, &bytes) || count * bytes >= 0x1p63) {
    return Quoted(text) + " is not a size, such as 512MiB";
  }
  text = std::to_string(static_cast<uint64_t>(count * bytes));
  return "";
}

// A limit from `lowest` to `highest`, as the transform `read` takes it.
inline CLI::Option* AddLimitOption(CLI::App& command, const char* flag, size_t& limit,
                                   size_t highest, const char* help,
                                   std::string (*read)(std::string&), size_t lowest = 1) {
  return command.add_option(flag, limit, help)
      ->transform(CLI::Validator(read, ""))
      ->check(CLI::Range(lowest, highest).description(""))
      ->group("Limits");
}

inline void AddFileLimitOptions(CLI::App& command, FileLimits& limits) {
  AddLimitOption(command, "--max-file-size", limits.bytes, kHighestFileLimits.bytes,
                 "The largest archetype file", AsBytes)
      ->type_name("SIZE")
      ->default_str(FormatSize(limits.bytes));
  AddLimitOption(command, "--max-nesting", limits.nesting, kHighestFileLimits.nesting,
                 "How deep its lists and maps may nest", AsDecimal)
      ->type_name("N")
      ->capture_default_str();
  AddLimitOption(command, "--max-file-nodes", limits.nodes, kHighestFileLimits.nodes,
                 "The most keys and values in it, counting each alias as a copy", AsDecimal)
      ->type_name("N")
      ->capture_default_str();
}

inline void AddLineLimitOption(CLI::App& command, size_t& bytes) {
  AddLimitOption(command, "--max-line-size", bytes, kHighestFileLimits.bytes,
                 "The longest line of input", AsBytes)
      ->type_name("SIZE")
      ->default_str(FormatSize(bytes));
}

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_FILE_LIMIT_OPTIONS_H_
