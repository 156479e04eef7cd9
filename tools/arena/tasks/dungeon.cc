// Dungeon and boss: one party of players after another pulls a pack of three mobs, or a boss. The
// world sends only facts. Phases, timers and the choice of targets are left to whoever plays.

#include <functional>
#include <utility>

#include "mhics/tools/arena/dungeon/fight.h"
#include "mhics/tools/arena/dungeon/scripts.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace dungeon {
namespace {

constexpr int kRespawnSeconds = 5;
constexpr int kManaPerSecond = 2;

struct Encounter {
  std::vector<MobKind> mobs;
  int patience;  // These two are as in Fight.
  bool timid;
  bool wards = false;  // From half time on.
};

class DungeonWorld final : public World {
 public:
  DungeonWorld(Encounter encounter, double gear, uint64_t seed, int seconds)
      : encounter_(std::move(encounter)),
        gear_(gear),
        outcomes_(encounter_.mobs.size()),
        seed_(seed),
        half_time_(int64_t{seconds} / 2 * kTicksPerSecond) {
    Spawn();
  }

  void Observe(int npc, ObservationBuilder& seen) override {
    Mob& mob = fight_.mobs[npc];
    if (std::exchange(newborn_[npc], 0) != 0) seen.Reset();
    if (const std::optional<bool> won = std::exchange(outcomes_[npc], {})) seen.Outcome(*won);
    seen.Perceive(kHealth, mob.percent()).Perceive(kMana, mob.mana).Perceive(kFromHome, mob.x);
    seen.Signal(0, SignalField::kOwn, mob.output);
    mob.body.Report(seen);
    mob.voice.Report(seen);
    const bool fighting = respawn_in_ == 0 && mob.alive();
    if (fighting) ObserveTargets(mob, seen);
    for (int action = 0; action < std::ssize(mob.abilities); ++action) {
      const Ability ability = mob.abilities[action];
      if (!fighting || !CanUse(fight_, mob, ability)) {
        seen.Unavailable({action});
      } else if (kRules[ability].range > 0) {
        for (const uint64_t target : seen.View().targets) {
          if (!CanTarget(fight_, mob, ability, target)) seen.Unavailable({action, target});
        }
      }
    }
  }

  void Act(int npc, const Decision& decision) override {
    Mob& mob = fight_.mobs[npc];
    const auto spoken = [&](int action) {
      return mob.abilities[action] == kShout || mob.abilities[action] == kTaunt;
    };
    mob.voice.Follow(decision, spoken);
    mob.body.Follow(decision, std::not_fn(spoken));
  }

  void Tick() override {
    if (respawn_in_ == 0) {
      for (Mob& mob : fight_.mobs) TickMob(fight_, mob);
    }
    if (++tick_ % kTicksPerSecond != 0) return;
    if (respawn_in_ == 0) {
      PassSecond();
    } else if (--respawn_in_ == 0) {
      Spawn();
    }
  }

  Totals totals() const override {
    return {{"pulls", pulls_}, {"wins", wins_}, {"seconds", seconds_}, {"kills", kills_}};
  }

 private:
  void Spawn() {
    fight_ = {.patience = encounter_.patience,
              .timid = encounter_.timid,
              .warded = encounter_.wards && tick_ >= half_time_};
    for (const MobKind& kind : encounter_.mobs) {
      fight_.mobs.push_back({{.role = kind.role, .full_health = kind.health}, kind.abilities});
    }
    GatherParty(fight_, Rng(seed_, 0, pulls_));
    fight_.gear *= gear_;
    newborn_.assign(fight_.mobs.size(), 1);
  }

