#include "mhics/storage/envelope.h"

#include <xxhash.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/bytes.h"

namespace mhics {
namespace {

absl::Status NewerFormat(const char* what, int format, int newest) {
  return absl::FailedPreconditionError(
      absl::StrCat(what, " has format ", format, ", but this mhics reads only up to format ",
                   newest, "; run the newer mhics that wrote it, or use an older backup"));
}

absl::Status MarkEmptyStore(Store& store) {
  for (const Table table : {Table::kArchetypes, Table::kSummaries}) {
    ASSIGN_OR_RETURN(const auto rows, store.Scan(table, "", "", 1));
    if (!rows.empty()) {
      return absl::DataLossError("the store has records but no format version; use a backup");
    }
  }
  return MarkStoreFormat(store);
}

}  // namespace

std::string Checksum(std::string_view key, std::string_view bytes) {
  const uint64_t seed = XXH3_64bits(key.data(), key.size());
  return internal::BigEndian(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed),
                             kChecksumBytes);
}

absl::Status EnsureStoreFormat(Store& store) {
  ASSIGN_OR_RETURN(const std::optional<std::string> mark, store.Get(Table::kMeta, kStoreFormatKey));
  if (!mark) return MarkEmptyStore(store);
  int format = 0;
  if (!absl::SimpleAtoi(*mark, &format) || format < 1) {
    return absl::DataLossError("the store's format version is unreadable; use a backup");
  }
  return format > kStoreFormat ? NewerFormat("the store", format, kStoreFormat) : absl::OkStatus();
}

absl::Status MarkStoreFormat(Store& store) {
  const std::string newest = absl::StrCat(kStoreFormat);
  ASSIGN_OR_RETURN(const std::optional<std::string> mark, store.Get(Table::kMeta, kStoreFormatKey));
  if (mark == newest) return absl::OkStatus();
  return store.Commit(std::array{Change{Table::kMeta, kStoreFormatKey, newest}});
}

std::string Seal(std::string_view key, std::string_view payload) {
  std::string record;
  record.reserve(1 + payload.size() + kChecksumBytes);
  record.push_back(static_cast<char>(kRecordFormat));
  record.append(payload);
  record.append(Checksum(key, record));
  return record;
}

absl::StatusOr<std::string_view> Unseal(std::string_view key, std::string_view record) {
  if (record.size() < 1 + kChecksumBytes) return absl::DataLossError("the record is cut short");
  const std::string_view body = record.substr(0, record.size() - kChecksumBytes);
  if (record.substr(body.size()) != Checksum(key, body)) {
    return absl::DataLossError("the record does not match its checksum");
  }
  const int format = static_cast<unsigned char>(body.front());
  if (format > kRecordFormat) return NewerFormat("the record", format, kRecordFormat);
  return body.substr(1);
}

}  // namespace mhics
