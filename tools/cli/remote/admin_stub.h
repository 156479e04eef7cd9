// Any call of the AdminService, by its method of the stub. Any thread may call these.

#ifndef MHICS_TOOLS_CLI_REMOTE_ADMIN_STUB_H_
#define MHICS_TOOLS_CLI_REMOTE_ADMIN_STUB_H_

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/client/transport/route.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/progress.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::cli {

using Stub = v1::AdminService::Stub;

inline constexpr std::chrono::seconds kCallTimeout(60);

inline absl::Status FromGrpc(const grpc::Status& status) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string message = status.error_message();
  return {code,
          message.empty() ? absl::StatusCodeToString(code) : message + internal::TokenAdvice(code)};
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

// The same on a connection of its own.
template <typename Request, typename Response>
absl::StatusOr<Response> Call(const Remote& server,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                           Response*),
                              const Request& request) {
  ASSIGN_OR_RETURN(const AdminChannel admin, AdminChannel::Connect(server));
  return Call(admin.channel(), method, request);
}

// Runs a call whose responses are a stream. `take` gets each, and may end the call with a failure.
template <typename Request, typename Response, typename Take>
absl::Status Follow(const Remote& server,
                    std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                        grpc::ClientContext*, const Request&),
                    const Request& request, Take take, grpc::ClientContext& context) {
  ASSIGN_OR_RETURN(const AdminChannel admin, AdminChannel::Connect(server));
  Stub stub(admin.channel());
  const auto call = (stub.*method)(&context, request);
  Progress progress;
  absl::Status taken;
  for (Response response; taken.ok() && call->Read(&response);) {
    if constexpr (requires { response.progress(); }) {
      if (response.has_progress())
        progress.Show(std::clamp(response.progress().share_done(), 0.0, 1.0));
    }
    taken = take(response, progress);
  }
  if (!taken.ok()) context.TryCancel();
  taken.Update(FromGrpc(call->Finish()));
  return taken;
}

template <typename Method, typename Request, typename Take>
absl::Status Follow(const Remote& server, Method method, const Request& request, Take take) {
  grpc::ClientContext context;
  return Follow(server, method, request, take, context);
}

// For a call whose last response has its outcome.
template <typename Method, typename Request, typename Response, typename Outcome>
absl::StatusOr<Outcome> Await(const Remote& server, Method method, const Request& request,
                              const Outcome& (Response::*field)() const) {
  Outcome outcome;
  RETURN_IF_ERROR(Follow(server, method, request, [&](const Response& response, Progress&) {
    outcome = (response.*field)();
    return absl::OkStatus();
  }));
  return outcome;
}

template <typename Request, typename Response>
absl::StatusOr<Response> AllPages(const Remote& server,
                                  grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                               Response*),
                                  Request request = {}) {
  ASSIGN_OR_RETURN(const AdminChannel admin, AdminChannel::Connect(server));
  Response all;
  do {
    ASSIGN_OR_RETURN(const Response page, Call(admin.channel(), method, request));
    all.MergeFrom(page);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  all.clear_next_page_token();
  return all;
}

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_ADMIN_STUB_H_
