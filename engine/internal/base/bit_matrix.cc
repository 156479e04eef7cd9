#include "mhics/engine/internal/base/bit_matrix.h"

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
  // Neighbours that stay within one word on both sides move together.
  for (int to = 0, run = 0; to < narrower.columns_; to += run) {
    const int from = kept[to];
    const int most = std::min({64 - from % 64, 64 - to % 64, narrower.columns_ - to});
    run = 1;
    while (run < most && kept[to + run] == from + run) ++run;
    const uint64_t mask = ~uint64_t{0} >> (64 - run);
    for (int row = 0; row < rows_; ++row) {
      narrower.bits_[narrower.Offset(row) + to / 64] |= (Row(row)[from / 64] >> (from % 64) & mask)
                                                        << (to % 64);
    }
  }
  *this = std::move(narrower);
}

}  // namespace mhics::internal
