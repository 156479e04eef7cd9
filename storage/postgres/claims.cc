#include "mhics/storage/postgres/claims.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

constexpr size_t kMaxSavesPerStatement = 2048;

sql::Value IdArray(std::span<const std::string_view> ids) {
  return sql::Blobs(std::vector<sql::Bytes>(ids.begin(), ids.end()));
}

// Statements that lock rows in one order cannot deadlock.
template <typename Entry>
std::vector<size_t> OrderById(std::span<const Entry> entries) {
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::string_view(entries[i].id); });
  return order;
}

absl::Status RunOnHoldings(sql::Pool& pool, const char* statement,
                           std::span<const HeldClaim> holdings, uint64_t node) {
  if (holdings.empty()) return absl::OkStatus();
  std::vector<sql::Bytes> ids;
  std::vector<uint64_t> epochs;
  for (const size_t i : OrderById(holdings)) {
    ids.emplace_back(holdings[i].id);
    epochs.push_back(holdings[i].epoch);
  }
  return pool.Run(statement, {sql::Blobs(ids), sql::Ints(epochs), sql::Int(node)}).status();
}

}  // namespace

absl::StatusOr<std::vector<uint64_t>> Claims::Claim(std::span<const std::string_view> ids) {
  std::vector<uint64_t> epochs;
  while (!ids.empty()) {
    const auto some = ids.first(std::min(ids.size(), kMostClaims));
    ids = ids.subspan(some.size());
    ASSIGN_OR_RETURN(const auto won, pool_.Run(
                                         R"(
      INSERT INTO mhics.brains AS b (id, owner, epoch)
      SELECT id, $2, nextval('mhics.serials') FROM unnest($1) AS id ORDER BY id
      ON CONFLICT (id) DO UPDATE
      SET owner = $2, epoch = nextval('mhics.serials'), seq = 0, replaced = false
      WHERE b.owner IS NULL OR b.owner = $2 OR NOT mhics.holds(b.owner, $3)
      RETURNING id, epoch)",
                                         {IdArray(some), sql::Int(lease_.incarnation()),
                                          sql::Bool(lease_.TrustsExpiry())}));
    std::map<sql::Bytes, uint64_t> by_id;
    for (size_t i = 0; i < won.size(); ++i) by_id[won.Blob(i, 0)] = won.Int(i, 1);
    for (const std::string_view id : some) epochs.push_back(by_id[id]);
  }
  return epochs;
}

absl::StatusOr<std::vector<BrainRow>> Claims::Lookup(std::span<const std::string_view> ids,
                                                     States states) {
  std::vector<BrainRow> rows(ids.size());
  if (ids.empty()) return rows;
  ASSIGN_OR_RETURN(
      const auto found,
      pool_.Run(R"(
    SELECT w.n, o.incarnation, o.address, b.epoch, b.replaced,
           CASE WHEN $4 OR ($5 AND b.owner = $2) THEN b.state END
    FROM unnest($1) WITH ORDINALITY AS w (id, n)
    JOIN mhics.brains AS b USING (id)
    LEFT JOIN mhics.nodes AS o
      ON o.incarnation = b.owner AND (o.expires > now() OR NOT $3 OR b.owner = $2))",
                {IdArray(ids), sql::Int(lease_.incarnation()), sql::Bool(lease_.TrustsExpiry()),
                 sql::Bool(states == States::kAll), sql::Bool(states == States::kOwn)}));
  for (size_t i = 0; i < found.size(); ++i) {
    rows[found.Int(i, 0) - 1] = {.owner = {found.Int(i, 1), found.String(i, 2)},
                                 .epoch = found.Int(i, 3),
                                 .replaced = found.Int(i, 4) != 0,
                                 .state = std::optional<std::string>(found.Blob(i, 5))};
  }
  return rows;
}

absl::StatusOr<std::vector<bool>> Claims::Save(std::span<const BrainCopy> copies) {
  std::vector<bool> written(copies.size());
  const std::vector<size_t> order = OrderById(copies);
  for (size_t first = 0; first < order.size(); first += kMaxSavesPerStatement) {
    std::vector<sql::Bytes> ids, states, summaries;
    std::vector<uint64_t> epochs, seqs;
    for (size_t i = first; i < std::min(order.size(), first + kMaxSavesPerStatement); ++i) {
      const BrainCopy& copy = copies[order[i]];
      ids.emplace_back(copy.id);
      epochs.push_back(copy.epoch);
      seqs.push_back(copy.seq);
      states.emplace_back(copy.state);
      summaries.emplace_back(copy.summary);
    }
    ASSIGN_OR_RETURN(const auto saved,
                     pool_.Run(R"(
      UPDATE mhics.brains AS b SET seq = c.seq, state = c.state, summary = c.summary
      FROM unnest($1, $2, $3, $4, $5) WITH ORDINALITY AS c (id, epoch, seq, state, summary, n)
      WHERE b.id = c.id AND b.epoch = c.epoch AND b.seq <= c.seq
      RETURNING c.n)",
                               {sql::Blobs(ids), sql::Ints(epochs), sql::Ints(seqs),
                                sql::Blobs(states), sql::Blobs(summaries)}));
    for (size_t i = 0; i < saved.size(); ++i) written[order[first + saved.Int(i, 0) - 1]] = true;
  }
  return written;
}

absl::Status Claims::Release(std::span<const HeldClaim> holdings) {
  return RunOnHoldings(pool_, R"(
    WITH h AS (SELECT * FROM unnest($1, $2) AS h (id, epoch)),
    brainless AS (DELETE FROM mhics.brains AS b USING h
                  WHERE b.id = h.id AND b.epoch = h.epoch AND num_nonnulls(state, summary) = 0)
    UPDATE mhics.brains AS b SET owner = NULL FROM h
    WHERE b.id = h.id AND b.epoch = h.epoch AND num_nonnulls(state, summary) > 0)",
                       holdings, lease_.incarnation());
}

absl::Status Claims::Transfer(std::span<const HeldClaim> holdings, uint64_t heir) {
  return RunOnHoldings(pool_, R"(
    UPDATE mhics.brains AS b
    SET owner = $3, epoch = nextval('mhics.serials'), seq = 0, replaced = false
    FROM unnest($1, $2) AS h (id, epoch) WHERE b.id = h.id AND b.epoch = h.epoch)",
                       holdings, heir);
}

}  // namespace mhics
