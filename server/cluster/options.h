#ifndef MHICS_SERVER_CLUSTER_OPTIONS_H_
#define MHICS_SERVER_CLUSTER_OPTIONS_H_

#include <chrono>
#include <string>

namespace mhics {

// A single server's brains, which the node copies into the cluster before it serves.
struct UploadOptions {
  std::string data_folder;  // Empty if there are none.
  bool requested = false;   // By `store upload`, and not just by starting a node on the folder.
  bool discard_learning = false;
};

// The first five fields are the flags --cluster and --cluster-NAME; see docs/cluster.md.
struct ClusterOptions {
  std::string conninfo;  // Empty for a single node. It may hold a password.
  std::string address;   // Empty: the one that the server listens on.
  std::chrono::duration<double> lease{10};
  std::chrono::duration<double> save_interval{60};
  std::chrono::duration<double> grace{120};
  UploadOptions upload;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_OPTIONS_H_
