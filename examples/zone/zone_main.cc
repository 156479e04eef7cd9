// Runs the zone beside a twin whose brains are frozen, and prints how each kind of NPC does in
// both.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "mhics/client/client.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/engine/archetype.h"
#include "zone.h"

ABSL_FLAG(std::string, archetypes, "archetypes/zone", "The folder of wolf, farmer and boss");
ABSL_FLAG(std::vector<std::string>, server, {},
          "HOST:PORT, or several with commas. Without it, the brains run in this process");
ABSL_FLAG(int, minutes, 240, "Of game time. The players change their tactic halfway");
ABSL_FLAG(int, rows, 12, "How many rows of figures to print");
ABSL_FLAG(double, speed, 0, "Game seconds a second: 1 is real time. 0 is flat out, in lockstep");
ABSL_FLAG(uint64_t, seed, 1, "Of the zone and of new brains");

namespace zone {
namespace {

using Archetypes = std::vector<std::shared_ptr<const mhics::Archetype>>;

absl::StatusOr<mhics::Client> FrozenBrains(Archetypes archetypes,
                                           const mhics::ClientOptions& options) {
  for (std::shared_ptr<const mhics::Archetype>& archetype : archetypes) {
    mhics::ArchetypeSpec spec = archetype->spec();
    spec.learning.mode = mhics::Mode::kFrozen;
    const auto frozen = mhics::Archetype::Create(std::move(spec));
    if (!frozen.ok()) return frozen.status();
    archetype = *frozen;
  }
  return mhics::Client::InProcess(std::move(archetypes), options);
}

absl::StatusOr<mhics::Client> LearningBrains(const Archetypes& archetypes,
                                             mhics::ClientOptions options) {
  const std::vector<std::string> servers = absl::GetFlag(FLAGS_server);
  if (servers.empty()) return mhics::Client::InProcess(archetypes, options);
  const absl::StatusOr<mhics::Credentials> credentials = mhics::Credentials::FromEnvironment();
  if (!credentials.ok()) return credentials.status();
  options.credentials = *credentials;
  return mhics::Client::Start(archetypes, servers, options);
}

void PrintRow(int64_t tick, Tactic tactic, const Figures& learning, const Figures& frozen) {
  std::printf("%6.1f  %-7s", static_cast<double>(tick) / (60 * kTicksPerSecond),
              tactic == Tactic::kHuddle ? "huddle" : "spread");
  for (size_t i = 0; i < learning.scores.size(); ++i) {
    std::printf("  %7.1f (%4.1f)", learning.scores[i], frozen.scores[i]);
  }
  std::printf("  %4.0f%%\n", 100 * learning.local_share);
  std::fflush(stdout);
}

absl::Status Play(Zone& learning, Zone& frozen, int64_t ticks, int rows, double speed) {
  std::puts(
      "Higher is better. In brackets: the same zone with learning switched off.\n"
      "                        wolves       villagers            boss\n"
      "minute  players    meat/minute     contentment   damage/second  local");
  const auto start = std::chrono::steady_clock::now();
  for (int64_t tick = 1, row = 1; tick <= ticks; ++tick) {
    const Tactic tactic = tick <= ticks / 2 ? Tactic::kHuddle : Tactic::kSpread;
    for (Zone* zone : {&learning, &frozen}) {
      if (absl::Status status = zone->Tick(tactic); !status.ok()) return status;
    }
    if (tick == ticks * row / rows) {
      PrintRow(tick, tactic, learning.TakeFigures(), frozen.TakeFigures());
      ++row;
    }
    if (speed > 0) {
      std::this_thread::sleep_until(start +
                                    std::chrono::duration<double>(tick / speed / kTicksPerSecond));
    }
  }
  return learning.Close();
}

absl::Status Run() {
  const int64_t ticks = int64_t{60} * kTicksPerSecond * absl::GetFlag(FLAGS_minutes);
  const int rows = absl::GetFlag(FLAGS_rows);
  const double speed = absl::GetFlag(FLAGS_speed);
  const uint64_t seed = absl::GetFlag(FLAGS_seed);
  if (ticks < 1) return absl::InvalidArgumentError("--minutes must be at least 1");
  if (rows < 1 || rows > 240) return absl::InvalidArgumentError("--rows must be from 1 to 240");
  if (speed != 0 && !(speed >= 0.01)) {
    return absl::InvalidArgumentError("--speed must be 0, or at least 0.01");
  }

  const absl::StatusOr<Archetypes> archetypes =
      mhics::LoadArchetypes(absl::GetFlag(FLAGS_archetypes));
  if (!archetypes.ok()) return archetypes.status();
  absl::StatusOr<mhics::Client> learning_brains = LearningBrains(*archetypes, {.seed = seed});
  if (!learning_brains.ok()) return learning_brains.status();
  absl::StatusOr<mhics::Client> frozen_brains = FrozenBrains(*archetypes, {.seed = seed});
  if (!frozen_brains.ok()) return frozen_brains.status();

  const Pace pace = speed > 0 ? Pace::kLive : Pace::kLockstep;
  Zone learning(*std::move(learning_brains), pace, seed);
  Zone frozen(*std::move(frozen_brains), pace, seed);
  return Play(learning, frozen, ticks, rows, speed);
}

}  // namespace
}  // namespace zone

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("a small MMO zone whose wolves, villagers and boss learn");
  const std::vector<char*> words = absl::ParseCommandLine(argc, argv);
  const absl::Status status =
      words.size() > 1 ? absl::InvalidArgumentError(std::string("unexpected argument ") + words[1])
                       : zone::Run();
  if (!status.ok()) std::fprintf(stderr, "zone: %s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
