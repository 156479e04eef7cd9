#ifndef MHICS_SERVER_CLUSTER_PEERS_H_
#define MHICS_SERVER_CLUSTER_PEERS_H_

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "mhics/storage/postgres/mailbox.h"
#include "mhics/storage/postgres/postgres_store.h"
#include "mhics/v1/cluster.pb.h"

namespace mhics {

v1::NodeError ToNodeError(const absl::Status& status);
absl::Status FromNodeError(const v1::NodeError& error);

// Calls to and from the other nodes. Each side first catches up with the other's revision, so both
// mean the same by an archetype version. Any thread may call it, holding no lock.
class Peers {
 public:
  using Handler = std::function<absl::Status(const v1::NodeCall&, v1::NodeReply&)>;

  // The references must outlive it.
  Peers(sql::Pool& pool, const Lease& lease, const PostgresStore& store,
        std::function<absl::Status()> refresh)
      : pool_(pool),
        lease_(lease),
        store_(store),
        refresh_(std::move(refresh)),
        mailbox_(pool, lease) {}

  // As in Mailbox.
  void Open(Handler handler);
  void HangUp() { mailbox_.HangUp(); }
  void Close() { mailbox_.Close(); }

  // Unset if the node's lease runs out first.
  absl::StatusOr<std::optional<v1::NodeReply>> Call(const LiveNode& node, v1::NodeCall call);
  // All other nodes at once, leaving out those whose leases run out.
  absl::StatusOr<std::vector<std::pair<LiveNode, v1::NodeReply>>> CallAll(const v1::NodeCall& call);

 private:
  absl::Status CatchUp(uint64_t revision) const;

  sql::Pool& pool_;
  const Lease& lease_;
  const PostgresStore& store_;
  const std::function<absl::Status()> refresh_;
  Mailbox mailbox_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_PEERS_H_
