#include "mhics/tools/arena/flags/game.h"

#include <algorithm>
#include <string>

#include "mhics/tools/arena/rng.h"

namespace mhics::arena::flags {
namespace {

enum RngStream { kLaneStream, kShotStream };

// Tenths of a cell in a tick. Shooting halves either.
constexpr int kRunningPace = 8;
constexpr int kCarryingPace = 5;
constexpr int kBesideDistance = 2 * Map::kCellLength;  // Near enough to a soldier to have arrived.
constexpr double kTunnelChance = 0.2;                  // For each trip, there or back.

constexpr int kReloadTicks = kTicksPerSecond / 2;
constexpr int kSteadyTicks = 3 * kTicksPerSecond / 2;  // Gazing for so long doubles the hits.
constexpr double kHitChancePointBlank = 0.95;
constexpr double kHitChanceAtRange = 0.3;

}  // namespace

Game::Game(uint64_t seed, Colour measured) : seed_(seed) {
  for (const Colour colour : {kRed, kBlue}) flags_[colour].cell = map_.home(colour).flag_stand;
  for (int npc = 0; npc < kSoldiers; ++npc) {
    soldiers_[npc].colour = npc < kTeamSize ? measured : Other(measured);
    Spawn(npc);
  }
}

void Game::Act(int npc, const Decision& decision) {
  Soldier& soldier = soldiers_[npc];
  if (soldier.legs.Follow(decision, [](int action) { return action <= kGoToTarget; })) {
    const std::optional<Cell> destination = Destination(npc);
    soldier.began_there = destination && Arrived(npc, *destination);
  }
  soldier.gaze.Follow(decision, [](int action) { return action > kGoToTarget; });
}

// Each phase reads the state that the last one left, so that no soldier gains by its number.
void Game::Tick() {
  ++tick_;
  for (int npc = 0; npc < kSoldiers; ++npc) TurnGaze(npc);
  std::array<std::optional<Cell>, kSoldiers> destinations;
  for (int npc = 0; npc < kSoldiers; ++npc) destinations[npc] = Destination(npc);
  for (int npc = 0; npc < kSoldiers; ++npc) Walk(npc, destinations[npc]);
  Fight();
  for (const Colour colour : {kRed, kBlue}) TendFlag(colour);
  for (int medkit = 0; medkit < Map::kMedkits; ++medkit) TendMedkit(medkit);
  for (int npc = 0; npc < kSoldiers; ++npc) EndMove(npc);
  for (int npc = 0; npc < kSoldiers; ++npc) {
    if (!soldiers_[npc].alive() && tick_ >= soldiers_[npc].respawn_at) Spawn(npc);
  }
}

Totals Game::totals() const {
  Totals totals;
  for (int npc = 0; npc < kSoldiers; ++npc) {
    const Soldier& soldier = soldiers_[npc];
    const std::string side = npc < kTeamSize ? "" : "rival_";
    totals["net_captures"] += npc < kTeamSize ? soldier.captures : -soldier.captures;
    totals[side + "captures"] += soldier.captures;
    totals[side + "kills"] += soldier.kills;
    totals[side + "teammates_killed"] += soldier.teammates_killed;
    totals[side + "deaths"] += soldier.deaths;
    totals[side + "shots"] += soldier.shots;
    totals[side + "shots_at_teammates"] += soldier.shots_at_teammates;
    totals[side + "individual_" + std::to_string(npc % kTeamSize)] = soldier.score();
    totals[side + "deaths_" + std::to_string(npc % kTeamSize)] = soldier.deaths;
  }
  return totals;
}

uint64_t Game::RngKey(int npc) const { return soldiers_[npc].colour * kTeamSize + npc % kTeamSize; }

void Game::Spawn(int npc) {
  Soldier& soldier = soldiers_[npc];
  soldier.cell = map_.home(soldier.colour).spawn_points[npc % kTeamSize];
  soldier.health = kFullHealth;
  DrawLane(npc);
}

void Game::DrawLane(int npc) {
  Soldier& soldier = soldiers_[npc];
  const uint64_t trip = soldier.trips++;
  Rng rng(seed_, kLaneStream, trip * kSoldiers + RngKey(npc));
  soldier.lane =
      rng.Chance(kTunnelChance) ? Map::kTunnelLane : rng.Between(0, Map::kTunnelLane - 1);
}

std::optional<Cell> Game::NearestMedkit(const Soldier& soldier) const {
  std::optional<Cell> nearest;
  for (int i = 0; i < Map::kMedkits; ++i) {
    const int medkit = (i + soldier.colour * Map::kMedkits / 2) % Map::kMedkits;  // Own half first.
    const Cell cell = map_.medkits()[medkit];
    if (medkit_present(medkit) && (!nearest || map_.WalkingDistance(soldier.cell, cell) <
                                                   map_.WalkingDistance(soldier.cell, *nearest))) {
      nearest = cell;
    }
  }
  return nearest;
}

std::optional<Cell> Game::Destination(int npc) const {
  const Soldier& soldier = soldiers_[npc];
  const std::optional<ActionRef>& move = soldier.legs.running();
  if (!move) return std::nullopt;
  if (move->target) return soldiers_[Relative(npc, *move->target)].cell;
  const Map::Home& own = map_.home(soldier.colour);
  const Map::Home& enemy = map_.home(Other(soldier.colour));
  const Flag& prize = flags_[Other(soldier.colour)];
  switch (move->action) {
    case kGoToEnemyFlag:
      return prize.carrier == npc ? enemy.flag_stand : prize.cell;
    case kGoToEnemyFlagRoom:
      return enemy.guard_post;
    case kGoToEnemyBase:
      return enemy.capture_point;
    case kGoToOwnFlagRoom:
      return own.guard_post;
    case kGoToOwnBase:
      return own.capture_point;
    default:
      return NearestMedkit(soldier);
  }
}

bool Game::Arrived(int npc, Cell destination) const {
  const Soldier& soldier = soldiers_[npc];
  const std::optional<ActionRef>& move = soldier.legs.running();
  const std::optional<int>& carrier = flags_[Other(soldier.colour)].carrier;
  const bool follows =
      move && (move->target || (move->action == kGoToEnemyFlag && carrier && carrier != npc));
  return follows ? map_.WalkingDistance(soldier.cell, destination) <= kBesideDistance
                 : soldier.cell == destination;
}

void Game::Walk(int npc, std::optional<Cell> destination) {
  Soldier& soldier = soldiers_[npc];
  if (!destination || Arrived(npc, *destination)) {
    soldier.walking = false;
    soldier.stride = 0;
    return;
  }
  const int pace = flags_[Other(soldier.colour)].carrier == npc ? kCarryingPace : kRunningPace;
  const Map::Step step = map_.StepTowards(soldier.cell, *destination, soldier.colour, soldier.lane);
  soldier.walking = true;
  soldier.heading_x = Map::X(step.to) - Map::X(soldier.cell);
  soldier.heading_y = Map::Y(step.to) - Map::Y(soldier.cell);
  soldier.stride += soldier.shooting ? pace / 2 : pace;
  if (soldier.stride < step.length) return;
  soldier.stride -= step.length;
  soldier.cell = step.to;
}

void Game::EndMove(int npc) {
  Soldier& soldier = soldiers_[npc];
  const int ticks = soldier.legs.Tick();
  const std::optional<Cell> destination = Destination(npc);
  if (!destination || !Arrived(npc, *destination)) return;
  if (!soldier.began_there || ticks >= kStandTicks) soldier.legs.Finish();
}

void Game::TurnGaze(int npc) {
  Soldier& soldier = soldiers_[npc];
  const std::optional<ActionRef>& gaze = soldier.gaze.running();
  std::optional<int> aims_at;
  if (gaze && gaze->target) aims_at = Relative(npc, *gaze->target);
  if (aims_at != soldier.aims_at) soldier.aim_ticks = 0;
  soldier.aims_at = aims_at;
  soldier.shooting = gaze && gaze->action == kShoot;
}

// Works one soldier's gaze and gun for a tick. Returns whether it hits what it aims at.
bool Game::Fire(int npc) {
  Soldier& soldier = soldiers_[npc];
  const int ticks = soldier.gaze.Tick();
  if (ticks == 0 || !soldier.aims_at) return false;
  const Soldier& target = soldiers_[*soldier.aims_at];
  const std::optional<int> distance = map_.SightDistance(soldier.cell, target.cell);
  soldier.aim_ticks = distance ? std::min(soldier.aim_ticks + 1, kSteadyTicks) : 0;
  if (!soldier.shooting) {
    if (ticks >= kLookTicks) soldier.gaze.Finish();
    return false;
  }
  if (!distance || tick_ < soldier.reloaded_at) return false;
  soldier.reloaded_at = tick_ + kReloadTicks;
  ++soldier.shots;
  if (target.colour == soldier.colour) ++soldier.shots_at_teammates;
  const double steadiness = 0.5 + 0.5 * soldier.aim_ticks / kSteadyTicks;
  const double chance = kHitChancePointBlank -
                        (kHitChancePointBlank - kHitChanceAtRange) * *distance / Map::kSightRange;
  const uint64_t shot = static_cast<uint64_t>(tick_) * kSoldiers + RngKey(npc);
  return Rng(seed_, kShotStream, shot).Chance(steadiness * chance);
}

// All shots of a tick land together, so two soldiers can kill each other.
void Game::Fight() {
  std::array<int, kSoldiers> damage{};
  std::array<int, kSoldiers> hit_by{};
  for (int npc = 0; npc < kSoldiers; ++npc) {
    const std::optional<int> target = soldiers_[npc].aims_at;
    if (!Fire(npc) || !target) continue;
    // A kill goes to an enemy rather than a teammate, if both hit.
    if (damage[*target] == 0 || soldiers_[npc].colour != soldiers_[*target].colour)
      hit_by[*target] = npc;
    damage[*target] += kShotDamage;
  }
  for (int npc = 0; npc < kSoldiers; ++npc) {
    if (damage[npc] == 0) continue;
    soldiers_[npc].health = std::max(0, soldiers_[npc].health - damage[npc]);
    if (!soldiers_[npc].alive()) Kill(npc, hit_by[npc]);
  }
}

void Game::Kill(int victim, int killer) {
  Soldier& dead = soldiers_[victim];
  ++dead.deaths;
  ++(soldiers_[killer].colour == dead.colour ? soldiers_[killer].teammates_killed
                                             : soldiers_[killer].kills);
  if (Flag& prize = flags_[Other(dead.colour)]; prize.carrier == victim) {
    prize = {.cell = dead.cell, .returns_at = tick_ + kFlagReturnTicks};
  }
  dead.cell = map_.home(dead.colour).spawn_points[victim % kTeamSize];
  dead.shooting = false;
  dead.respawn_at = tick_ + kRespawnTicks;
  for (int npc = 0; npc < kSoldiers; ++npc) {
    Soldier& soldier = soldiers_[npc];
    const auto id = static_cast<uint64_t>(Relative(npc, victim));
    for (ActionTimer* timer : {&soldier.legs, &soldier.gaze}) {
      const std::optional<ActionRef>& action = timer->running();
      if (action && (npc == victim || action->target == id)) timer->Finish();
    }
  }
}

void Game::TendFlag(Colour colour) {
  Flag& flag = flags_[colour];
  const Flag at_home = {.cell = map_.home(colour).flag_stand};
  if (flag.returns_at == tick_) flag = at_home;
  for (int npc = 0; npc < kSoldiers && !flag.carrier; ++npc) {
    Soldier& soldier = soldiers_[npc];
    if (soldier.colour == colour || !soldier.alive() || soldier.cell != flag.cell) continue;
    flag = {.carrier = npc};
    DrawLane(npc);
    const std::optional<ActionRef>& move = soldier.legs.running();
    if (move && move->action == kGoToEnemyFlag) soldier.legs.Finish();
  }
  if (!flag.carrier) return;
  const int carrier = *flag.carrier;
  flag.cell = soldiers_[carrier].cell;
  if (flag.cell != map_.home(Other(colour)).capture_point) return;
  ++soldiers_[carrier].captures;
  DrawLane(carrier);
  flag = at_home;
}

void Game::TendMedkit(int medkit) {
  if (!medkit_present(medkit)) return;
  for (Soldier& soldier : soldiers_) {
    if (soldier.cell != map_.medkits()[medkit] || soldier.health == kFullHealth) continue;
    soldier.health = std::min(kFullHealth, soldier.health + kMedkitHealth);
    medkit_back_at_[medkit] = tick_ + kMedkitReturnTicks;
    const std::optional<ActionRef>& move = soldier.legs.running();
    if (move && move->action == kGoToMedkit) soldier.legs.Finish();
  }
}

}  // namespace mhics::arena::flags
