#include "mhics/tools/bench/load_generator.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <thread>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::bench {
namespace {

using Clock = std::chrono::steady_clock;

// After a stall, frames come at once until this much of it is made up.
constexpr std::chrono::milliseconds kMostCatchUp(250);

class PlayStream {
 public:
  explicit PlayStream(const std::string& address) {
    // As in the server. It would add the same to both round trips, and so flatter their ratio.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    stub_ = v1::DecisionService::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
    stream_ = stub_->Play(&context_);
  }
  PlayStream(const PlayStream&) = delete;
  PlayStream& operator=(const PlayStream&) = delete;
  ~PlayStream() {
    context_.TryCancel();
    stream_->Finish();
  }

  absl::Status Exchange(const v1::PlayRequest& request) {
    const Clock::time_point sent = Clock::now();
    if (!stream_->Write(request) || !stream_->Read(&response_)) {
      return absl::UnavailableError("the server ended the stream");
    }
    taken_ = Clock::now() - sent;
    return absl::OkStatus();
  }

  // Of the last exchange.
  const v1::PlayResponse& response() const { return response_; }
  Milliseconds taken() const { return taken_; }

 private:
  std::unique_ptr<v1::DecisionService::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>> stream_;
  v1::PlayResponse response_;
  Milliseconds taken_{};
};

}  // namespace

struct LoadGenerator::State {
  State(const std::string& address, std::span<const MatureBrain> mature_brains,
        const LoadOptions& options)
      : zone(mature_brains, options), npcs_per_frame(options.npcs_per_frame), server(address) {}

  Zone zone;
  int npcs_per_frame;
  double speed = 1;
  double game_time = 0;
  Clock::time_point due;
  PlayStream server;
  std::optional<PlayStream> baseline;
  bool baseline_first = false;
  v1::PlayRequest request;
};

absl::StatusOr<std::unique_ptr<LoadGenerator>> LoadGenerator::Attach(
    const std::string& address, std::span<const MatureBrain> mature_brains,
    const LoadOptions& options, const std::function<bool(double share_done)>& proceed) {
  std::unique_ptr<LoadGenerator> load(
      new LoadGenerator(std::make_unique<State>(address, mature_brains, options)));
  State& state = *load->state_;
  for (double asked = 0; state.zone.NextAttach(*state.request.mutable_attach());) {
    if (proceed && !proceed(asked / options.npcs)) return absl::CancelledError("stopped");
    asked += state.request.attach().npcs_size();
    RETURN_IF_ERROR(state.server.Exchange(state.request));
    RETURN_IF_ERROR(state.zone.Attached(state.server.response().attach()));
  }
  state.due = Clock::now();
  return load;
}

LoadGenerator::LoadGenerator(std::unique_ptr<State> state) : state_(std::move(state)) {}

LoadGenerator::~LoadGenerator() = default;

void LoadGenerator::set_speed(double speed) {
  state_->speed = speed;
  state_->due = Clock::now();
}

void LoadGenerator::set_npcs_per_frame(int npcs) { state_->npcs_per_frame = npcs; }

void LoadGenerator::AddBaseline(const std::string& address) { state_->baseline.emplace(address); }

absl::StatusOr<RoundTrips> LoadGenerator::PlayFrame() {
  State& state = *state_;
  state.zone.NextFrame(state.npcs_per_frame, *state.request.mutable_frame());
  const double time = state.request.frame().time();
  const std::chrono::duration<double> wait((time - std::exchange(state.game_time, time)) /
                                           state.speed);
  state.due = std::max(state.due + std::chrono::duration_cast<Clock::duration>(wait),
                       Clock::now() - kMostCatchUp);
  std::this_thread::sleep_until(state.due);

  PlayStream* const baseline = state.baseline ? &*state.baseline : nullptr;
  state.baseline_first = !state.baseline_first;
  absl::Status status;
  if (baseline != nullptr && state.baseline_first) status = baseline->Exchange(state.request);
  status.Update(state.server.Exchange(state.request));
  if (baseline != nullptr && !state.baseline_first)
    status.Update(baseline->Exchange(state.request));
  if (status.ok()) status = state.zone.Act(state.server.response().frame());
  if (!status.ok()) return status;
  return RoundTrips{state.server.taken(), baseline != nullptr ? baseline->taken() : Milliseconds()};
}

std::string LoadGenerator::LastReply() const {
  return state_->server.response().SerializeAsString();
}

absl::Status LoadGenerator::Flush() {
  v1::PlayRequest request;
  request.mutable_flush();
  RETURN_IF_ERROR(state_->server.Exchange(request));
  const v1::FlushResponse& flushed = state_->server.response().flush();
  return flushed.has_error() ? ErrorFromProto(flushed.error()) : absl::OkStatus();
}

Latency LatencyOf(const std::vector<Milliseconds>& times) {
  return {Percentile(times, 0.5).count(), Percentile(times, 0.9).count(),
          Percentile(times, 0.99).count(), Percentile(times, 1).count()};
}

Milliseconds Percentile(std::vector<Milliseconds> times, double share) {
  std::sort(times.begin(), times.end());
  const auto rank = static_cast<size_t>(std::ceil(share * static_cast<double>(times.size())));
  return times[std::clamp<size_t>(rank, 1, times.size()) - 1];
}

}  // namespace mhics::bench
