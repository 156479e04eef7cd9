#ifndef MHICS_SERVER_CLUSTER_OPTIONS_H_
#define MHICS_SERVER_CLUSTER_OPTIONS_H_

#include <chrono>
#include <string>

namespace mhics {

// Each field is the flag --cluster or --cluster-NAME; see docs/cluster.md.
struct ClusterOptions {
  std::string conninfo;  // Empty for a single node. It may hold a password.
  std::string address;   // Empty: the one that the server listens on.
  std::chrono::duration<double> lease{10};
  std::chrono::duration<double> save_interval{60};
  std::chrono::duration<double> grace{120};
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_OPTIONS_H_
