// What a node does when another calls it. Any thread may call these.

#ifndef MHICS_SERVER_CLUSTER_PEER_HANDLERS_H_
#define MHICS_SERVER_CLUSTER_PEER_HANDLERS_H_

#include "mhics/server/cluster/ownership_manager.h"
#include "mhics/server/host/editor.h"

namespace mhics {

absl::Status HandleNodeCall(OwnershipManager& ownership, const v1::NodeCall& call,
                            v1::NodeReply& reply);

// Without ids.
v1::SteerCall ToSteerCall(const Steering& steering);

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_PEER_HANDLERS_H_
