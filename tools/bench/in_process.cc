#include "mhics/tools/bench/in_process.h"

#include <array>
#include <chrono>
#include <ctime>
#include <memory>
#include <utility>
#include <vector>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/editor.h"
#include "mhics/server/host/session.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tools/bench/year.h"

namespace mhics::bench {
namespace {

using Seconds = std::chrono::duration<double>;

// A host that saves only at the end, and one stream on it.
struct BenchHost {
  void Attach(const v1::AttachRequest& request, v1::AttachResponse& response) const {
    std::vector<Pin> pins = session->Reserve(request);
    AwaitLoads(pins);
    session->Attach(request, std::move(pins), response);
  }

  std::unique_ptr<Host> host;
  std::unique_ptr<Session> session;
  v1::PackedReply reply;
  Seconds taken{};
};

}  // namespace

absl::StatusOr<Throughputs> CompareThreads(std::span<const MatureBrain> mature_brains,
                                           const LoadOptions& load, const std::string& data_folder,
                                           double seconds,
                                           const std::function<bool(double share_done)>& proceed) {
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStore(data_folder));
  std::array<BenchHost, 2> sides;
  for (int i = 0; i < 2; ++i) {
    ASSIGN_OR_RETURN(sides[i].host,
                     Host::Open(*store, std::array{mature_brains.front().brain.archetype()},
                                {.save_interval = std::chrono::hours(24), .frame_threads = i + 1}));

    sides[i].session = std::make_unique<Session>(*sides[i].host);
  }
  Zone zone(mature_brains, load);
  v1::AttachResponse attached;
  for (v1::AttachRequest request; zone.NextAttach(request);) {
    if (!proceed(0)) return absl::CancelledError("stopped");
    for (const BenchHost& side : sides) side.Attach(request, attached);
    RETURN_IF_ERROR(zone.Attached(attached));
  }

  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  FrameRunner runner;
  v1::PackedFrame frame;
  double npc_frames = 0;
  for (int first = 0; npc_frames == 0 || now() - start < Seconds(seconds); first ^= 1) {
    const double share_done = (now() - start) / Seconds(seconds);
    if (!proceed(share_done)) return absl::CancelledError("stopped");
    const bool counts = share_done > 0.2;
    zone.NextFrame(load.npcs_per_frame, frame);
    for (const int turn : {first, first ^ 1}) {
      BenchHost& side = sides[turn];
      const auto began = now();
      side.session->frames().Decide(frame, runner, side.reply);
      if (counts) side.taken += now() - began;
    }
    if (counts) npc_frames += frame.handles_size();
    if (sides[0].reply.SerializeAsString() != sides[1].reply.SerializeAsString()) {
      return absl::InternalError("two threads gave another reply than one");
    }
    RETURN_IF_ERROR(zone.Act(sides[0].reply));
  }
  return Throughputs{npc_frames / sides[0].taken.count(), npc_frames / sides[1].taken.count()};
}

absl::StatusOr<double> CompareAttaches(const std::shared_ptr<const Archetype>& archetype, int npcs,
                                       const std::string& data_folder) {
  constexpr int kPatches = 300;
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStore(data_folder));
  v1::AttachRequest request;
  for (int npc = 0; npc < npcs; ++npc) request.add_npcs()->set_id(NpcId(npc));
  std::array<double, 3> taken = {};  // The first only warms the caches and the allocator.
  for (size_t round = 0; round < taken.size(); ++round) {
    BenchHost side;
    ASSIGN_OR_RETURN(
        side.host, Host::Open(*store, {&archetype, 1}, {.save_interval = std::chrono::hours(24)}));
    for (int patches = 1; round == 2 && patches <= kPatches; ++patches) {
      ASSIGN_OR_RETURN(auto patched, Archetype::Create(Patched(archetype->spec(), patches)));
      const Patch patch = side.host->catalog().Plan(std::move(patched));
      RETURN_IF_ERROR(Editor(*side.host).Apply({&patch, 1}).status());
    }
    side.session = std::make_unique<Session>(*side.host);
    v1::AttachResponse response;
    const std::clock_t began = std::clock();
    side.Attach(request, response);
    taken[round] = static_cast<double>(std::clock() - began);
    for (const v1::Attached& npc : response.npcs()) {
      if (npc.has_error()) return ErrorFromProto(npc.error());
    }
  }
  return taken[2] / taken[1];
}

absl::Status StoreFrozenSpawns(const MatureBrain& mature_brain, bool promoted,
                               const std::string& data_folder) {
  RETURN_IF_ERROR(StoreMatureBrains({&mature_brain, 1}, 1, data_folder));
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStore(data_folder));
  ASSIGN_OR_RETURN(const auto host,
                   Host::Open(*store, std::array{mature_brain.brain.archetype()}, {}));
  Editor editor(*host);
  ASSIGN_OR_RETURN(const InspectedBrain stored, BrainReader(*host).Inspect(NpcId(0)));
  if (promoted) RETURN_IF_ERROR(editor.Promote({host->catalog().Find(1), stored.brain}, NpcId(0)));
  RETURN_IF_ERROR(editor.Delete({}).status());
  return editor.Steer({}, {.mode = Mode::kFrozen}).status();
}

}  // namespace mhics::bench
