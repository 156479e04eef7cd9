#include "mhics/tools/bench/in_process.h"

#include <array>
#include <chrono>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/driver.h"
#include "mhics/server/host/editor.h"
#include "mhics/storage/rocksdb_store.h"

namespace mhics::bench {
namespace {

using Seconds = std::chrono::duration<double>;

// A host that saves only at the end, and one stream on it.
struct Contender {
  void Attach(const v1::AttachRequest& request, v1::AttachResponse& response) const {
    std::vector<Pin> pins = driver->Reserve(request);
    const auto loaded = std::make_shared<std::promise<void>>();
    WhenLoaded(pins, [loaded] { loaded->set_value(); });
    loaded->get_future().wait();
    driver->Attach(request, std::move(pins), response);
  }

  std::unique_ptr<Host> host;
  std::unique_ptr<Driver> driver;
  v1::PackedReply reply;
  Seconds taken{};
};

}  // namespace

absl::StatusOr<Throughputs> CompareThreads(std::span<const Veteran> veterans,
                                           const LoadOptions& load, const std::string& data_folder,
                                           double seconds,
                                           const std::function<bool(double share_done)>& proceed) {
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStore(data_folder));
  std::array<Contender, 2> contenders;
  for (int i = 0; i < 2; ++i) {
    ASSIGN_OR_RETURN(auto host,
                     Host::Open(*store, std::array{veterans.front().brain.archetype()},
                                {.save_interval = std::chrono::hours(24), .frame_threads = i + 1}));
    contenders[i].host = std::move(host);
    contenders[i].driver = std::make_unique<Driver>(*contenders[i].host);
  }
  Zone zone(veterans, load);
  v1::AttachResponse attached;
  for (v1::AttachRequest request; zone.NextAttach(request);) {
    if (!proceed(0)) return absl::CancelledError("stopped");
    for (const Contender& contender : contenders) contender.Attach(request, attached);
    RETURN_IF_ERROR(zone.Attached(attached));
  }

  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  FrameWork work;
  v1::PackedFrame frame;
  double npc_frames = 0;
  for (int first = 0; npc_frames == 0 || now() - start < Seconds(seconds); first ^= 1) {
    const double share_done = (now() - start) / Seconds(seconds);
    if (!proceed(share_done)) return absl::CancelledError("stopped");
    const bool counts = share_done > 0.2;
    zone.NextFrame(load.npcs_per_frame, frame);
    for (const int turn : {first, first ^ 1}) {
      Contender& contender = contenders[turn];
      const auto began = now();
      contender.driver->Decide(frame, work, contender.reply);
      if (counts) contender.taken += now() - began;
    }
    if (counts) npc_frames += frame.handles_size();
    if (contenders[0].reply.SerializeAsString() != contenders[1].reply.SerializeAsString()) {
      return absl::InternalError("two threads gave another reply than one");
    }
    RETURN_IF_ERROR(zone.Act(contenders[0].reply));
  }
  return Throughputs{npc_frames / contenders[0].taken.count(),
                     npc_frames / contenders[1].taken.count()};
}

absl::Status StoreFrozenSpawns(const Veteran& veteran, bool promoted,
                               const std::string& data_folder) {
  RETURN_IF_ERROR(StoreVeterans({&veteran, 1}, 1, data_folder));
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStore(data_folder));
  ASSIGN_OR_RETURN(const auto host, Host::Open(*store, std::array{veteran.brain.archetype()}, {}));
  Editor editor(*host);
  const auto stored = host->Inspect(NpcId(0));
  absl::Status status = stored.status();
  if (status.ok() && promoted)
    status = editor.Promote({host->catalog().Find(1), stored->brain}, NpcId(0));
  if (status.ok()) status = editor.Delete({}).status();
  if (status.ok()) status = editor.Steer({}, {.mode = Mode::kFrozen}).status();
  return status;
}

}  // namespace mhics::bench
