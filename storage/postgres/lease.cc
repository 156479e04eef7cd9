#include "mhics/storage/postgres/lease.h"

#include <algorithm>
#include <utility>

#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

// Leaves time for another try within the lease.
sql::Target ForRenewals(sql::Target target, std::chrono::duration<double> length) {
  target.patience = std::max<std::chrono::duration<double>>(length / 2, std::chrono::seconds(2));
  return target;
}

}  // namespace

Lease::Lease(sql::Target target, std::chrono::duration<double> length)
    : length_(std::chrono::duration_cast<Clock::duration>(length)),
      pool_(ForRenewals(std::move(target), length), 1) {}

absl::Status Lease::Begin() {
  ASSIGN_OR_RETURN(const auto rows, pool_.Run("SELECT nextval('mhics.incarnations')"));
  incarnation_ = rows.Int(0, 0);
  return absl::OkStatus();
}

absl::Status Lease::Renew(const std::string& address) {
  const Clock::time_point asked = Clock::now();
  const auto found = pool_.Run(R"(
    WITH live AS (SELECT incarnation FROM mhics.nodes WHERE expires > now())
    INSERT INTO mhics.nodes VALUES ($1, $2, clock_timestamp() + $3 * interval '1 microsecond')
    ON CONFLICT (incarnation) DO UPDATE SET expires = excluded.expires
    RETURNING (SELECT revision FROM mhics.cluster),
              (SELECT count(*) + 1 FROM live WHERE incarnation <> $1),
              (SELECT least(min(incarnation), $1) FROM live),
              current_setting('synchronous_standby_names') <> '')",
                               {sql::Int(incarnation_), sql::Text(address),
                                sql::Int(length_ / std::chrono::microseconds(1))});
  const MutexLock lock(mutex_);
  const bool had_outage = !std::exchange(view_.outage, found.status()).ok();
  if (!found.ok()) return found.status();
  // The old lease began no earlier than it was asked for, and the new one is in place by now.
  const bool lapsed = view_.nodes != 0 && Clock::now() - view_.renewed >= length_;
  if (lapsed || had_outage) trusting_from_ = Clock::now() + length_;
  view_ = {.revision = found->Int(0, 0),
           .nodes = found->Int(0, 1),
           .oldest_node = found->Int(0, 2),
           .lapses = view_.lapses + (lapsed ? 1 : 0),
           .synchronous_standby = found->Int(0, 3) != 0,
           .renewed = asked};
  renewed_ = asked;
  return absl::OkStatus();
}

Lease::View Lease::view() const {
  const MutexLock lock(mutex_);
  return view_;
}

absl::StatusOr<std::vector<LiveNode>> OtherNodes(sql::Pool& pool, const Lease& lease) {
  ASSIGN_OR_RETURN(const auto rows,
                   pool.Run(R"(
    SELECT incarnation, address FROM mhics.nodes
    WHERE incarnation <> $1 AND mhics.holds(incarnation, $2) ORDER BY incarnation)",
                            {sql::Int(lease.incarnation()), sql::Bool(lease.TrustsExpiry())}));
  std::vector<LiveNode> nodes(rows.size());
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = {rows.Int(i, 0), rows.String(i, 1)};
  return nodes;
}

absl::Status RetireNode(sql::Pool& pool, uint64_t incarnation) {
  return pool
      .Run(R"(
    WITH brainless AS (DELETE FROM mhics.brains WHERE owner = $1 AND state IS NULL AND summary IS NULL)
    DELETE FROM mhics.nodes WHERE incarnation = $1)",
           {sql::Int(incarnation)})
      .status();
}

absl::Status SweepNodes(sql::Pool& pool) {
  ASSIGN_OR_RETURN(const auto gone, pool.Run(R"(
    WITH unanswered AS (DELETE FROM mhics.calls WHERE made < now() - interval '1 hour')
    SELECT incarnation FROM mhics.nodes WHERE expires < now() - interval '1 day')"));
  for (size_t i = 0; i < gone.size(); ++i) RETURN_IF_ERROR(RetireNode(pool, gone.Int(i, 0)));
  return absl::OkStatus();
}

}  // namespace mhics
