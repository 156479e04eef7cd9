#include "game.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace openarena {
namespace {

template <typename Pointer>
void Find(void* module, const char* name, Pointer& pointer) {
  pointer = reinterpret_cast<Pointer>(dlsym(module, name));
  if (pointer == nullptr) {
    Fail(std::string("the game's module does not export ") + name +
         "; the bridge needs Debian's build of OpenArena 0.8.8");
  }
}

// The stock module calls its own functions through the dynamic linker, which looks in global
// libraries first. The engine has loaded the bridge as a local one.
void MakeBridgeGlobal() {
  Dl_info bridge;
  if (dladdr(reinterpret_cast<void*>(&MakeBridgeGlobal), &bridge) == 0 ||
      dlopen(bridge.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) {
    Fail("the bridge cannot reopen itself");
  }
}

Player ReadPlayer(const char* state) {
  const auto number = [state](int offset) { return ReadAt<int32_t>(state, offset); };
  Player player = {.origin = ReadAt<Point>(state, kOriginAt),
                   .colour = number(kColourAt),
                   .health = number(kHealthAt),
                   .armour = number(kArmourAt),
                   .score = number(kScoreAt),
                   .deaths = number(kDeathsAt),
                   .captures = number(kCapturesAt),
                   .last_attacker = number(kLastAttackerAt),
                   .carrying = number(kHasRedFlagAt) != 0 || number(kHasBlueFlagAt) != 0};
  for (int weapon = kFirstFoundWeapon; weapon <= kLastWeapon; ++weapon) {
    player.armed |= (number(kWeaponsAt) >> weapon & 1) != 0 && number(kAmmoAt + 4 * weapon) > 0;
  }
  return player;
}

}  // namespace

void Fail(const std::string& cause) {
  std::fprintf(stderr, "mhics bridge: %s\n", cause.c_str());
  std::_Exit(1);
}

Game::Game(SyscallFunction engine, const std::string& stock_module) : engine_(engine) {
  MakeBridgeGlobal();
  void* module = dlopen(stock_module.c_str(), RTLD_NOW);
  if (module == nullptr) Fail(dlerror());
  Find(module, "dllEntry", stock_.enter);
  Find(module, "vmMain", stock_.main);
  Find(module, "BotLongTermGoal", stock_.long_term_goal);
  Find(module, "BotGetItemLongTermGoal", stock_.item_goal);
  Find(module, "BotWantsToRetreat", stock_.wants_to_retreat);
  Find(module, "BotWantsToChase", stock_.wants_to_chase);
  Find(module, "BotEnemyFlagCarrierVisible", stock_.enemy_carrier_in_sight);
  Find(module, "BotPointAreaNum", stock_.area_at);
  Find(module, "botstates", stock_.bots);
}

void Game::LocatePlayers(const void* first, int stride) {
  players_ = static_cast<const char*>(first);
  stride_ = stride;
}

Scene Game::Look() const {
  Scene scene;
  for (int client = 0; client < kPlayers; ++client) {
    scene.players[client] = ReadPlayer(players_ + client * stride_);
  }
  const std::string digits = Config(kFlagStatus);  // Red's, then blue's.
  if (digits.size() != 2) Fail("the game is not playing capture the flag");
  scene.flags[kRed] = static_cast<FlagStatus>(digits[0] - '0');
  scene.flags[kBlue] = static_cast<FlagStatus>(digits[1] - '0');
  return scene;
}

int Game::Captures(Colour colour) const {
  return std::atoi(Config(colour == kRed ? kRedCaptures : kBlueCaptures).c_str());
}

int Game::EnemyOf(int client) const {
  const int enemy = ReadAt<int32_t>(stock_.bots[client], kBotEnemyAt);
  return enemy >= 0 && enemy < kPlayers ? enemy : kNobody;
}

Goal Game::FlagGoal(Colour colour, bool dropped) const {
  const char* name = colour == kRed ? "Red Flag" : "Blue Flag";
  Goal goal;
  for (int item = -1; (item = static_cast<int>(Call(kNextItemGoal, item, name, &goal))) >= 0;) {
    if (((goal.flags & kGoalIsDropped) != 0) == dropped) return goal;
  }
  return {};
}

Goal Game::PlayerGoal(int client) const {
  Goal goal = {.origin = ReadAt<Point>(players_ + client * stride_, kOriginAt), .entity = client};
  goal.area = stock_.area_at(&goal.origin);
  return goal;
}

bool Game::InSight(int client, const Point& point) const {
  const char* state = players_ + client * stride_;
  auto eye = ReadAt<Point>(state, kOriginAt);
  eye[2] += static_cast<float>(ReadAt<int32_t>(state, kEyeHeightAt));
  Trace trace;
  Call(kTrace, &trace, &eye, nullptr, nullptr, &point, client, kSolid);
  return trace.fraction >= 1;
}

int Game::TravelTime(const Goal& from, const Goal& to) const {
  if (from.area == 0 || to.area == 0) return 0;
  return static_cast<int>(Call(kTravelTime, from.area, &from.origin, to.area, kUsualTravel));
}

std::string Game::Config(ConfigString which) const {
  std::array<char, 16> text{};
  Call(kGetConfigString, which, text.data(), static_cast<int>(text.size()));
  return text.data();
}

}  // namespace openarena
