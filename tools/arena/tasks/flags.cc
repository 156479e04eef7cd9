// Flags: the paper's game, as a task.

#include "mhics/tools/arena/flags/game.h"
#include "mhics/tools/arena/flags/opponents.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

std::vector<Metric> FlagsMetrics() {
  std::vector<Metric> metrics = {{.name = "score", .total = "net_captures", .decimals = 1}};
  for (const char* name : {"captures", "rival_captures", "kills", "deaths"}) {
    metrics.push_back({.name = name, .total = name, .decimals = 1});
  }
  metrics.push_back({.name = "friendly_fire", .total = "shots_at_teammates", .per = "shots"});
  const auto add_detail = [&](const std::string& name) {
    metrics.push_back({.name = name, .total = name, .in_table = false});
  };
  add_detail("rival_kills");
  add_detail("rival_deaths");
  for (const std::string side : {"", "rival_"}) {
    for (const char* name : {"shots", "shots_at_teammates", "teammates_killed"})
      add_detail(side + name);
    for (const char* name : {"individual_", "deaths_"}) {
      for (int slot = 0; slot < flags::kTeamSize; ++slot)
        add_detail(side + name + std::to_string(slot));
    }
  }
  return metrics;
}

}  // namespace

Task FlagsTask() {
  return {
      .name = "flags",
      .score_meaning = "the team's captures less the opponent's, in an hour",
      .archetype_files = {"soldier.yaml"},
      .hours = 24,
      .frames_per_second = 2,
      .npcs = flags::kTeamSize,
      .team = true,
      .make_world =
          [](uint64_t seed, int) {
            return std::make_unique<flags::Game>(seed, seed % 2 == 1 ? flags::kRed : flags::kBlue);
          },
      .metrics = FlagsMetrics(),
      .reference = flags::MakeExpert,
      .opponents = {{"expert", flags::MakeExpert}, {"novice", flags::MakeNovice}},
  };
}

}  // namespace mhics::arena
