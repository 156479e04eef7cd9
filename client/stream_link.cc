#include <grpcpp/grpcpp.h>

#include <atomic>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/client/channel.h"
#include "mhics/client/failover.h"
#include "mhics/client/link.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/v1/admin.grpc.pb.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::internal {
namespace {

using Deadline = std::chrono::system_clock::time_point;

// The asynchronous API, driven by the calling thread: unlike the blocking one it can put a deadline
// on a single response, and unlike the callback one it needs no hop between threads.
class StreamLink final : public Link {
 public:
  StreamLink(Route route, std::chrono::milliseconds timeout)
      : route_(std::move(route)),
        timeout_(timeout),
        channel_(MakeChannel(route_)),
        stub_(v1::DecisionService::NewStub(channel_)),
        stream_(stub_->PrepareAsyncPlay(&context_, &queue_)) {}

  ~StreamLink() override {
    if (started_ && !finished_) {
      context_.TryCancel();
      Finish();
    }
    queue_.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
    }
  }

  absl::Status Open(std::chrono::milliseconds patience) override {
    const std::chrono::milliseconds usual = std::exchange(timeout_, patience);
    started_ = true;
    stream_->StartCall(this);
    if (!Await(1)) return Failure();
    // An empty request shows that whatever listens there speaks this protocol.
    v1::PlayRequest request;
    request.mutable_attach();
    v1::PlayResponse response;
    absl::Status status = Exchange(request, response);
    connected_ = status.ok();
    timeout_ = usual;
    return status;
  }

  absl::Status Exchange(const v1::PlayRequest& request, v1::PlayResponse& response) override {
    stream_->Write(request, this);
    stream_->Read(&response, this);
    return Await(2) ? absl::OkStatus() : Failure();
  }

  absl::Status Explain(const std::string& id, v1::Explanation& explanation) override {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + timeout_);
    v1::ExplainBrainRequest request;
    request.set_id(id);
    v1::ExplainBrainResponse response;
    const grpc::Status status =
        v1::AdminService::Stub(channel_).ExplainBrain(&context, request, &response);
    if (status.ok()) explanation.Swap(response.mutable_explanation());
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  void Cancel() override {
    cancelled_ = true;
    context_.TryCancel();
  }

 private:
  // Whether all of the pending operations succeeded. Past the timeout they are cancelled.
  bool Await(int operations) {
    Deadline deadline = std::chrono::system_clock::now() + timeout_;
    bool succeeded = true;
    while (operations > 0) {
      void* tag = nullptr;
      bool ok = false;
      if (queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT) {
        --operations;
      } else {
        timed_out_ = true;
        context_.TryCancel();
        deadline = Deadline::max();
      }
      succeeded = succeeded && ok;
    }
    return succeeded;
  }

  grpc::Status Finish() {
    finished_ = true;
    grpc::Status status;
    stream_->Finish(&status, this);
    Await(1);
    return status;
  }

  absl::Status Failure() {
    const grpc::Status status = Finish();
    const std::string what =
        absl::StrCat(connected_ ? "lost the connection to " : "cannot connect to ",
                     "the mhics server at ", Printable(route_.address), ": ");
    if (timed_out_) {
      return absl::DeadlineExceededError(
          absl::StrCat(what, "no answer within ", timeout_.count(), " ms"));
    }
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    if (const std::string advice = TokenAdvice(code); !advice.empty()) {
      return {code, absl::StrCat(what, Printable(status.error_message()), advice)};
    }
    const bool probe = !connected_ && !cancelled_;
    if (const std::string cause = probe ? DiagnoseTls(route_, cancelled_) : ""; !cause.empty()) {
      return absl::UnavailableError(what + cause);
    }
    // gRPC's own code is left out, since kInvalidArgument would read as a refused frame.
    return absl::UnavailableError(absl::StrCat(what, status.error_message().empty()
                                                         ? "it ended the stream"
                                                         : Printable(status.error_message())));
  }

  const Route route_;
  std::chrono::milliseconds timeout_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<v1::DecisionService::Stub> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  const std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlayRequest, v1::PlayResponse>> stream_;
  std::atomic<bool> cancelled_ = false;
  bool started_ = false;
  bool connected_ = false;
  bool timed_out_ = false;
  bool finished_ = false;
};

// The stream to whichever of several servers opens one first.
class FailoverLink final : public Link {
 public:
  FailoverLink(std::vector<Route> routes, std::chrono::milliseconds timeout)
      : routes_(std::move(routes)), timeout_(timeout) {}

  absl::Status Open(std::chrono::milliseconds patience) override {
    const auto attempt = [this](const Route& route, std::chrono::milliseconds wait) {
      auto next = std::make_unique<StreamLink>(route, timeout_);
      {
        const std::lock_guard lock(mutex_);
        link_.swap(next);
        if (cancelled_) link_->Cancel();
      }
      return link_->Open(wait);
    };
    return ConnectToAny(routes_, patience, attempt, cancelled_);
  }

  absl::Status Exchange(const v1::PlayRequest& request, v1::PlayResponse& response) override {
    return link_->Exchange(request, response);
  }

  absl::Status Explain(const std::string& id, v1::Explanation& explanation) override {
    return link_->Explain(id, explanation);
  }

  void Cancel() override {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    if (link_ != nullptr) link_->Cancel();
  }

 private:
  const std::vector<Route> routes_;
  const std::chrono::milliseconds timeout_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;  // Keeps Open from replacing `link_` under Cancel.
  std::unique_ptr<StreamLink> link_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Link>> MakeStreamLink(const std::vector<std::string>& addresses,
                                                     const Credentials& credentials,
                                                     std::chrono::milliseconds timeout) {
  std::vector<Route> routes;
  for (const std::string& address : addresses) {
    ASSIGN_OR_RETURN(Route route, PlanRoute(address, credentials));
    routes.push_back(std::move(route));
  }
  return std::make_unique<FailoverLink>(std::move(routes), timeout);
}

}  // namespace mhics::internal
