#include "senses.h"

#include <algorithm>

namespace openarena {
namespace {

constexpr std::array kFlagWords = {"home", "taken", "dropped"};
constexpr int kMillisecondsOfSearch = 60'000;  // And as many at the enemy's stand, by turns.

const char* EnemyWord(int enemy, const Scene& scene) {
  if (enemy == kNobody) return "none";
  return scene.players[enemy].carrying ? "carrier" : "other";
}

const char* OwnFlagWord(const Bot& bot, const News& news) {
  if (news.own_flag_home) return "home";
  return bot.own_flag.area != 0 ? "found" : "away";
}

// A bot remembers a dropped flag until it sees the place empty, or the flag is announced home.
Goal WhereItLies(Colour flag, const Goal& remembered, int client, const Game& game,
                 const Scene& scene) {
  if (scene.flags[flag] == FlagStatus::kHome) return {};
  if (scene.flags[flag] == FlagStatus::kDropped) {
    const Goal lying = game.FlagGoal(flag, true);
    if (lying.area != 0 && game.InSight(client, lying.origin)) return lying;
  }
  return remembered.area == 0 || game.InSight(client, remembered.origin) ? Goal() : remembered;
}

}  // namespace

News NewsFor(const Bot& bot, const Game& game, const Scene& scene, const Side& side) {
  const Player& self = scene.players[bot.client];
  return {.alive = self.health > 0,
          .carrying = self.carrying,
          .has_enemy = game.EnemyOf(bot.client) != kNobody,
          .own_flag_home = scene.flags[side.colour] == FlagStatus::kHome,
          .enemy_flag = scene.flags[Other(side.colour)]};
}

void LookAround(Bot& bot, const Game& game, const Scene& scene, const Side& side,
                int milliseconds) {
  const Goal here = game.PlayerGoal(bot.client);
  const double back = game.TravelTime(here, side.own_stand);
  const double ahead = game.TravelTime(here, side.enemy_stand);
  if (back > 0 && ahead > 0) bot.advance = back / (back + ahead);

  const Colour rival = Other(side.colour);
  bot.own_flag = WhereItLies(side.colour, bot.own_flag, bot.client, game, scene);
  bot.enemy_flag = scene.flags[rival] == FlagStatus::kDropped
                       ? WhereItLies(rival, bot.enemy_flag, bot.client, game, scene)
                       : Goal();

  if (scene.flags[side.colour] == FlagStatus::kHome) bot.own_flag_last_home = milliseconds;
  bot.searching = (milliseconds - bot.own_flag_last_home) / kMillisecondsOfSearch % 2 == 1;
}

void Perceive(const Bot& bot, std::span<const Bot> team, const Game& game, const Scene& scene,
              const Side& side, mhics_frame* frame) {
  const Player& self = scene.players[bot.client];
  const News news = NewsFor(bot, game, scene, side);
  const auto behind = std::ranges::count_if(team, [&](const Bot& other) {
    return scene.players[other.client].health > 0 && other.advance < bot.advance;
  });
  mhics_frame_perceive_bool(frame, "carrying", news.carrying);
  mhics_frame_perceive_name(frame, "own_flag", OwnFlagWord(bot, news));
  mhics_frame_perceive_name(frame, "enemy_flag", kFlagWords.at(static_cast<int>(news.enemy_flag)));
  mhics_frame_perceive_number(frame, "zone", bot.advance);
  mhics_frame_perceive_number(frame, "teammates_behind", static_cast<double>(behind));
  mhics_frame_perceive_number(frame, "health", news.alive ? self.health + self.armour : -100);
  mhics_frame_perceive_bool(frame, "armed", self.armed);
  mhics_frame_perceive_name(frame, "enemy", EnemyWord(game.EnemyOf(bot.client), scene));
}

}  // namespace openarena
