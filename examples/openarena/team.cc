#include "team.h"

#include <algorithm>
#include <sstream>
#include <string_view>
#include <utility>

#include "goals.h"
#include "merit.h"
#include "senses.h"

namespace openarena {
namespace {

constexpr int kMillisecondsBetweenFrames = 1000;  // Unless there is news.
constexpr int kPatienceMilliseconds = 300'000;    // The game stands still, so waiting does no harm.
constexpr double kTeamCapture = 0.5;              // Against 1 more for the bot who makes it.

void Require(mhics_code code, const char* what) {
  if (code != MHICS_OK) Fail(std::string(what) + ": " + mhics_last_error());
}

bool Ended(Action action, const News& before, const News& now) {
  switch (action) {
    case kRaid:
    case kGoHome:
      return before.carrying != now.carrying;
    case kRecover:
      return !before.own_flag_home && now.own_flag_home;
    case kEscort:
      return before.enemy_flag != now.enemy_flag;
    case kDuel:
      return before.has_enemy && !now.has_enemy;
    default:
      return false;
  }
}

}  // namespace

Team::Team(const Game& game, Colour colour, const std::string& server)
    : game_(game),
      side_{colour, game.FlagGoal(colour, false), game.FlagGoal(Other(colour), false)},
      scene_(game.Look()) {
  if (game.TravelTime(side_.own_stand, side_.enemy_stand) == 0) {
    Fail("bots have no route between two flags on this map");
  }
  for (int client = 0; client < kPlayers; ++client) {
    if (scene_.players[client].colour != colour) continue;
    bots_.push_back({.client = client, .id = "trooper-" + std::to_string(bots_.size() + 1)});
  }

  const Owned<mhics_options> options(mhics_options_new(), mhics_options_free);
  Require(mhics_options_set_timeout_ms(options.get(), kPatienceMilliseconds), "bad option");
  mhics_client* client = nullptr;
  Require(mhics_client_connect(server.c_str(), options.get(), &client), "cannot reach the server");
  client_.reset(client);
}

void Team::Play(int milliseconds) {
  const Scene before = std::exchange(scene_, game_.Look());
  bool due = milliseconds >= next_frame_;
  for (Bot& bot : bots_) {
    bot.merit += MeritBetween(before, scene_, bot.client);
    if (bot.legs != kStand) ++bot.frames_by_action[bot.legs];
    if (bot.firing) ++bot.frames_by_action[kFire];
    due |= NewsFor(bot, game_, scene_, side_) != bot.told;
  }
  if (!due) return;
  next_frame_ = milliseconds + kMillisecondsBetweenFrames;

  mhics_frame_begin(frame_.get(), milliseconds / 1000.0);
  for (Bot& bot : bots_) LookAround(bot, game_, scene_, side_, milliseconds);
  for (Bot& bot : bots_) Describe(bot);
  Require(mhics_client_decide(client_.get(), frame_.get(), reply_.get()), "no decision");
  for (size_t i = 0; i < bots_.size(); ++i) Obey(bots_[i], static_cast<int>(i));
}

void Team::Describe(Bot& bot) {
  const News now = NewsFor(bot, game_, scene_, side_);
  const News before = std::exchange(bot.told, now);
  mhics_frame* frame = frame_.get();
  mhics_frame_add_npc(frame, bot.id.c_str(), "trooper");
  mhics_frame_share_brain(frame, "team");
  mhics_frame_cohort(frame, "team");
  Perceive(bot, bots_, game_, scene_, side_, frame);
  const double own = kTeamCapture * game_.Captures(side_.colour) + bot.merit +
                     (now.carrying ? WorthOfCarrying(bot.advance) : 0);
  mhics_frame_score_against(frame, "win", own, kTeamCapture * game_.Captures(Other(side_.colour)));
  if (Ended(bot.legs, before, now)) mhics_frame_finished(frame, kActionNames[bot.legs]);
}

void Team::Obey(Bot& bot, int index) {
  const mhics_npc* npc = mhics_reply_npc(reply_.get(), index);
  if (npc->code != MHICS_OK) Fail(bot.id + ": " + npc->error);
  bot.legs = kStand;
  bot.firing = false;
  for (int i = 0; i < npc->action_count; ++i) {
    const std::string_view name = mhics_reply_action(reply_.get(), index, i)->name;
    const auto* known = std::ranges::find(kActionNames, name);
    if (known == kActionNames.end()) Fail("the game has no action \"" + std::string(name) + "\"");
    const auto action = static_cast<Action>(known - kActionNames.begin());
    if (action == kFire) {
      bot.firing = true;
    } else {
      bot.legs = action;
    }
  }
}

void Team::Leave() { Require(mhics_client_close(client_.get()), "the brain was not saved"); }

Bot* Team::Find(int client) {
  const auto bot = std::ranges::find(bots_, client, &Bot::client);
  return bot == bots_.end() ? nullptr : &*bot;
}

Goal Team::GoalOf(Bot& bot, int travel) const { return GoalFor(bot, game_, scene_, side_, travel); }

std::string Team::Totals(int seconds) const {
  std::array<int, kBlue + 1> deaths{};
  for (const Player& player : scene_.players) deaths.at(player.colour) += player.deaths;
  const Colour rival = Other(side_.colour);
  std::ostringstream json;
  json << R"({"seconds": )" << seconds << R"(, "captures": )" << game_.Captures(side_.colour)
       << R"(, "rival_captures": )" << game_.Captures(rival) << R"(, "deaths": )"
       << deaths[side_.colour] << R"(, "rival_deaths": )" << deaths[rival] << R"(, "frames": [)";
  for (const Bot& bot : bots_) {
    json << (&bot == bots_.data() ? "{" : ", {");
    for (size_t i = 0; i < kActionNames.size(); ++i) {
      json << (i == 0 ? "\"" : ", \"") << kActionNames[i] << "\": " << bot.frames_by_action[i];
    }
    json << "}";
  }
  json << "]}";
  return json.str();
}

}  // namespace openarena
