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
constexpr int kZones = 5;  // Each has a client, and its share of the turns.
constexpr std::chrono::milliseconds kTurn(10);
constexpr std::chrono::microseconds kBetweenPolls(500);

// Longer than a brain goes on learning without reward.
constexpr int kRestSeconds = 660;

// What an NPC perceives while nothing happens to it. Its game stays as it is.
Observation Alone(const MatureBrain& mature_brain, ObservationBuilder& builder) {
  Skirmish(mature_brain.game).Observe(0, builder, /*still=*/true);
  Observation seen = builder.View();
  seen.targets = {};
  seen.target_sizes = {};
  seen.target_perceptions = {};
  return seen;
}

struct WorldZone {
  Client client;
  // Of its frames in flight.
  std::deque<WorldClock::time_point> submitted;
  std::deque<int> asked;
};

class LiveWorld {
 public:
  LiveWorld(std::span<const MatureBrain> mature_brains, const WorldOptions& options,
            std::vector<WorldZone> zones)
      : archetype_(mature_brains.front().brain.archetype()),
        options_(options),
        zones_(std::move(zones)) {
    for (const MatureBrain& mature_brain : mature_brains) {
      alone_.push_back(Alone(mature_brain, builders_.emplace_back()));
    }
    for (int npc = 0; npc < options.npcs; ++npc) {
      ids_.push_back(NpcId(npc));
      quiet_until_.push_back(0);
      if (IsActive(npc))
        games_.emplace_back(mature_brains[npc % mature_brains.size()].game).Reseed(npc);
    }
  }

  // Gives every NPC one frame, which waits for its brain.
  absl::Status Attach(const Proceed& proceed) {
    for (int turn = 0; turn < kTurns; ++turn) {
      if (!proceed(0)) return absl::CancelledError("stopped");
      WorldZone& zone = Build();
      RETURN_IF_ERROR(zone.client.Decide(frame_, reply_));
      RETURN_IF_ERROR(Act(zone));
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
      if (WorldClock::now() < due || std::ssize(zones_[built_ % kZones].submitted) == kTurns) {
        std::this_thread::sleep_for(kBetweenPolls);
        continue;
      }
      due = std::max(due + kTurn, WorldClock::now() - kTurns * kTurn);
      WorldZone& zone = Build();
      zone.submitted.push_back(WorldClock::now());
      RETURN_IF_ERROR(zone.client.Submit(frame_));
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

  WorldZone& Build() {
    WorldZone& zone = zones_[built_ % kZones];
    const int turn = static_cast<int>(built_++ % kTurns);
    const double time = std::chrono::duration<double>(built_ * kTurn).count();
    frame_.Begin(time);
    for (int npc = FirstOf(turn); npc < FirstOf(turn + 1); ++npc) {
      if (!IsActive(npc) && time < quiet_until_[npc]) continue;
      zone.asked.push_back(npc);
      frame_.AddNpc(ids_[npc], archetype_->name());
      if (IsActive(npc))
        games_[npc / options_.one_active_in].Observe(time, seen_, random_() % 10 != 0);
      Describe(archetype_->spec(), IsActive(npc) ? seen_.View() : alone_[npc % alone_.size()],
               frame_);
    }
    return zone;
  }

  absl::Status Poll() {
    for (WorldZone& zone : zones_) {
      for (; zone.client.Poll(reply_); zone.submitted.pop_front()) {
        latencies_.emplace_back(WorldClock::now() - zone.submitted.front());
        RETURN_IF_ERROR(Act(zone));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Act(WorldZone& zone) {
    RETURN_IF_ERROR(reply_.status());
    for (const Reply::Npc& answer : reply_.npcs()) {
      RETURN_IF_ERROR(answer.status);
      const int npc = zone.asked.front();
      zone.asked.pop_front();
      quiet_until_[npc] = answer.quiet_until;
      ++npc_frames_;
      local_ += answer.local ? 1 : 0;
      if (!IsActive(npc)) continue;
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
  std::vector<WorldZone> zones_;
  std::vector<std::string> ids_;
  std::vector<Skirmish> games_;
  std::deque<ObservationBuilder> builders_;
  std::vector<Observation> alone_;  // By mature brain.
  std::minstd_rand random_;
  int64_t built_ = 0;
  std::vector<double> quiet_until_;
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

absl::Status AddQuietBrains(int one_active_in, std::vector<MatureBrain>& mature_brains) {
  Workspace workspace;
  Decision decision;
  ObservationBuilder builder;
  for (const MatureBrain& active : std::exchange(mature_brains, {})) {
    mature_brains.push_back(active);
    Observation seen = Alone(active, builder);
    for (int copy = 1; copy < one_active_in; ++copy) {
      Brain& brain = mature_brains.emplace_back(active).brain;
      for (int frame = -kTurns * kRestSeconds - static_cast<int>(mature_brains.size()); frame <= 0;
           ++frame) {
        seen.time = static_cast<double>(frame) / kTurns;
        RETURN_IF_ERROR(brain.Decide(seen, workspace, decision));
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<WorldFigures> PlayWorld(const ChildService& server,
                                       std::span<const MatureBrain> mature_brains,
                                       const WorldOptions& options, const Proceed& proceed) {
  std::vector<WorldZone> zones;
  while (zones.size() < kZones) {
    ASSIGN_OR_RETURN(Client client, Client::Start({mature_brains.front().brain.archetype()},
                                                  {server.address()}, {.log = nullptr}));
    zones.push_back({std::move(client)});
  }
  LiveWorld world(mature_brains, options, std::move(zones));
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
  figures.sent_share = gain("mhics_npc_frames_total") / (options.npcs * (taken / kTurn) / kTurns);
  figures.shed_share = gain("mhics_shed_frames_total") / std::max(1.0, gain("mhics_frames_total"));
  return figures;
}

}  // namespace mhics::bench
