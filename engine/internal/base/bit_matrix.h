#ifndef MHICS_ENGINE_INTERNAL_BASE_BIT_MATRIX_H_
#define MHICS_ENGINE_INTERNAL_BASE_BIT_MATRIX_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace mhics::internal {

// Calls `visit` with the position of each set bit, in ascending order.
template <typename Visit>
void ForEachBit(const uint64_t* bits, int words, Visit visit) {
  for (int word = 0; word < words; ++word) {
    for (uint64_t rest = bits[word]; rest != 0; rest &= rest - 1) {
      visit(word * 64 + std::countr_zero(rest));
    }
  }
}

// A fixed number of rows of bits, and a growing number of columns. Bits past the last column are 0.
class BitMatrix {
 public:
  explicit BitMatrix(int rows) : rows_(rows) {}

  int columns() const { return columns_; }
  int words() const { return words_; }  // In a row.
  std::span<const uint64_t> bits() const { return bits_; }
  const uint64_t* Row(int row) const { return bits_.data() + Offset(row); }

  bool Get(int row, int column) const { return (Row(row)[column / 64] >> (column % 64)) & 1; }
  void Set(int row, int column, bool bit = true) {
    uint64_t& word = bits_[Offset(row) + column / 64];
    word = (word & ~(uint64_t{1} << (column % 64))) | (static_cast<uint64_t>(bit) << (column % 64));
  }

  // Replaces everything with what `bits()` gave of a matrix with as many rows.
  void Assign(int columns, std::vector<uint64_t> bits) {
    columns_ = columns;
    words_ = rows_ == 0 ? (columns + 63) / 64 : static_cast<int>(bits.size()) / rows_;
    bits_ = std::move(bits);
  }
  // Appends a column of zeros, or a copy of another, and returns its position.
  int AddColumn();
  int CopyColumn(int column);
  // Drops every column but those listed, which must ascend.
  void KeepColumns(const std::vector<int>& kept);

  size_t HeapBytes() const { return bits_.capacity() * sizeof(uint64_t); }
  bool operator==(const BitMatrix&) const = default;

 private:
  size_t Offset(int row) const { return static_cast<size_t>(row) * words_; }

  int rows_;
  int columns_ = 0;
  int words_ = 0;
  std::vector<uint64_t> bits_;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_BIT_MATRIX_H_
