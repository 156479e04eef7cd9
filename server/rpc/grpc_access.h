// Joins the Gate to gRPC. Any thread may call these.

#ifndef MHICS_SERVER_RPC_GRPC_ACCESS_H_
#define MHICS_SERVER_RPC_GRPC_ACCESS_H_

#include <google/protobuf/message.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_context.h>

#include <memory>
#include <string_view>

#include "mhics/server/access/gate.h"

namespace mhics {

// It refers to the arguments. `request` is for the audit log, and may be null.
Attempt AttemptOf(const grpc::ServerContextBase& context, std::string_view call,
                  const google::protobuf::Message* request = nullptr);

// Each new connection gets the gate's latest certificates. The gate must outlive the result, and
// the result the server.
std::shared_ptr<grpc::ServerCredentials> MakeServerCredentials(const Gate& gate);

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_GRPC_ACCESS_H_
