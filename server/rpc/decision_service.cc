#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/server/host/frames/frame_runner.h"
#include "mhics/server/host/session.h"
#include "mhics/server/host/unary_call.h"
#include "mhics/server/rpc/grpc_access.h"
#include "mhics/server/rpc/play_request.h"
#include "mhics/server/rpc/services.h"
#include "mhics/server/rpc/stream_limiter.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics {
namespace {

using Clock = std::chrono::steady_clock;

FrameRunner& ThisThreadsRunner() {
  thread_local FrameRunner runner;
  return runner;
}

void Serialize(const google::protobuf::MessageLite& message, grpc::ByteBuffer& bytes) {
  grpc::Slice slice(message.ByteSizeLong());
  std::ignore = message.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
  grpc::ByteBuffer(&slice, 1).Swap(&bytes);
}

absl::Status CheckNpcCount(size_t npcs, const Limits& limits) {
  if (npcs <= limits.max_request_npcs) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("the request has ", npcs, " NPCs, and the limit is ", limits.max_request_npcs,
                   " (--max-request-npcs); split it into several"));
}

absl::Status TooMany(size_t limit, const char* what) {
  return absl::ResourceExhaustedError(absl::StrCat("the server has its limit of ", limit, what));
}

// One Play stream. It reads a request, answers it, and only then reads the next, so a game that
// stops reading costs one reply. Exactly one of a read, a wait for the host and a write is under
// way until End, which finishes the call once its brains are saved. It deletes itself in OnDone.
//
// It takes raw bytes, because gRPC reports a message that it cannot parse as a clean end.
class PlayReactor final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  PlayReactor(Host& host, Metrics& metrics, std::string peer, std::unique_ptr<Gate::OpenCall> call,
              std::unique_ptr<StreamLimiter::Slot> slot)
      : host_(host),
        metrics_(metrics),
        call_(std::move(call)),
        slot_(std::move(slot)),
        session_(host, std::move(peer)) {
    metrics_.RecordStreamOpened();
    StartRead(&in_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return End(absl::OkStatus());
    const Clock::time_point arrived = Clock::now();
    if (const absl::Status status = Parse(); !status.ok()) return Refuse(status);
    switch (request_.request_case()) {
      case v1::PlayRequest::kAttach:
        return Attach();
      case v1::PlayRequest::kFrame:
        return Decide(arrived);
      case v1::PlayRequest::kDetach:
        return Detach();
      case v1::PlayRequest::kFlush:
        return Flush();
      case v1::PlayRequest::kRules:
        return CopyRules();
      case v1::PlayRequest::REQUEST_NOT_SET:
        return Refuse(absl::InvalidArgumentError(
            "the request is empty: set one of attach, frame, detach, flush and rules"));
    }
  }

  void OnWriteDone(bool ok) override {
    slot_->EndWrite();
    if (!ok) return End(absl::CancelledError("the reply could not be sent"));
    StartRead(&in_);
  }

  // The stream may be waiting for a slow disk, and its NPCs' next owner should not have to.
  void OnCancel() override {
    MutexLock lock(mutex_);
    cancelled_ = true;
    Residents freed = session_.DetachAll();
    lock.Unlock();
    host_.saver().SaveNow(std::move(freed), nullptr);
  }

  void OnDone() override {
    metrics_.RecordStreamClosed();
    host_.load_watch().Forget(meter_);
    delete this;
  }

 private:
  absl::Status Parse() {
    RETURN_IF_ERROR(host_.CheckAvailable());
    RETURN_IF_ERROR(CheckNpcCount(CountAttachments(in_), host_.limits()));
    if (!ParsePlayRequest(in_, request_)) {
      return absl::InvalidArgumentError("the request is not a mhics.v1.PlayRequest");
    }
    in_.Clear();
    return CheckNpcCount(request_.frame().handles_size(), host_.limits());
  }

  void Attach() {
    MutexLock lock(mutex_);
    pins_ = session_.Reserve(request_.attach());
    lock.Unlock();
    if (!request_.attach().wait()) return CompleteAttach();
    WhenLoaded(pins_, [this] { CompleteAttach(); });
  }

  void CompleteAttach() {
    v1::AttachResponse& response = *response_.mutable_attach();
    {
      const MutexLock lock(mutex_);
      std::vector<Pin> pins = std::move(pins_);
      // A stream that is gone must not take a brain over.
      if (!cancelled_) session_.Attach(request_.attach(), std::move(pins), response);
    }
    for (const v1::Attached& npc : response.npcs()) {
      if (npc.has_error()) metrics_.RecordError(ErrorFromProto(npc.error()).code());
    }
    Reply();
  }

  void Decide(Clock::time_point arrived) {
    FrameRunner& runner = ThisThreadsRunner();
    MutexLock lock(mutex_);
    const v1::PackedFrame& frame = request_.frame();
    LoadWatch& load = host_.load_watch();
    session_.frames().Decide(frame, runner, *response_.mutable_frame(),
                             !frame.lockstep() && load.shedding());
    lock.Unlock();
    const Clock::time_point done = Clock::now();
    metrics_.RecordFrame(runner.tally(), done - arrived);
    if (!frame.lockstep()) load.Record(meter_, frame.time(), arrived, done);
    Reply();
  }

  void Detach() {
    MutexLock lock(mutex_);
    for (const auto& [handle, time] : request_.detach().still_until()) {
      session_.handles().KeepStill(handle, time);
    }
    Residents freed = session_.handles().Detach(request_.detach().handles());
    lock.Unlock();
    if (!request_.detach().in_background()) {
      return SaveAndReply(std::move(freed), *response_.mutable_detach());
    }
    host_.saver().SaveNow(std::move(freed), nullptr);
    response_.mutable_detach()->Clear();
    Reply();
  }

  void Flush() {
    MutexLock lock(mutex_);
    Residents brains = session_.handles().ToFlush();
    lock.Unlock();
    SaveAndReply(std::move(brains), *response_.mutable_flush());
  }

  void CopyRules() {
    MutexLock lock(mutex_);
    const absl::Status status = session_.CopyRules(request_.rules(), *response_.mutable_rules());
    lock.Unlock();
    status.ok() ? Reply() : Refuse(status);
  }

  template <typename Response>
  void SaveAndReply(Residents&& brains, Response& response) {
    response.Clear();
    host_.saver().SaveNow(std::move(brains), [this, &response](const absl::Status& status) {
      if (!status.ok()) {
        metrics_.RecordError(status.code());
        *response.mutable_error() = ErrorToProto(status);
      }
      Reply();
    });
  }

  void Reply() {
    Serialize(response_, out_);
    slot_->BeginWrite();
    StartWrite(&out_);
  }

  void Refuse(const absl::Status& why) {
    metrics_.RecordError(why.code());
    End(why);
  }

  void End(const absl::Status& status) {
    MutexLock lock(mutex_);
    Residents freed = session_.DetachAll();
    lock.Unlock();
    host_.saver().SaveNow(std::move(freed), [this, status](const absl::Status& saved) {
      Finish(ToGrpc(status.ok() ? saved : status));
    });
  }

  Host& host_;
  Metrics& metrics_;
  const std::unique_ptr<Gate::OpenCall> call_;
  const std::unique_ptr<StreamLimiter::Slot> slot_;
  Mutex mutex_;  // Only OnCancel ever competes for it.
  Session session_ ABSL_GUARDED_BY(mutex_);
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  grpc::ByteBuffer in_;
  grpc::ByteBuffer out_;
  v1::PlayRequest request_;
  v1::PlayResponse response_;
  std::vector<Pin> pins_;
  LoadWatch::Meter meter_;
};

