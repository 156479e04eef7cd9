#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/client/link.h"
#include "mhics/codec/text.h"
#include "mhics/v1/admin.grpc.pb.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::internal {
namespace {

using Deadline = std::chrono::system_clock::time_point;

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Frames are split to fit the default, but an archetype version cannot be.
  arguments.SetMaxReceiveMessageSize(-1);
  // A web proxy in the environment is not meant for a game's frames.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Otherwise a new client inherits the backoff of one that lost the same server.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

// The asynchronous API, driven by the calling thread: unlike the blocking one it can put a deadline
// on a single response, and unlike the callback one it needs no hop between threads.
class StreamLink final : public Link {
 public:
  StreamLink(std::string address, std::chrono::milliseconds timeout)
      : address_(std::move(address)),
        // A time point overflows past a few centuries.
        timeout_(std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1))),
        channel_(MakeChannel(address_)),
        stub_(v1::DecisionService::NewStub(channel_)),
        stream_(stub_->PrepareAsyncPlay(&context_, &queue_)) {}

  ~StreamLink() override {
    if (!finished_) {
      context_.TryCancel();
      Finish();
    }
    queue_.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
    }
  }

  absl::Status Start() {
    stream_->StartCall(this);
    if (!Await(1)) return Failure();
    // An empty request shows that whatever listens there speaks this protocol.
    v1::PlayRequest request;
    request.mutable_attach();
    v1::PlayResponse response;
    absl::Status status = Exchange(request, response);
    connected_ = status.ok();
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

  void Cancel() override { context_.TryCancel(); }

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
                     "the mhics server at ", Printable(address_), ": ");
    if (timed_out_) {
      return absl::DeadlineExceededError(
          absl::StrCat(what, "no answer within ", timeout_.count(), " ms"));
    }
    // gRPC's own code is left out, since kInvalidArgument would read as a refused frame.
    return absl::UnavailableError(absl::StrCat(what, status.error_message().empty()
                                                         ? "it ended the stream"
                                                         : Printable(status.error_message())));
  }

  const std::string address_;
  const std::chrono::milliseconds timeout_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<v1::DecisionService::Stub> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  const std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlayRequest, v1::PlayResponse>> stream_;
  bool connected_ = false;
  bool timed_out_ = false;
  bool finished_ = false;
};

// Left to itself, gRPC would try port 443 of an address that has none.
bool IsHostAndPort(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = 0;
  return colon != std::string::npos && colon > 0 && !address.starts_with("http://") &&
         !address.starts_with("https://") && absl::SimpleAtoi(address.substr(colon + 1), &port) &&
         port > 0 && port <= 65535;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Link>> OpenStreamLink(std::string_view address,
                                                     std::chrono::milliseconds timeout) {
  if (!IsHostAndPort(std::string(address))) {
    return absl::InvalidArgumentError(
        absl::StrCat("a server's address is HOST:PORT, not ", Quoted(address)));
  }
  auto link = std::make_unique<StreamLink>(std::string(address), timeout);
  if (absl::Status status = link->Start(); !status.ok()) return status;
  return link;
}

}  // namespace mhics::internal
