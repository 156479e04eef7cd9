#include "merit.h"

namespace openarena {
namespace {

constexpr double kCapture = 1;
constexpr double kFrag = 0.05;  // And as much less for a death.
constexpr double kCarrierFrag = 0.25;
constexpr double kReturn = 0.25;
constexpr double kFreshlyTaken = 0.2;
constexpr double kBroughtHome = 0.6;  // It still has to outlast the enemy's carrier.

}  // namespace

double MeritBetween(const Scene& before, const Scene& after, int client) {
  const Player& was = before.players[client];
  const Player& is = after.players[client];
  double merit = kCapture * (is.captures - was.captures) - kFrag * (is.deaths - was.deaths);
  for (int other = 0; other < kPlayers; ++other) {
    const Player& victim = after.players[other];
    if (victim.colour != is.colour && victim.deaths > before.players[other].deaths &&
        victim.last_attacker == client) {
      merit += before.players[other].carrying ? kCarrierFrag : kFrag;
    }
  }
  // The game gives a point to whoever returns the flag.
  if (before.flags[is.colour] == FlagStatus::kDropped &&
      after.flags[is.colour] == FlagStatus::kHome && is.score > was.score) {
    merit += kReturn;
  }
  return merit;
}

double WorthOfCarrying(double advance) {
  return kBroughtHome + (kFreshlyTaken - kBroughtHome) * advance;
}

}  // namespace openarena
