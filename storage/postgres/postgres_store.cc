#include "mhics/storage/postgres/postgres_store.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "absl/strings/str_replace.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/bytes.h"

namespace mhics {
namespace {

constexpr size_t kStatementBytes = size_t{8} << 20;
constexpr size_t kStatementRows = 4096;

// Brains and summaries are columns of one table. Every other table is a kind of record.
const char* BrainColumn(Table table) {
  if (table == Table::kBrains) return "state";
  return table == Table::kSummaries ? "summary" : nullptr;
}

std::string ForColumn(const char* statement, Table table) {
  return absl::StrReplaceAll(statement, {{"COLUMN", BrainColumn(table)}});
}

sql::Value Kind(Table table) { return sql::Text(std::string(1, static_cast<char>(table))); }

bool CountsAsRevision(const Change& change) {
  return change.table == Table::kArchetypes ||
         (change.table == Table::kMeta && change.key.starts_with("spawn"));
}

// Some of one table's changes, in the order of their keys.
struct Batch {
  Table table = Table::kMeta;
  std::vector<sql::Bytes> keys;
  std::vector<sql::Bytes> values;
  size_t bytes = 0;
  bool removes = false;
};

std::vector<Batch> MakeBatches(std::span<const Change> changes) {
  std::map<std::pair<Table, std::string_view>, const Change*> last;
  for (const Change& change : changes) last[{change.table, change.key}] = &change;
  std::vector<Batch> batches;
  for (const auto& entry : last) {
    const Change& change = *entry.second;
    if (batches.empty() || batches.back().table != change.table ||
        batches.back().bytes >= kStatementBytes || batches.back().keys.size() >= kStatementRows) {
      batches.push_back({.table = change.table});
    }
    Batch& batch = batches.back();
    batch.keys.emplace_back(change.key);
    batch.values.emplace_back(change.value);
    batch.bytes += change.value ? change.value->size() : 0;
    batch.removes |= !change.value;
  }
  return batches;
}

absl::Status WriteBrains(const Batch& batch, sql::Connection& connection) {
  const std::string put = ForColumn(R"(
    INSERT INTO mhics.brains (id, epoch, replaced, COLUMN)
    SELECT id, nextval('mhics.serials'), true, value FROM unnest($1, $2) AS c (id, value)
    ON CONFLICT (id) DO UPDATE
    SET COLUMN = excluded.COLUMN, epoch = nextval('mhics.serials'), seq = 0, replaced = true)",
                                    batch.table);
  auto done = connection.Run(put.c_str(), {sql::Blobs(batch.keys), sql::Blobs(batch.values)});
  if (!done.ok() || !batch.removes) return done.status();
  // A row with an owner stays, to tell that owner.
  return connection
      .Run(R"(DELETE FROM mhics.brains WHERE id = ANY ($1) AND state IS NULL AND summary IS NULL
              AND NOT mhics.holds(owner, false))",
           {sql::Blobs(batch.keys)})
      .status();
}

absl::Status WriteRecords(const Batch& batch, sql::Connection& connection) {
  std::string statement = R"(
    WITH c AS (SELECT * FROM unnest($2, $3) AS c (key, value)),
    removed AS (DELETE FROM mhics.records
                WHERE kind = $1 AND key = ANY (ARRAY (SELECT key FROM c WHERE value IS NULL)))
    INSERT INTO mhics.records SELECT $1, key, value FROM c WHERE value IS NOT NULL)";
  if (batch.table != Table::kSnapshots) {
    statement += " ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value";
  }
  return connection
      .Run(statement.c_str(), {Kind(batch.table), sql::Blobs(batch.keys), sql::Blobs(batch.values)})
      .status();
}

}  // namespace

absl::StatusOr<std::optional<std::string>> PostgresStore::Get(Table table, std::string_view key) {
  ASSIGN_OR_RETURN(
      const auto rows,
      BrainColumn(table) != nullptr
          ? pool_.Run(ForColumn("SELECT COLUMN FROM mhics.brains WHERE id = $1", table).c_str(),
                      {sql::Blob(key)})
          : pool_.Run("SELECT value FROM mhics.records WHERE kind = $1 AND key = $2",
                      {Kind(table), sql::Blob(key)}));
  if (rows.size() == 0) return std::nullopt;
  return std::optional<std::string>(rows.Blob(0, 0));
}

