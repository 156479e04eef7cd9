// What the client costs the game's thread, with a real server that is well, paused, killed and
// restarted. docs/client.md has the command and the method.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <ctime>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "mhics/client/client.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Micros = std::chrono::duration<double, std::micro>;

constexpr const char* kArchetype = "archetypes/soldier.yaml";
constexpr int kNpcs = 1000;
constexpr int kTargets = 4;
constexpr int kTicksInPhase = 100;
constexpr std::chrono::milliseconds kTick(50);
constexpr double kMostMicrosPerNpc = 0.5;

struct PhaseFigures {
  double cpu_micros = 0;
  double worst_call_micros = 0;
  std::vector<double> tick_micros;
  size_t decisions = 0;
  size_t local = 0;
  size_t failures = 0;  // Frames that were refused, and NPCs without a decision.
  size_t started = 0;
};

double ThreadCpuMicros() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

// Soldiers that say all that they perceive in every frame, as those of `mhics bench` do.
class SoldierZone {
 public:
  explicit SoldierZone(Client client) : client_(std::move(client)) {
    for (int npc = 0; npc < kNpcs; ++npc) soldiers_.push_back({absl::StrCat("soldier-", npc)});
  }

  PhaseFigures Play() {
    PhaseFigures figures;
    Clock::time_point next = Clock::now();
    for (int tick = 0; tick < kTicksInPhase; ++tick) {
      for (Soldier& soldier : soldiers_) {
        if (random_() % 10 == 0) soldier.seen ^= 1U << random_() % 28;
        soldier.score += static_cast<double>(random_() % 2);
      }
      const double cpu = ThreadCpuMicros();
      const Clock::time_point began = Clock::now();
      Tick(figures);
      figures.tick_micros.push_back(Micros(Clock::now() - began).count());
      figures.cpu_micros += ThreadCpuMicros() - cpu;
      std::this_thread::sleep_until(next += kTick);
    }
    return figures;
  }

 private:
  struct Soldier {
    std::string id;
    uint32_t seen = 0;  // A bit for each perception.
    double score = 0;
  };

  template <typename Call>
  static bool Timed(PhaseFigures& figures, Call call) {
    const Clock::time_point began = Clock::now();
    const bool result = call();
    figures.worst_call_micros =
        std::max(figures.worst_call_micros, Micros(Clock::now() - began).count());
    return result;
  }

  void Tick(PhaseFigures& figures) {
    while (Timed(figures, [this] { return client_.Poll(reply_); })) {
      for (const Reply::Npc& npc : reply_.npcs()) {
        ++(npc.status.ok() && !npc.loading ? figures.decisions : figures.failures);
        figures.local += npc.local ? 1 : 0;
        for (const Reply::Action& action : npc.actions) figures.started += action.started ? 1 : 0;
      }
    }
    frame_.Begin(time_ += std::chrono::duration<double>(kTick).count());
    for (const Soldier& soldier : soldiers_) Describe(soldier);
    if (!Timed(figures, [this] { return client_.Submit(frame_).ok(); })) ++figures.failures;
  }

  void Describe(const Soldier& soldier) {
    const auto bit = [&](int position) { return (soldier.seen >> position & 1) != 0; };
    frame_.AddNpc(soldier.id, "soldier")
        .Perceive("carrying_flag", bit(0))
        .Perceive("teammate_has_flag", bit(1))
        .Perceive("enemy_has_flag", bit(2))
        .Perceive("enemy_flag_at_home", bit(3))
        .Perceive("teammate_near", bit(4))
        .Perceive("zone", bit(5) ? "field" : "own_base")
        .Perceive("health", bit(6) ? 20 : 100)
        .Perceive("enemies_seen", bit(7) ? 1 : 2)
        .Score("collective", soldier.score)
        .Score("individual", soldier.score)
        .Score("survival", soldier.score);
    for (int target = 0, first = 8; target < kTargets; ++target, first += 5) {
      frame_.AddTarget(target)
          .PerceiveTarget("teammate", bit(first))
          .PerceiveTarget("carrying_flag", bit(first + 1))
          .PerceiveTarget("near", bit(first + 2))
          .PerceiveTarget("weak", bit(first + 3))
          .PerceiveTarget("attacking_me", bit(first + 4));
    }
  }

  Client client_;
  std::vector<Soldier> soldiers_;
  std::minstd_rand random_{1};
  Frame frame_;
  Reply reply_;
  double time_ = 0;
};

// Whether the phase met its targets.
bool Report(const char* phase, PhaseFigures figures) {
  std::ranges::sort(figures.tick_micros);
  const double per_npc = figures.cpu_micros / (kNpcs * kTicksInPhase);
  std::cout << absl::StrFormat(
      "%-10s %10.3f %14.0f %13.0f %13.0f %6.1f%% %8d %8d\n", phase, per_npc,
      figures.tick_micros[kTicksInPhase / 2], figures.tick_micros.back(), figures.worst_call_micros,
      100.0 * static_cast<double>(figures.local) / static_cast<double>(figures.decisions),
      figures.started, figures.failures);
  return per_npc < kMostMicrosPerNpc && figures.failures == 0;
}

int MeasureClient() {
  test::TestServer server(kArchetype);
  SoldierZone zone(Client::Start({LoadArchetype(kArchetype).value()}, {server.address()}).value());
  std::cout << "Server     CPU us/NPC median tick us worst tick us worst call us   local   starts "
               "failures\n";
  zone.Play();
  bool met = Report("well", zone.Play());
  server.process().Signal(SIGSTOP);
  met &= Report("paused", zone.Play());
  server.process().Signal(SIGCONT);
  met &= Report("continued", zone.Play());
  server.Kill();
  met &= Report("killed", zone.Play());
  server.Start();
  met &= Report("restarted", zone.Play());
  met &= Report("well", zone.Play());
  return met ? 0 : 1;
}

}  // namespace
}  // namespace mhics::bench

int main() {
  try {
    return mhics::bench::MeasureClient();
  } catch (const std::exception& error) {
    std::cerr << "client_bench: " << error.what() << '\n';
    return 2;
  }
}
