// What a soldier is told of the game.

#include <algorithm>
#include <limits>

#include "mhics/tools/arena/flags/game.h"

namespace mhics::arena::flags {
namespace {

constexpr int kHearingDistance = 3 * Map::kCellLength;  // Within it, direction does not matter.
constexpr int kNearDistance = 6 * Map::kCellLength;
constexpr int kWeakBelow = 35;

double Truth(bool holds) { return holds ? 1 : 0; }

bool Attacks(const Soldier& soldier, int npc) { return soldier.shooting && soldier.aims_at == npc; }

}  // namespace

void Game::Observe(int npc, ObservationBuilder& seen) {
  Soldier& soldier = soldiers_[npc];
  soldier.legs.Report(seen);
  soldier.gaze.Report(seen);

  bool teammate_near = false;
  for (int other = 0; other < kSoldiers; ++other) {
    const Soldier& mate = soldiers_[other];
    teammate_near |= other != npc && mate.colour == soldier.colour && mate.alive() &&
                     map_.WalkingDistance(soldier.cell, mate.cell) <= kNearDistance;
  }
  const Flag& prize = flags_[Other(soldier.colour)];
  seen.Perceive(kCarryingFlag, Truth(prize.carrier == npc));
  seen.Perceive(kTeammateHasFlag, Truth(prize.carrier && prize.carrier != npc));
  seen.Perceive(kEnemyHasFlag, Truth(flags_[soldier.colour].carrier.has_value()));
  seen.Perceive(kEnemyFlagAtHome, Truth(prize.at_home()));
  seen.Perceive(kTeammateNear, Truth(teammate_near));
  seen.Perceive(kZone, Map::ZoneOf(soldier.cell, soldier.colour));
  seen.Perceive(kHealth, soldier.health);
  seen.Perceive(kEnemiesSeen, soldier.alive() ? ObserveTargets(npc, seen) : 0);
  ObserveScores(npc, seen);

  if (!soldier.alive()) {
    for (int move = kGoToEnemyFlag; move < kGoToTarget; ++move) seen.Unavailable({move});
  } else if (soldier.health == kFullHealth || !NearestMedkit(soldier)) {
    seen.Unavailable({kGoToMedkit});
  }
}

// For a soldier in line of sight. A gaze narrows the view to 45 degrees either side of its target,
// a walker sees what is not behind it, and a soldier who stands with a free gaze looks all round.
bool Game::Notices(int npc, int other, int distance) const {
  const Soldier& soldier = soldiers_[npc];
  if (distance <= kHearingDistance || Attacks(soldiers_[other], npc)) return true;
  const int x = Map::X(soldiers_[other].cell) - Map::X(soldier.cell);
  const int y = Map::Y(soldiers_[other].cell) - Map::Y(soldier.cell);
  if (!soldier.aims_at || !soldiers_[*soldier.aims_at].alive()) {
    return !soldier.walking || x * soldier.heading_x + y * soldier.heading_y >= 0;
  }
  const int gaze_x = Map::X(soldiers_[*soldier.aims_at].cell) - Map::X(soldier.cell);
  const int gaze_y = Map::Y(soldiers_[*soldier.aims_at].cell) - Map::Y(soldier.cell);
  return x * gaze_x + y * gaze_y >= std::abs(x * gaze_y - y * gaze_x);
}

// Returns how many of the targets are enemies.
int Game::ObserveTargets(int npc, ObservationBuilder& seen) const {
  const Soldier& soldier = soldiers_[npc];
  int enemies = 0;
  for (int id = 0; id < kSoldiers; ++id) {
    const int other = Relative(npc, id);
    const Soldier& target = soldiers_[other];
    if (other == npc || !target.alive()) continue;
    const std::optional<int> distance = map_.SightDistance(soldier.cell, target.cell);
    if (!distance || !Notices(npc, other, *distance)) continue;
    if (target.colour != soldier.colour) ++enemies;
    seen.AddTarget(id);
    seen.PerceiveTarget(kTeammate, Truth(target.colour == soldier.colour));
    seen.PerceiveTarget(kTargetCarryingFlag, Truth(flags_[Other(target.colour)].carrier == other));
    seen.PerceiveTarget(kNear, Truth(*distance <= kNearDistance));
    seen.PerceiveTarget(kWeak, Truth(target.health < kWeakBelow));
    seen.PerceiveTarget(kAttackingMe, Truth(Attacks(target, npc)));
  }
  return enemies;
}

// The best opponent is judged for each score apart. One opponent for both would make the deaths
// leap whenever another took the lead.
void Game::ObserveScores(int npc, ObservationBuilder& seen) const {
  const Soldier& soldier = soldiers_[npc];
  std::array<int, 2> captures{};
  int best_score = std::numeric_limits<int>::min();
  int fewest_deaths = std::numeric_limits<int>::max();
  for (const Soldier& other : soldiers_) {
    captures[other.colour] += other.captures;
    if (other.colour == soldier.colour) continue;
    best_score = std::max(best_score, other.score());
    fewest_deaths = std::min(fewest_deaths, other.deaths);
  }
  seen.Signal(kCollective, SignalField::kOwn, kCapturePoints * captures[soldier.colour]);
  seen.Signal(kCollective, SignalField::kRival, kCapturePoints * captures[Other(soldier.colour)]);
  seen.Signal(kIndividual, SignalField::kOwn, soldier.score());
  seen.Signal(kIndividual, SignalField::kRival, best_score);
  seen.Signal(kSurvival, SignalField::kOwn, fewest_deaths);
  seen.Signal(kSurvival, SignalField::kRival, soldier.deaths);
}

}  // namespace mhics::arena::flags
