// The gRPC services. What they are given must outlive them. Each RPC first asks the gate.

#ifndef MHICS_SERVER_RPC_SERVICES_H_
#define MHICS_SERVER_RPC_SERVICES_H_

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/status.h>

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "mhics/server/host/host.h"
#include "mhics/server/metrics/metrics.h"

namespace mhics {

class Backups;
class Gate;
class Node;
class Snapshots;

// Runs on gRPC's callback threads, and never makes them wait.
std::unique_ptr<grpc::Service> MakeDecisionService(Gate& gate, Host& host, Metrics& metrics,
                                                   std::chrono::duration<double> client_timeout);

// Waits for the disk, so it runs on gRPC's synchronous threads, which serve no frames. `node` is
// null outside a cluster.
std::unique_ptr<grpc::Service> MakeAdminService(Gate& gate, Host& host, Snapshots& snapshots,
                                                Backups& backups, Node* node);

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_SERVICES_H_
