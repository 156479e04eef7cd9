// The module that the engine loads in place of the game's. It loads the game's own, passes all
// calls on in both directions, and answers three of the stock bots' questions for our team.
// match.py sets its variables, and reads a line of totals for each game minute from its output.

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>
#include <tuple>

#include "game.h"
#include "team.h"

namespace openarena {
namespace {

constexpr int kLatestKickOff = 60'000;  // Milliseconds.

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) Fail(std::string(name) + " is not set; start matches with play.py");
  return value;
}

template <typename Number>
Number NumberIn(const char* name) {
  const std::string text = Variable(name);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0') Fail(std::string(name) + " is no number: " + text);
  return number;
}

struct Match {
  explicit Match(SyscallFunction syscall)
      : engine(syscall), game(syscall, Variable("BRIDGE_STOCK_MODULE")) {}

  SyscallFunction engine;
  Game game;
  int seed = NumberIn<int>("BRIDGE_SEED");
  int minutes = NumberIn<int>("BRIDGE_MINUTES");
  double speed = NumberIn<double>("BRIDGE_SPEED");  // 0 is flat out.
  Colour colour = Variable("BRIDGE_COLOUR") == "red" ? kRed : kBlue;
  std::optional<Team> team;
  int milliseconds = 0;
  int kick_off = 0;
  std::chrono::steady_clock::time_point started;
};

// Never freed: the engine ends the process from inside a call.
Match* match = nullptr;

Bot* OurBot(int client) { return match->team ? match->team->Find(client) : nullptr; }
Bot* OurBot(const void* state) { return OurBot(ReadAt<int32_t>(state, kBotClientAt)); }

template <typename T>
T* AsPointer(intptr_t argument) {
  return reinterpret_cast<T*>(argument);  // NOLINT(performance-no-int-to-ptr)
}

// Each bot reads the map's name from this text whenever it thinks, and the engine would spend a
// quarter of the match on composing it anew. It does not change after the kick-off.
intptr_t CopyServerInfo(char* buffer, intptr_t size) {
  static const std::string kText = [] {
    std::array<char, 1024> text{};
    match->game.Call(kGetServerInfo, text.data(), static_cast<int>(text.size()));
    return std::string(text.data());
  }();
  buffer[kText.copy(buffer, size - 1)] = '\0';
  return 0;
}

intptr_t OnSyscall(intptr_t number, ...) {
  std::array<intptr_t, kSyscallArguments> arguments;
  va_list list;
  va_start(list, number);
  for (intptr_t& argument : arguments) argument = va_arg(list, intptr_t);
  va_end(list);

  switch (number) {
    case kPrint:  // Each frag would be logged.
      if (match->team) return 0;
      break;
    case kError:
      Fail(std::string("the game failed: ") + AsPointer<const char>(arguments[0]));
    case kMilliseconds:  // The wall clock would make each match differ.
      return match->milliseconds;
    case kMoveToGoal:  // So would the fields that the engine leaves unset here.
      std::memset(AsPointer<void>(arguments[0]), 0, kMoveResultSize);
      break;
    case kGetServerInfo:
      if (match->team) return CopyServerInfo(AsPointer<char>(arguments[0]), arguments[1]);
      break;
    case kLocateGameData:
      match->game.LocatePlayers(AsPointer<void>(arguments[3]), static_cast<int>(arguments[4]));
      break;
    case kAttack: {  // Without an enemy, a bot shoots only to open its way.
      const Bot* bot = OurBot(static_cast<int>(arguments[0]));
      if (bot != nullptr && !bot->firing && match->game.EnemyOf(bot->client) != kNobody) return 0;
      break;
    }
    default:
      break;
  }
  return std::apply([number](auto... all) { return match->engine(number, all...); }, arguments);
}

void KickOffWhenAllHaveJoined() {
  if (match->milliseconds > kLatestKickOff)
    Fail("the eight bots did not join; can they play here?");
  if (match->milliseconds % 1000 != 0) return;
  const Scene scene = match->game.Look();
  if (std::ranges::any_of(scene.players, [](const Player& one) { return one.health <= 0; })) return;
  match->team.emplace(match->game, match->colour, Variable("BRIDGE_SERVER"));
  match->kick_off = match->milliseconds;
  match->started = std::chrono::steady_clock::now();
}

void AfterFrame() {
  if (!match->team) KickOffWhenAllHaveJoined();
  const int played = match->milliseconds - match->kick_off;
  if (!match->team || played > match->minutes * 60'000) return;
  match->team->Play(played);
  if (match->speed > 0) {
    std::this_thread::sleep_until(match->started +
                                  std::chrono::duration<double, std::milli>(played / match->speed));
  }
  if (played % 60'000 != 0) return;
  std::puts(match->team->Totals(played / 1000).c_str());
  std::fflush(stdout);
  if (played == match->minutes * 60'000) {
    match->team->Leave();
    match->game.Call(kConsoleCommand, kAfterQueuedCommands, "quit\n");
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

void dllEntry(SyscallFunction engine) {
  if (match != nullptr) Fail("the game began a second match");
  match = new Match(engine);
  match->game.stock().enter(OnSyscall);
}

// The engine passes twelve arguments, of which the game reads three.
intptr_t vmMain(int command, int first, int second, int third) {
  if (command == kInit) second = match->seed;
  if (command == kRunFrame) match->milliseconds = first;
  const intptr_t result = match->game.stock().main(command, first, second, third);
  if (command == kRunFrame) AfterFrame();
  return result;
}

int BotLongTermGoal(void* state, int travel, int retreat, Goal* goal) {
  Bot* bot = OurBot(state);
  if (bot == nullptr) return match->game.stock().long_term_goal(state, travel, retreat, goal);
  *goal = match->team->GoalOf(*bot, travel);
  return 1;
}

// A bot that "retreats" keeps to its goal while it shoots.
int BotWantsToRetreat(void* state) {
  const Bot* bot = OurBot(state);
  return bot == nullptr ? match->game.stock().wants_to_retreat(state) : bot->legs != kDuel;
}

int BotWantsToChase(void* state) {
  const Bot* bot = OurBot(state);
  return bot == nullptr ? match->game.stock().wants_to_chase(state) : bot->legs == kDuel;
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

}  // namespace openarena
