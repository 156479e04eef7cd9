#include "mhics/storage/store.h"

#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

constexpr size_t kEraseRows = 256;

}  // namespace

absl::Status Store::Append(Table table, std::span<const Row> rows) {
  std::vector<Change> changes;
  changes.reserve(rows.size());
  for (const Row& row : rows) changes.push_back({table, row.key, row.value});
  return Commit(changes);
}

absl::Status Store::Erase(Table table, std::string_view prefix) {
  std::string from;
  while (true) {
    const absl::StatusOr<std::vector<Row>> rows = Scan(table, prefix, from, kEraseRows);
    if (!rows.ok() || rows->empty()) return rows.status();
    std::vector<Change> changes;
    changes.reserve(rows->size());
    for (const Row& row : *rows) changes.push_back({table, row.key, std::nullopt});
    RETURN_IF_ERROR(Commit(changes));
    from = rows->back().key;
  }
}

absl::StatusOr<Backup> Store::BackUp(const std::string& /*folder*/, uint32_t /*keep*/,
                                     const Proceed& /*proceed*/) {
  return absl::UnimplementedError("this kind of store is not backed up by mhics");
}

}  // namespace mhics
