#include "mhics/tools/bench/baseline.h"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <iostream>
#include <memory>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "mhics/server/rpc/play_request.h"
#include "mhics/tools/bench/machine.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::bench {
namespace {

using RawReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

class FixedReactor final : public RawReactor {
 public:
  explicit FixedReactor(const grpc::Slice& reply) : out_(&reply, 1) { StartRead(&in_); }

  void OnReadDone(bool ok) override {
    if (!ok || !ParsePlayRequest(in_, request_)) return Finish(grpc::Status::CANCELLED);
    in_.Clear();
    StartWrite(&out_);
  }

  void OnWriteDone(bool ok) override { ok ? StartRead(&in_) : Finish(grpc::Status::CANCELLED); }
  void OnDone() override { delete this; }

 private:
  grpc::ByteBuffer in_;
  const grpc::ByteBuffer out_;
  v1::PlayRequest request_;
};

class FixedService final
    : public v1::DecisionService::WithRawCallbackMethod_Play<v1::DecisionService::Service> {
 public:
  explicit FixedService(const std::string& reply) : reply_(reply) {}

  RawReactor* Play(grpc::CallbackServerContext* /*context*/) override {
    return new FixedReactor(reply_);
  }

 private:
  const grpc::Slice reply_;
};

}  // namespace

absl::Status ServeBaseline(const std::string& reply_file) {
  const std::string reply = FileText(reply_file);
  if (reply.empty()) return absl::InvalidArgumentError("there is no reply in " + reply_file);
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As in the server.
  FixedService service(reply);
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return absl::UnavailableError("cannot listen on loopback");
  std::cerr << absl::StrCat("serving on 127.0.0.1:", port, "\n");
  server->Wait();
  return absl::OkStatus();
}

}  // namespace mhics::bench
