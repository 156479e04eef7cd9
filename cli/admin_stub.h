// Calls on an AdminChannel, for the few files that include gRPC. Any thread may call these.

#ifndef MHICS_CLI_ADMIN_STUB_H_
#define MHICS_CLI_ADMIN_STUB_H_

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::cli {

using Stub = v1::AdminService::Stub;

inline constexpr std::chrono::seconds kCallTimeout(60);

inline absl::Status FromGrpc(const grpc::Status& status) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string message = status.error_message();
  return {code, message.empty() ? absl::StatusCodeToString(code) : message};
}

// A call with one request and one response.
template <typename Request, typename Response>
absl::StatusOr<Response> Call(const std::shared_ptr<grpc::Channel>& channel,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                           Response*),
                              const Request& request) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kCallTimeout);
  Stub stub(channel);
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (status.ok()) return response;
  return FromGrpc(status);
}

}  // namespace mhics::cli

#endif  // MHICS_CLI_ADMIN_STUB_H_
