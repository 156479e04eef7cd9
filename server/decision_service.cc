#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "mhics/codec/packed_frame.h"
#include "mhics/server/access/grpc_access.h"
#include "mhics/server/host/driver.h"
#include "mhics/server/host/frame_work.h"
#include "mhics/server/host/named_call.h"
#include "mhics/server/play_request.h"
#include "mhics/server/services.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics {
namespace {

using Clock = std::chrono::steady_clock;

FrameWork& ThisThreadsWork() {
  thread_local FrameWork work;
  return work;
}

// One Play stream. It reads a request, answers it, and only then reads the next, so a game that
// stops reading costs one reply. Exactly one of a read, a wait for the host and a write is under
// way until End, which finishes the call once its brains are saved. It deletes itself in OnDone.
//
// It takes raw bytes, because gRPC reports a message that it cannot parse as a clean end.
class PlayReactor final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  PlayReactor(Host& host, Metrics& metrics, std::string peer)
      : host_(host), metrics_(metrics), driver_(host, std::move(peer)) {
    metrics_.RecordStreamOpened();
    StartRead(&in_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return End(absl::OkStatus());
    const Clock::time_point arrived = Clock::now();
    if (!ParsePlayRequest(in_, request_))
      return Refuse("the request is not a mhics.v1.PlayRequest");
    in_.Clear();
    switch (request_.request_case()) {
      case v1::PlayRequest::kAttach:
        return Attach();
      case v1::PlayRequest::kFrame:
        return Decide(arrived);
      case v1::PlayRequest::kDetach:
        return SaveAndReply(Locked([this] { return driver_.Detach(request_.detach()); }),
                            *response_.mutable_detach());
      case v1::PlayRequest::kFlush:
        return SaveAndReply(Locked([this] { return driver_.Attached(); }),
                            *response_.mutable_flush());
      case v1::PlayRequest::REQUEST_NOT_SET:
        return Refuse("the request is empty: set one of attach, frame, detach and flush");
    }
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return End(absl::CancelledError("the reply could not be sent"));
    StartRead(&in_);
  }

  // The stream may be waiting for a slow disk, and its NPCs' next owner should not have to.
  void OnCancel() override {
    Residents freed = Locked([this] {
      cancelled_ = true;
      return driver_.DetachAll();
    });
    host_.Save(std::move(freed), nullptr);
  }

  void OnDone() override {
    metrics_.RecordStreamClosed();
    delete this;
  }

 private:
  // Only OnCancel ever competes for the lock.
  template <typename Step>
  std::invoke_result_t<Step> Locked(Step step) {
    const std::lock_guard lock(mutex_);
    return step();
  }

  void Attach() {
    pins_ = Locked([this] { return driver_.Reserve(request_.attach()); });
    if (!request_.attach().wait()) return CompleteAttach();
    WhenLoaded(pins_, [this] { CompleteAttach(); });
  }

  void CompleteAttach() {
    v1::AttachResponse& response = *response_.mutable_attach();
    Locked([&] {
      std::vector<Pin> pins = std::move(pins_);
      // A stream that is gone must not take a brain over.
      if (!cancelled_) driver_.Attach(request_.attach(), std::move(pins), response);
    });
    for (const v1::Attached& npc : response.npcs()) {
      if (npc.has_error()) metrics_.RecordError(ErrorFromProto(npc.error()).code());
    }
    Reply();
  }

  void Decide(Clock::time_point arrived) {
    FrameWork& work = ThisThreadsWork();
    Locked([&] { driver_.Decide(request_.frame(), work, *response_.mutable_frame()); });
    metrics_.RecordFrame(work.tally(), Clock::now() - arrived);
    Reply();
  }

  template <typename Response>
  void SaveAndReply(Residents brains, Response& response) {
    response.Clear();
    host_.Save(std::move(brains), [this, &response](const absl::Status& status) {
      if (!status.ok()) {
        metrics_.RecordError(status.code());
        *response.mutable_error() = ErrorToProto(status);
      }
      Reply();
    });
  }

  void Reply() {
    grpc::Slice slice(response_.ByteSizeLong());
    response_.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
    grpc::ByteBuffer(&slice, 1).Swap(&out_);
    StartWrite(&out_);
  }

  void Refuse(const char* why) {
    metrics_.RecordError(absl::StatusCode::kInvalidArgument);
    End(absl::InvalidArgumentError(why));
  }

  void End(const absl::Status& status) {
    host_.Save(Locked([this] { return driver_.DetachAll(); }),
               [this, status](const absl::Status& saved) {
                 Finish(ToGrpc(status.ok() ? saved : status));
               });
  }

  Host& host_;
  Metrics& metrics_;
  std::mutex mutex_;
  Driver driver_;
  bool cancelled_ = false;
  grpc::ByteBuffer in_;
  grpc::ByteBuffer out_;
  v1::PlayRequest request_;
  v1::PlayResponse response_;
  std::vector<Pin> pins_;
};

class RefusedPlay final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  explicit RefusedPlay(const absl::Status& why) { Finish(ToGrpc(why)); }

  void OnDone() override { delete this; }
};

class DecisionService final
    : public v1::DecisionService::WithCallbackMethod_Decide<
          v1::DecisionService::WithRawCallbackMethod_Play<v1::DecisionService::Service>> {
 public:
  DecisionService(Gate& gate, Host& host, Metrics& metrics)
      : gate_(gate), host_(host), metrics_(metrics) {}

  grpc::ServerUnaryReactor* Decide(grpc::CallbackServerContext* context,
                                   const v1::DecideRequest* request,
                                   v1::DecideResponse* response) override {
    const Clock::time_point arrived = Clock::now();
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    if (const absl::Status admitted = gate_.Admit(AttemptOf(*context, __func__)); !admitted.ok()) {
      reactor->Finish(ToGrpc(admitted));
      return reactor;
    }
    const auto call = std::make_shared<NamedCall>(host_, *request);
    WhenLoaded(call->pins(), [this, call, response, reactor, arrived] {
      FrameWork& work = ThisThreadsWork();
      call->Decide(work, *response);
      metrics_.RecordFrame(work.tally(), Clock::now() - arrived);
      reactor->Finish(grpc::Status::OK);
    });
    return reactor;
  }

  grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* Play(
      grpc::CallbackServerContext* context) override {
    if (const absl::Status admitted = gate_.Admit(AttemptOf(*context, __func__)); !admitted.ok()) {
      return new RefusedPlay(admitted);
    }
    return new PlayReactor(host_, metrics_, context->peer());
  }

 private:
  Gate& gate_;
  Host& host_;
  Metrics& metrics_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDecisionService(Gate& gate, Host& host, Metrics& metrics) {
  return std::make_unique<DecisionService>(gate, host, metrics);
}

}  // namespace mhics
