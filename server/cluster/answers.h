// What a node does when another calls it. Any thread may call these.

#ifndef MHICS_SERVER_CLUSTER_ANSWERS_H_
#define MHICS_SERVER_CLUSTER_ANSWERS_H_

#include "mhics/server/cluster/custodian.h"
#include "mhics/server/host/editor.h"

namespace mhics {

absl::Status AnswerNode(Custodian& custodian, const v1::NodeCall& call, v1::NodeReply& reply);

// Without ids.
v1::SteerCall ToSteerCall(const Steering& steering);

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_ANSWERS_H_
