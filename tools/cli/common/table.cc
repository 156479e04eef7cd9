#include "mhics/tools/cli/common/table.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "mhics/codec/text.h"

namespace mhics::cli {
namespace {

// In characters, which is the width on screen for all but East Asian and combining ones.
size_t Width(std::string_view utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

TextTable::TextTable(const std::vector<Column>& columns) : widths_(columns.size()) {
  std::vector<std::string> headings;
  for (const Column& column : columns) {
    headings.push_back(column.heading);
    aligns_.push_back(column.align);
  }
  AddRow(std::move(headings));
}

void TextTable::AddRow(std::vector<std::string> cells) {
  cells.resize(widths_.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = Printable(cells[i]);
    widths_[i] = std::max(widths_[i], Width(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

void TextTable::Print(std::ostream& out, std::string_view indent) const {
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - Width(row[i]), ' ');
      line += aligns_[i] == Align::kRight ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  }
}

std::string TextTable::Text() const {
  std::ostringstream text;
  Print(text);
  return text.str();
}

}  // namespace mhics::cli
