// Values in PostgreSQL's binary formats.

#include <libpq-fe.h>

#include <algorithm>

#include "mhics/storage/bytes.h"
#include "mhics/storage/postgres/sql.h"

namespace mhics::sql {
namespace {

using internal::BigEndian;

// From PostgreSQL's pg_type, where they never change.
constexpr unsigned kBoolType = 16;
constexpr unsigned kByteaType = 17;
constexpr unsigned kBigintType = 20;
constexpr unsigned kTextType = 25;
constexpr unsigned kByteaArrayType = 1001;
constexpr unsigned kBigintArrayType = 1016;

std::string ArrayHeader(unsigned element_type, size_t size, bool has_nulls) {
  return BigEndian(/*dimensions*/ 1, 4) + BigEndian(has_nulls ? 1 : 0, 4) +
         BigEndian(element_type, 4) + BigEndian(size, 4) + BigEndian(/*first index*/ 1, 4);
}

}  // namespace

Value Bool(bool value) { return {kBoolType, std::string(1, value ? '\1' : '\0')}; }

Value Int(uint64_t value) { return {kBigintType, BigEndian(value, 8)}; }

Value Text(std::string_view value) { return {kTextType, std::string(value)}; }

Value Blob(Bytes value) { return {kByteaType, std::optional<std::string>(value)}; }

Value Ints(std::span<const uint64_t> values) {
  std::string bytes = ArrayHeader(kBigintType, values.size(), /*has_nulls=*/false);
  for (const uint64_t value : values) bytes += BigEndian(8, 4) + BigEndian(value, 8);
  return {kBigintArrayType, std::move(bytes)};
}

Value Blobs(std::span<const Bytes> values) {
  const bool has_nulls = std::ranges::any_of(values, [](const Bytes& value) { return !value; });
  std::string bytes = ArrayHeader(kByteaType, values.size(), has_nulls);
  size_t size = bytes.size();
  for (const Bytes& value : values) size += 4 + value.value_or("").size();
  bytes.reserve(size);
  for (const Bytes& value : values) {
    bytes += BigEndian(value ? value->size() : ~uint64_t{0}, 4);
    bytes.append(value.value_or(""));
  }
  return {kByteaArrayType, std::move(bytes)};
}

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

size_t Rows::size() const { return PQntuples(result_.get()); }

Bytes Rows::Blob(size_t row, int column) const {
  const int at = static_cast<int>(row);
  if (PQgetisnull(result_.get(), at, column) != 0) return std::nullopt;
  return std::string_view(PQgetvalue(result_.get(), at, column),
                          PQgetlength(result_.get(), at, column));
}

std::string Rows::String(size_t row, int column) const {
  return std::string(Blob(row, column).value_or(""));
}

uint64_t Rows::Int(size_t row, int column) const {
  return internal::FromBigEndian(Blob(row, column).value_or(""));
}

}  // namespace mhics::sql