  void ObserveTargets(const Mob& mob, ObservationBuilder& seen) const {
    const auto add = [&](uint64_t id, const Unit& unit, int threat, bool casting, Role attacking) {
      seen.AddTarget(id).PerceiveTarget(kEnemy, id < kPlayers ? 1 : 0);
      seen.PerceiveTarget(kRole, unit.role).PerceiveTarget(kTargetHealth, unit.percent());
      seen.PerceiveTarget(kDistance, mob.DistanceTo(unit)).PerceiveTarget(kThreat, threat);
      seen.PerceiveTarget(kCasting, casting ? 1 : 0).PerceiveTarget(kAttacking, attacking);
    };
    for (int i = 0; i < kPlayers; ++i) {
      const Player& player = fight_.players[i];
      if (player.present()) add(i, player, mob.threat[i], player.cast_left > 0, player.attacking);
    }
    // Nothing of what allies are doing, so that no mob's frame depends on another's last reply.
    for (size_t i = 0; i < fight_.mobs.size(); ++i) {
      if (fight_.mobs[i].alive()) add(IdOfMob(i), fight_.mobs[i], 0, false, kNobody);
    }
  }

  void PassSecond() {
    PlayParty(fight_);
    ++fight_.second;
    const auto regain = [](Unit& unit) {
      unit.mana = std::min(kFullMana, unit.mana + kManaPerSecond);
    };
    std::ranges::for_each(fight_.players, regain);
    std::ranges::for_each(fight_.mobs, regain);
    const bool standing = std::ranges::any_of(fight_.mobs, &Unit::alive);
    if (standing && std::ranges::any_of(fight_.players, &Player::present)) return;
    ++pulls_;
    std::ranges::fill(outcomes_, standing);
    wins_ += standing ? 1 : 0;
    seconds_ += fight_.second;
    kills_ += std::ranges::count(fight_.players, false, &Unit::alive);
    respawn_in_ = kRespawnSeconds;
  }

  Encounter encounter_;
  double gear_;
  std::vector<std::optional<bool>> outcomes_;  // By mob: one that it has yet to be told.
  uint64_t seed_;
  int64_t half_time_;  // A tick.
  Fight fight_;
  std::vector<uint8_t> newborn_;  // By mob: it has had no frame yet.
  int respawn_in_ = 0;            // 0 during a fight.
  int64_t tick_ = 0;
  // Of the pulls that have ended.
  int64_t pulls_ = 0;
  int64_t wins_ = 0;
  int64_t seconds_ = 0;
  int64_t kills_ = 0;
};

Task EncounterTask(const char* name, const Encounter& encounter) {
  const auto with_gear = [encounter](double gear, uint64_t seed, int seconds) {
    return std::make_unique<DungeonWorld>(encounter, gear, seed, seconds);
  };
  return {
      .name = name,
      .score_meaning = "the share of pulls in which the players die or are driven off",
      .npcs = static_cast<int>(encounter.mobs.size()),
      .make_world = std::bind_front(with_gear, 1.0),
      .with_gear = with_gear,
      .metrics = {{.name = "score", .total = "wins", .per = "pulls"},
                  {.name = "pulls", .total = "pulls", .decimals = 0},
                  {.name = "fight_seconds", .total = "seconds", .per = "pulls", .decimals = 1},
                  {.name = "kills_a_pull", .total = "kills", .per = "pulls", .decimals = 2}},
  };
}

Task PackTask(const char* name, bool wards) {
  Task task = EncounterTask(name, {.mobs = Pack(), .patience = 45, .timid = true, .wards = wards});
  task.archetype_files = {"tasks/dungeon_tank.yaml", "tasks/dungeon_healer.yaml",
                          "tasks/dungeon_caster.yaml"};
  task.brains = BrainKind::kShared;
  task.reference = MakePackScript;
  task.dynamic_script = MakeDynamicScript;
  return task;
}

}  // namespace
}  // namespace dungeon

Task DungeonTask() { return dungeon::PackTask("dungeon", /*wards=*/false); }
Task WardTask() { return dungeon::PackTask("ward", /*wards=*/true); }

Task BossTask() {
  Task task =
      dungeon::EncounterTask("boss", {.mobs = {dungeon::Boss()}, .patience = 150, .timid = false});
  task.archetype_files = {"tasks/dungeon_boss.yaml"};
  task.hours = 24;
  task.reference = dungeon::MakeBossScript;
  return task;
}

}  // namespace mhics::arena