class RefusedPlay final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  explicit RefusedPlay(const absl::Status& why) { Finish(ToGrpc(why)); }

  void OnDone() override { delete this; }
};

class DecisionService final
    : public v1::DecisionService::WithRawCallbackMethod_Decide<
          v1::DecisionService::WithRawCallbackMethod_Play<v1::DecisionService::Service>> {
 public:
  DecisionService(Gate& gate, Host& host, Metrics& metrics,
                  std::chrono::duration<double> client_timeout)
      : gate_(gate),
        host_(host),
        metrics_(metrics),
        streams_(host.limits().max_streams, client_timeout) {}

  grpc::ServerUnaryReactor* Decide(grpc::CallbackServerContext* context, const grpc::ByteBuffer* in,
                                   grpc::ByteBuffer* out) override {
    const Clock::time_point arrived = Clock::now();
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    if (const absl::Status admitted = gate_.Admit(AttemptOf(*context, __func__)); !admitted.ok()) {
      reactor->Finish(ToGrpc(admitted));
      return reactor;
    }
    const auto request = std::make_shared<v1::DecideRequest>();
    const size_t most = host_.limits().max_decide_calls;
    const absl::Status status =
        ++calls_ > most ? TooMany(most, " Decide calls under way (--max-decide-calls); try again")
                        : ParseCall(*in, *request);
    if (!status.ok()) {
      --calls_;
      metrics_.RecordError(status.code());
      reactor->Finish(ToGrpc(status));
      return reactor;
    }
    const auto call = std::make_shared<UnaryCall>(host_, *request);
    WhenLoaded(call->pins(), [this, request, call, out, reactor, arrived] {
      FrameRunner& runner = ThisThreadsRunner();
      v1::DecideResponse response;
      call->Decide(runner, response);
      metrics_.RecordFrame(runner.tally(), Clock::now() - arrived);
      Serialize(response, *out);
      --calls_;
      reactor->Finish(grpc::Status::OK);
    });
    return reactor;
  }

  grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* Play(
      grpc::CallbackServerContext* context) override {
    auto call = gate_.AdmitStream(AttemptOf(*context, __func__));
    if (!call.ok()) return new RefusedPlay(call.status());
    if (const absl::Status available = host_.CheckAvailable(); !available.ok())
      return new RefusedPlay(available);
    auto slot = streams_.Admit([context] { context->TryCancel(); });
    if (slot != nullptr) {
      return new PlayReactor(host_, metrics_, context->peer(), *std::move(call), std::move(slot));
    }
    metrics_.RecordError(absl::StatusCode::kResourceExhausted);
    return new RefusedPlay(TooMany(host_.limits().max_streams, " streams (--max-streams)"));
  }

 private:
  absl::Status ParseCall(const grpc::ByteBuffer& in, v1::DecideRequest& request) const {
    grpc::ByteBuffer bytes = in;  // Shares the memory.
    RETURN_IF_ERROR(host_.CheckAvailable());
    RETURN_IF_ERROR(CheckNpcCount(CountNpcFrames(bytes), host_.limits()));
    if (ParseDecideRequest(bytes, request)) return absl::OkStatus();
    return absl::InvalidArgumentError("the request is not a mhics.v1.DecideRequest");
  }

  Gate& gate_;
  Host& host_;
  Metrics& metrics_;
  StreamLimiter streams_;
  std::atomic<size_t> calls_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDecisionService(Gate& gate, Host& host, Metrics& metrics,
                                                   std::chrono::duration<double> client_timeout) {
  return std::make_unique<DecisionService>(gate, host, metrics, client_timeout);
}

}  // namespace mhics
