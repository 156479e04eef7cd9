#include "mhics/tools/arena/script.h"

#include <algorithm>
#include <bitset>
#include <limits>
#include <utility>

#include "mhics/tools/arena/luck.h"

namespace mhics::arena {
namespace {

using Resources = std::bitset<kMaxResources>;

bool Contains(std::span<const ActionRef> actions, const ActionRef& action) {
  return std::find(actions.begin(), actions.end(), action) != actions.end();
}

int Band(const PerceptionSpec& perception, double value) {
  if (perception.kind != PerceptionKind::kBands) return static_cast<int>(value);
  return static_cast<int>(std::count_if(perception.cuts.begin(), perception.cuts.end(),
                                        [value](double cut) { return value >= cut; }));
}

class ScriptDriver final : public Driver {
 public:
  ScriptDriver(std::shared_ptr<const Archetype> archetype,
               std::vector<std::unique_ptr<Script>> scripts)
      : archetype_(std::move(archetype)), spec_(archetype_->spec()), players_(scripts.size()) {
    for (const ActionSpec& action : spec_.actions) {
      Resources& uses = uses_.emplace_back();
      for (const int resource : action.uses) uses.set(resource);
    }
    for (size_t i = 0; i < scripts.size(); ++i) {
      players_[i].script = std::move(scripts[i]);
      players_[i].sight.perceptions.resize(spec_.perceptions.size());
      players_[i].sight.needs.resize(spec_.motivations.size());
      players_[i].ready_at.resize(spec_.actions.size(), std::numeric_limits<double>::lowest());
    }
  }

  const std::shared_ptr<const Archetype>& archetype() const override { return archetype_; }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t i = 0; i < players_.size(); ++i) {
      Player& player = players_[i];
      decisions[i].actions.clear();
      decisions[i].stopped.clear();
      Perceive(observations[i], player.sight);
      EndActions(observations[i], player, decisions[i]);
      ListCandidates(observations[i], player);
      wishes_.clear();
      player.script->Choose(player.sight, wishes_);
      Grant(player, decisions[i]);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Knowledge>> Finish() override { return std::vector<Knowledge>(); }

 private:
  struct Player {
    std::unique_ptr<Script> script;
    Sight sight;
    std::vector<double> ready_at;  // When each action's cooldown ends.
  };

  void Perceive(const Observation& seen, Sight& sight) const {
    sight.time = seen.time;
    for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
      const uint32_t key = seen.perceptions.keys[i];
      sight.perceptions[key] = Band(spec_.perceptions[key], seen.perceptions.values[i]);
    }
    for (size_t i = 0; i < seen.signals.keys.size(); ++i) {
      const uint32_t key = seen.signals.keys[i];
      if (static_cast<SignalField>(key % kSignalFields) == SignalField::kNeed) {
        sight.needs[key / kSignalFields] = seen.signals.values[i];
      }
    }
    const size_t width = spec_.target_perceptions.size();
    sight.targets.assign(seen.targets.begin(), seen.targets.end());
    sight.target_perceptions.assign(seen.targets.size() * width, 0);
    size_t entry = 0;
    for (size_t target = 0; target < seen.targets.size(); ++target) {
      for (const size_t end = entry + seen.target_sizes[target]; entry < end; ++entry) {
        const uint32_t key = seen.target_perceptions.keys[entry];
        sight.target_perceptions[target * width + key] =
            Band(spec_.target_perceptions[key], seen.target_perceptions.values[entry]);
      }
    }
  }

  static bool Possible(const Observation& seen, const ActionRef& action) {
    if (action.target &&
        std::find(seen.targets.begin(), seen.targets.end(), *action.target) == seen.targets.end()) {
      return false;
    }
    return !Contains(seen.unavailable, action) && !Contains(seen.unavailable, {action.action});
  }

  void StartCooldown(Player& player, int action) const {
    player.ready_at[action] = player.sight.time + spec_.actions[action].cooldown;
  }

