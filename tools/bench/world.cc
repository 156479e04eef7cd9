#include "mhics/tools/bench/world.h"

#include <algorithm>
#include <ctime>
#include <deque>
#include <random>
#include <thread>

#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/bench/named_npc.h"
#include "mhics/tools/bench/scrape.h"

namespace mhics::bench {
namespace {

using WorldClock = std::chrono::steady_clock;

// The NPCs take turns in so many frames, and each has ten frames a second.
constexpr int kTurns = 10;
constexpr std::chrono::milliseconds kTurn(10);
constexpr std::chrono::microseconds kBetweenPolls(500);

class LiveWorld {
 public:
  LiveWorld(std::span<const MatureBrain> mature_brains, const WorldOptions& options, Client client)
      : archetype_(mature_brains.front().brain.archetype()),
        options_(options),
        client_(std::move(client)) {
    for (const MatureBrain& mature_brain : mature_brains) {
      Skirmish(mature_brain.game).Observe(0, alone_.emplace_back(), /*still=*/true);
    }
    for (int npc = 0; npc < options.npcs; ++npc) {
      ids_.push_back(NpcId(npc));
      if (IsActive(npc))
        games_.emplace_back(mature_brains[npc % mature_brains.size()].game).Reseed(npc);
    }
  }

  // Gives every NPC one frame, which waits for its brain.
  absl::Status Attach(const Proceed& proceed) {
    for (int turn = 0; turn < kTurns; ++turn) {
      if (!proceed(0)) return absl::CancelledError("stopped");
      Build();
      RETURN_IF_ERROR(client_.Decide(frame_, reply_));
      RETURN_IF_ERROR(Act());
    }
    return absl::OkStatus();
  }

  // A game that falls behind skips no turn, and does not catch up.
  absl::Status Play(double seconds, const Proceed& proceed) {
    latencies_.clear();
    npc_frames_ = local_ = 0;
    const WorldClock::time_point began = WorldClock::now();
    const std::chrono::duration<double> length(seconds);
    for (WorldClock::time_point due = began;
         latencies_.empty() || WorldClock::now() < began + length;) {
      if (!proceed((WorldClock::now() - began) / length)) return absl::CancelledError("stopped");
      RETURN_IF_ERROR(Poll());
      if (WorldClock::now() < due || std::ssize(submitted_) == kTurns) {
        std::this_thread::sleep_for(kBetweenPolls);
        continue;
      }
      due = std::max(due + kTurn, WorldClock::now() - kTurns * kTurn);
      Build();
      submitted_.push_back(WorldClock::now());
      RETURN_IF_ERROR(client_.Submit(frame_));
    }
    return absl::OkStatus();
  }

  // Of the last Play.
  const std::vector<Milliseconds>& latencies() const { return latencies_; }
  double npc_frames() const { return npc_frames_; }
  double local() const { return local_; }

 private:
  bool IsActive(int npc) const {
    return options_.one_active_in > 0 && npc % options_.one_active_in == 0;
  }
  int FirstOf(int64_t turn) const { return static_cast<int>(turn * options_.npcs / kTurns); }

  void Build() {
    const int turn = static_cast<int>(built_++ % kTurns);
    const double time = std::chrono::duration<double>(built_ * kTurn).count();
    frame_.Begin(time);
    for (int npc = FirstOf(turn); npc < FirstOf(turn + 1); ++npc) {
      frame_.AddNpc(ids_[npc], archetype_->name());
      if (IsActive(npc))
        games_[npc / options_.one_active_in].Observe(time, seen_, random_() % 10 != 0);
      Observation seen = (IsActive(npc) ? seen_ : alone_[npc % alone_.size()]).View();
      if (!IsActive(npc)) seen.targets = {};
      Describe(archetype_->spec(), seen, frame_);
    }
  }

  absl::Status Poll() {
    while (client_.Poll(reply_)) {
      latencies_.emplace_back(WorldClock::now() - submitted_.front());
      submitted_.pop_front();
      RETURN_IF_ERROR(Act());
    }
    return absl::OkStatus();
  }

  absl::Status Act() {
    RETURN_IF_ERROR(reply_.status());
    int npc = FirstOf(answered_++ % kTurns) - 1;
    for (const Reply::Npc& answer : reply_.npcs()) {
      RETURN_IF_ERROR(answer.status);
      ++npc_frames_;
      local_ += answer.local ? 1 : 0;
      if (!IsActive(++npc)) continue;
      decision_.actions.clear();
      for (const Reply::Action& action : answer.actions) {
        decision_.actions.push_back(
            {{archetype_->FindAction(action.name).value_or(0), action.target}});
      }
      games_[npc / options_.one_active_in].Act(decision_);
    }
    return absl::OkStatus();
  }

  const std::shared_ptr<const Archetype> archetype_;
  const WorldOptions options_;
  Client client_;
  std::vector<std::string> ids_;
  std::vector<Skirmish> games_;
  std::vector<ObservationBuilder> alone_;  // By mature brain.
  std::minstd_rand random_;
  int64_t built_ = 0;
  int64_t answered_ = 0;
  std::deque<WorldClock::time_point> submitted_;
  std::vector<Milliseconds> latencies_;
  double npc_frames_ = 0;
  double local_ = 0;
  ObservationBuilder seen_;
  Decision decision_;
  Frame frame_;
  Reply reply_;
};

double OwnCpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

absl::StatusOr<WorldFigures> PlayWorld(const ChildService& server,
                                       std::span<const MatureBrain> mature_brains,
                                       const WorldOptions& options, const Proceed& proceed) {
  ASSIGN_OR_RETURN(Client client, Client::Start({mature_brains.front().brain.archetype()},
                                                {server.address()}, {.log = nullptr}));
  LiveWorld world(mature_brains, options, std::move(client));
  RETURN_IF_ERROR(world.Attach(proceed));
  RETURN_IF_ERROR(world.Play(options.warm_up, [&](double share) { return proceed(share / 2); }));

  ASSIGN_OR_RETURN(const Scrape before, Scrape::Of(server.metrics_address()));
  const WorldClock::time_point began = WorldClock::now();
  const double game_cpu = OwnCpuSeconds();
  const double server_cpu = server.CpuSeconds();
  const double written = server.WrittenBytes();
  RETURN_IF_ERROR(
      world.Play(options.seconds, [&](double share) { return proceed((1 + share) / 2); }));
  const std::chrono::duration<double> taken = WorldClock::now() - began;
  WorldFigures figures = {
      .npcs = options.npcs,
      .pace = static_cast<double>(world.latencies().size()) / (taken / kTurn),
      .latency = LatencyOf(world.latencies()),
      .game_cores = (OwnCpuSeconds() - game_cpu) / taken.count(),
      .server_cores = (server.CpuSeconds() - server_cpu) / taken.count(),
      .local_share = world.local() / world.npc_frames(),
      .resident_bytes = server.ResidentBytes(),
      .written_bytes = (server.WrittenBytes() - written) / options.npcs * 3600 / taken.count()};
  ASSIGN_OR_RETURN(const Scrape after, Scrape::Of(server.metrics_address()));
  const auto gain = [&](const char* name) { return after.Sum(name) - before.Sum(name); };
  figures.sent_share = gain("mhics_npc_frames_total") / world.npc_frames();
  figures.shed_share = gain("mhics_shed_frames_total") / std::max(1.0, gain("mhics_frames_total"));
  return figures;
}

}  // namespace mhics::bench
