#ifndef MHICS_TOOLS_CLI_COMMON_TABLE_H_
#define MHICS_TOOLS_CLI_COMMON_TABLE_H_

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace mhics::cli {

// Columns for a terminal. Any text may go in a cell: it is made printable. For one thread.
class TextTable {
 public:
  enum class Align : uint8_t { kLeft, kRight };

  struct Column {
    std::string heading;
    Align align = Align::kLeft;
  };

  explicit TextTable(const std::vector<Column>& columns);

  // One cell for each column.
  void AddRow(std::vector<std::string> cells);

  void Print(std::ostream& out, std::string_view indent = "") const;
  std::string Text() const;

 private:
  std::vector<Align> aligns_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

inline constexpr TextTable::Align kRight = TextTable::Align::kRight;

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_TABLE_H_