  void EndActions(const Observation& seen, Player& player, Decision& decision) const {
    std::erase_if(player.sight.running, [&](const ActionRef& action) {
      const bool finished = Contains(seen.finished, action);
      if (!finished && Possible(seen, action)) return false;
      if (!finished) decision.stopped.push_back(action);
      StartCooldown(player, action.action);
      return true;
    });
  }

  void ListCandidates(const Observation& seen, Player& player) const {
    std::vector<ActionRef>& candidates = player.sight.candidates;
    candidates.clear();
    for (int action = 0; action < std::ssize(spec_.actions); ++action) {
      if (seen.time < player.ready_at[action] || Contains(seen.unavailable, {action})) continue;
      if (!spec_.actions[action].takes_target) {
        candidates.push_back({action});
        continue;
      }
      for (const uint64_t target : seen.targets) {
        if (!Contains(seen.unavailable, {action, target})) candidates.push_back({action, target});
      }
    }
  }

  // Moving a running action to another target would restart it within its own cooldown.
  bool RestartsTooSoon(const Sight& sight, const ActionRef& wish) const {
    if (spec_.actions[wish.action].cooldown == 0) return false;
    return std::any_of(sight.running.begin(), sight.running.end(), [&](const ActionRef& running) {
      return running.action == wish.action && running != wish;
    });
  }

  void Grant(Player& player, Decision& decision) const {
    Sight& sight = player.sight;
    Resources taken;
    for (const ActionRef& wish : wishes_) {
      if ((taken & uses_[wish.action]).any() || !Contains(sight.candidates, wish) ||
          RestartsTooSoon(sight, wish)) {
        continue;
      }
      taken |= uses_[wish.action];
      decision.actions.push_back({.ref = wish, .started = !sight.Runs(wish)});
    }
    for (const ActionRef& running : sight.running) {
      if (std::any_of(decision.actions.begin(), decision.actions.end(),
                      [&](const ChosenAction& chosen) { return chosen.ref == running; })) {
        continue;
      }
      decision.stopped.push_back(running);
      StartCooldown(player, running.action);
    }
    std::sort(decision.actions.begin(), decision.actions.end(),
              [](const ChosenAction& a, const ChosenAction& b) { return a.ref < b.ref; });
    std::sort(decision.stopped.begin(), decision.stopped.end());
    sight.running.clear();
    for (const ChosenAction& chosen : decision.actions) sight.running.push_back(chosen.ref);
  }

  std::shared_ptr<const Archetype> archetype_;
  const ArchetypeSpec& spec_;
  std::vector<Resources> uses_;  // By action.
  std::vector<Player> players_;
  std::vector<ActionRef> wishes_;
};

class RandomScript final : public Script {
 public:
  RandomScript(uint64_t seed, int npc) : luck_(seed, kLuckKind, npc) {}

  void Choose(const Sight& sight, std::vector<ActionRef>& wishes) override {
    wishes = sight.running;
    const int first = static_cast<int>(wishes.size());
    for (const ActionRef& candidate : sight.candidates) {
      wishes.push_back(candidate);
      std::swap(wishes.back(), wishes[luck_.Between(first, static_cast<int>(wishes.size()) - 1)]);
    }
  }

 private:
  static constexpr uint64_t kLuckKind = 1000;  // Apart from every world's.

  Luck luck_;
};

}  // namespace

bool Sight::Runs(const ActionRef& action) const { return Contains(running, action); }

std::unique_ptr<Driver> MakeScriptDriver(std::shared_ptr<const Archetype> archetype,
                                         std::vector<std::unique_ptr<Script>> scripts) {
  return std::make_unique<ScriptDriver>(std::move(archetype), std::move(scripts));
}

std::unique_ptr<Script> MakeRandomScript(uint64_t seed, int npc) {
  return std::make_unique<RandomScript>(seed, npc);
}

}  // namespace mhics::arena
