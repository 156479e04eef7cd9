#include "mhics/bench/load_generator.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "mhics/codec/packed_frame.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::bench {

using Clock = std::chrono::steady_clock;

struct LoadGenerator::State {
  absl::Status Exchange() {
    if (stream->Write(request) && stream->Read(&response)) return absl::OkStatus();
    return absl::UnavailableError("the server ended the stream");
  }

  LoadOptions options;
  std::shared_ptr<const Archetype> archetype;
  std::vector<Skirmish> games;
  std::vector<uint64_t> handles;
  int64_t frames = 0;
  Clock::time_point due;

  std::unique_ptr<v1::DecisionService::Stub> stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>> stream;
  v1::PlayRequest request;
  v1::PlayResponse response;
  ObservationBuilder seen;
  PackedReplyReader reader;
  Decision decision;
};

absl::StatusOr<std::unique_ptr<LoadGenerator>> LoadGenerator::Attach(
    const std::string& address, std::span<const Veteran> veterans, const LoadOptions& options) {
  std::unique_ptr<LoadGenerator> load(new LoadGenerator(std::make_unique<State>()));
  State& state = *load->state_;
  state.options = options;
  state.archetype = veterans.front().brain.archetype();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  state.stub = v1::DecisionService::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  state.stream = state.stub->Play(&state.context);

  for (int first = 0; first < options.npcs; first += options.npcs_per_frame) {
    v1::AttachRequest& attach = *state.request.mutable_attach();
    attach.Clear();
    attach.set_wait(true);
    for (int npc = first; npc < std::min(first + options.npcs_per_frame, options.npcs); ++npc) {
      attach.add_npcs()->set_id(NpcId(npc));
      state.games.emplace_back(veterans[npc % veterans.size()].game).Reseed(npc);
    }
    if (absl::Status status = state.Exchange(); !status.ok()) return status;
    for (const v1::Attached& npc : state.response.attach().npcs()) {
      if (npc.has_error()) return ErrorFromProto(npc.error());
      state.handles.push_back(npc.handle());
    }
  }
  return load;
}

LoadGenerator::LoadGenerator(std::unique_ptr<State> state) : state_(std::move(state)) {}

LoadGenerator::~LoadGenerator() {
  state_->context.TryCancel();
  state_->stream->Finish();
}

absl::StatusOr<Milliseconds> LoadGenerator::PlayFrame() {
  State& state = *state_;
  const LoadOptions& options = state.options;
  const int size = std::min(options.npcs_per_frame, options.npcs);
  const int64_t first = state.frames++ * size;
  const auto npc_at = [&](int position) { return (first + position) % options.npcs; };
  v1::PackedFrame& frame = *state.request.mutable_frame();
  frame.Clear();
  frame.set_time(static_cast<double>(state.frames) / options.frames_per_second);
  for (int i = 0; i < size; ++i) {
    state.games[npc_at(i)].Observe(frame.time(), state.seen);
    AppendObservation(state.handles[npc_at(i)], state.seen.View(), frame);
  }

  std::this_thread::sleep_until(state.due);
  const Clock::time_point sent = Clock::now();
  state.due = sent + std::chrono::duration_cast<Clock::duration>(
                         std::chrono::duration<double>(1 / options.frames_per_second));
  absl::Status status = state.Exchange();
  const Milliseconds taken = Clock::now() - sent;

  if (status.ok()) status = state.reader.Open(state.response.frame(), size);
  for (int i = 0; i < size && status.ok(); ++i) {
    status = state.reader.loading(i) ? absl::InternalError("an attached brain is still loading")
                                     : state.reader.status(i);
    if (status.ok()) status = state.reader.Read(i, *state.archetype, state.decision);
    if (status.ok()) state.games[npc_at(i)].Act(state.decision);
  }
  if (!status.ok()) return status;
  return taken;
}

Milliseconds Percentile(std::vector<Milliseconds> times, double share) {
  std::sort(times.begin(), times.end());
  const auto rank = static_cast<size_t>(std::ceil(share * static_cast<double>(times.size())));
  return times[std::clamp<size_t>(rank, 1, times.size()) - 1];
}

}  // namespace mhics::bench
