#ifndef MHICS_SERVER_SERVER_H_
#define MHICS_SERVER_SERVER_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/server/access/options.h"
#include "mhics/server/cluster/options.h"
#include "mhics/server/host/host.h"
#include "mhics/storage/store.h"

namespace mhics {

// Addresses are HOST:PORT, with an IPv6 host in brackets. Port 0 picks a free port.
struct ServerOptions {
  std::string listen_address = "127.0.0.1:0";
  std::string metrics_address = "127.0.0.1:0";
  std::optional<bool> inspector;  // Unset: served if `metrics_address` is on loopback.
  AccessOptions access;
  ClusterOptions cluster;
  HostOptions host;
  // A game that vanishes, or takes no reply, loses its stream after this long.
  std::chrono::duration<double> client_timeout{30};
  std::chrono::duration<double> snapshot_interval{0};  // Of scheduled snapshots; 0 for none.
  size_t snapshot_keep = 24;                           // Of scheduled snapshots.
  std::string backup_folder;                           // Empty: backups are refused.
  uint32_t backup_keep = 0;                            // 0 keeps all.
};

// The whole service: decisions, administration, health and reflection on one port, and metrics
// and the inspector on another. One thread at a time may call it.
class Server {
 public:
  // Serves from when it returns. `store` must outlive the server; in a cluster it is the node's
  // working store.
  static absl::StatusOr<std::unique_ptr<Server>> Start(
      Store& store, std::span<const std::shared_ptr<const Archetype>> archetypes,
      ServerOptions options);

  // Shuts down, if that has not been done.
  ~Server();

  // With the ports that were really opened.
  const std::string& listen_address() const;
  const std::string& metrics_address() const;
  // At the root of metrics_address().
  bool serves_inspector() const;

  // Reports NOT_SERVING, ends open streams, and saves every brain. A node then leaves its cluster.
  // After a failure to save it may be called again.
  absl::Status Shutdown();

 private:
  struct Parts;

  explicit Server(std::unique_ptr<Parts> parts);

  const std::unique_ptr<Parts> parts_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_SERVER_H_
