#include "mhics/engine/internal/bit_matrix.h"

#include <algorithm>
#include <utility>

namespace mhics::internal {

int BitMatrix::AddColumn() {
  if (columns_ == words_ * 64) {
    std::vector<uint64_t> wider(Offset(rows_) + rows_);
    for (int row = 0; row < rows_; ++row) {
      std::copy_n(Row(row), words_, wider.data() + Offset(row) + row);
    }
    bits_ = std::move(wider);
    ++words_;
  }
  return columns_++;
}

int BitMatrix::CopyColumn(int column) {
  const int copy = AddColumn();
  for (int row = 0; row < rows_; ++row) Set(row, copy, Get(row, column));
  return copy;
}

void BitMatrix::KeepColumns(const std::vector<int>& kept) {
  BitMatrix narrower(rows_);
  narrower.columns_ = static_cast<int>(kept.size());
  narrower.words_ = (narrower.columns_ + 63) / 64;
  narrower.bits_.resize(narrower.Offset(rows_));
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < narrower.columns_; ++column) {
      narrower.Set(row, column, Get(row, kept[column]));
    }
  }
  *this = std::move(narrower);
}

}  // namespace mhics::internal