absl::StatusOr<std::vector<Row>> PostgresStore::Scan(Table table, std::string_view prefix,
                                                     std::string_view from, size_t limit) {
  const std::string statement = BrainColumn(table) != nullptr ? ForColumn(R"(
    SELECT id, COLUMN FROM mhics.brains
    WHERE id >= $1 AND ($2 IS NULL OR id < $2) AND COLUMN IS NOT NULL ORDER BY id LIMIT $3)",
                                                                          table)
                                                              : R"(
    SELECT key, value FROM mhics.records
    WHERE kind = $4 AND key >= $1 AND ($2 IS NULL OR key < $2) ORDER BY key LIMIT $3)";
  ASSIGN_OR_RETURN(
      const auto found,
      pool_.Run(
          statement.c_str(),
          {sql::Blob(std::max(prefix, from)), sql::Blob(internal::PrefixSuccessor(prefix)),
           sql::Int(std::min<uint64_t>(limit, std::numeric_limits<int64_t>::max())), Kind(table)}));
  std::vector<Row> rows(found.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = {found.String(i, 0), found.String(i, 1)};
  return rows;
}

absl::Status PostgresStore::Commit(std::span<const Change> changes) {
  if (changes.empty()) return absl::OkStatus();
  const std::vector<Batch> batches = MakeBatches(changes);
  const bool revises = std::ranges::any_of(changes, CountsAsRevision);
  const uint64_t known = revision_;
  absl::Status status = pool_.Transact([&](sql::Connection& connection) {
    if (revises) {
      ASSIGN_OR_RETURN(const auto counted,
                       connection.Run("UPDATE mhics.cluster SET revision = revision + 1 WHERE "
                                      "revision = $1 RETURNING revision",
                                      {sql::Int(known)}));
      if (counted.size() == 0) {
        return absl::AbortedError(
            "another node changed the archetypes or their settings just now; try again");
      }
    }
    for (const Batch& batch : batches) {
      RETURN_IF_ERROR(BrainColumn(batch.table) != nullptr ? WriteBrains(batch, connection)
                                                          : WriteRecords(batch, connection));
    }
    return absl::OkStatus();
  });
  if (status.ok() && revises) AdvanceRevision(own_revision_ = known + 1);
  return status;
}

absl::Status PostgresStore::Erase(Table table, std::string_view prefix) {
  if (table != Table::kSnapshotEntries) return Store::Erase(table, prefix);
  for (std::string from(prefix);;) {
    const auto last =
        pool_.Run(R"(
      WITH gone AS (DELETE FROM mhics.records WHERE kind = $1 AND key = ANY (ARRAY (
        SELECT key FROM mhics.records WHERE kind = $1 AND key >= $2 AND ($3 IS NULL OR key < $3)
        ORDER BY key LIMIT $4)) RETURNING key)
      SELECT key FROM gone ORDER BY key DESC LIMIT 1)",
                  {Kind(table), sql::Blob(from), sql::Blob(internal::PrefixSuccessor(prefix)),
                   sql::Int(kStatementRows)});
    if (!last.ok() || last->size() == 0) return last.status();
    from = last->String(0, 0);
  }
}

absl::StatusOr<PostgresStore::Identity> PostgresStore::Identify() {
  ASSIGN_OR_RETURN(const auto rows, pool_.Run("SELECT id::text, revision FROM mhics.cluster"));
  if (rows.size() != 1) return absl::DataLossError("the table mhics.cluster must have one row");
  return Identity{rows.String(0, 0), rows.Int(0, 1)};
}

void PostgresStore::AdvanceRevision(uint64_t revision) {
  uint64_t known = revision_;
  while (known < revision && !revision_.compare_exchange_weak(known, revision)) {
  }
}

}  // namespace mhics
