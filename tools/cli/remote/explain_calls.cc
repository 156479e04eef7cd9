#include "mhics/tools/cli/remote/explain_calls.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/tools/cli/remote/admin_stub.h"

namespace mhics::cli {
namespace {

// Turns the signals that would end the program into the cancellation of a call. Threads inherit
// the blocking of signals, so it must be made before any other thread.
class Interruption {
 public:
  explicit Interruption(grpc::ClientContext& context) {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    waiter_ = std::thread([this, &context] {
      int signal = 0;
      sigwait(&signals_, &signal);
      happened_ = true;
      context.TryCancel();
    });
  }

  ~Interruption() {
    pthread_kill(waiter_.native_handle(), SIGINT);
    waiter_.join();
  }

  bool happened() const { return happened_; }

 private:
  sigset_t signals_{};
  std::atomic<bool> happened_ = false;
  std::thread waiter_;
};

}  // namespace

absl::StatusOr<v1::ExplainBrainResponse> CallExplainBrain(const Remote& server,
                                                          const std::string& id) {
  v1::ExplainBrainRequest request;
  request.set_id(id);
  return Call(server, &Stub::ExplainBrain, request);
}

absl::Status CallSetBrainHistory(const Remote& server, const std::string& id, uint32_t keep) {
  v1::SetBrainHistoryRequest request;
  request.set_id(id);
  request.set_keep(keep);
  return Call(server, &Stub::SetBrainHistory, request).status();
}

absl::StatusOr<std::vector<v1::GetBrainHistoryResponse>> CallGetBrainHistory(
    const Remote& server, const std::string& id) {
  v1::GetBrainHistoryRequest request;
  request.set_id(id);
  std::vector<v1::GetBrainHistoryResponse> decisions;
  RETURN_IF_ERROR(Follow(server, &Stub::GetBrainHistory, request,
                         [&](const v1::GetBrainHistoryResponse& decision, Progress&) {
                           decisions.push_back(decision);
                           return absl::OkStatus();
                         }));
  return decisions;
}

absl::StatusOr<std::vector<v1::StreamSummary>> CallListStreams(const Remote& server) {
  ASSIGN_OR_RETURN(const auto all, AllPages(server, &Stub::ListStreams));
  return std::vector(all.streams().begin(), all.streams().end());
}

absl::Status CallRecordStream(
    const Remote& server, const v1::RecordStreamRequest& request,
    absl::FunctionRef<absl::Status(const v1::RecordStreamResponse&)> take) {
  grpc::ClientContext context;
  const Interruption interruption(context);
  ASSIGN_OR_RETURN(const auto admin, AdminChannel::Connect(server));
  Stub stub(admin.channel());
  const auto call = stub.RecordStream(&context, request);
  absl::Status status;
  v1::RecordStreamResponse response;
  while (status.ok() && call->Read(&response)) status = take(response);
  if (!status.ok()) context.TryCancel();
  const absl::Status ended = FromGrpc(call->Finish());
  if (!interruption.happened()) status.Update(ended);
  return status;
}

}  // namespace mhics::cli
