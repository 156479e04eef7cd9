#include "mhics/tools/arena/script.h"

#include <algorithm>
#include <bitset>
#include <limits>
#include <utility>

#include "mhics/tools/arena/rng.h"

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
  ScriptDriver(std::shared_ptr<const Archetype> original, const ScriptMaker& make, uint64_t seed,
               int npcs, int seconds)
      : Driver(std::move(original)), spec_(archetype()->spec()), players_(npcs) {
    for (const ActionSpec& action : spec_.actions) {
      Resources& uses = uses_.emplace_back();
      for (const int resource : action.uses) uses.set(resource);
    }
    for (int i = 0; i < npcs; ++i) {
      players_[i].script = make(seed, i, seconds);
      players_[i].input.perceptions.resize(spec_.perceptions.size());
      players_[i].input.numbers.resize(spec_.perceptions.size());
      players_[i].input.needs.resize(spec_.motivations.size());
      players_[i].input.scores.resize(spec_.motivations.size());
      players_[i].ready_at.resize(spec_.actions.size(), std::numeric_limits<double>::lowest());
    }
  }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t i = 0; i < players_.size(); ++i) {
      Player& player = players_[i];
      decisions[i].actions.clear();
      decisions[i].stopped.clear();
      Perceive(observations[i], player.input);
      EndActions(observations[i], player, decisions[i]);
      ListCandidates(observations[i], player);
      choices_.clear();
      player.script(player.input, choices_);
      Grant(player, decisions[i]);
    }
    return absl::OkStatus();
  }

 private:
  struct Player {
    Script script;
    ScriptInput input;
    std::vector<double> ready_at;  // When each action's cooldown ends.
  };

  void Perceive(const Observation& seen, ScriptInput& input) const {
    input.time = seen.time;
    input.reset = seen.reset;
    input.finished.assign(seen.finished.begin(), seen.finished.end());
    for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
      const uint32_t key = seen.perceptions.keys[i];
      input.numbers[key] = seen.perceptions.values[i];
      input.perceptions[key] = Band(spec_.perceptions[key], input.numbers[key]);
    }
    for (size_t i = 0; i < seen.signals.keys.size(); ++i) {
      const uint32_t key = seen.signals.keys[i];
      const auto field = static_cast<SignalField>(key % kSignalFields);
      if (field == SignalField::kNeed) input.needs[key / kSignalFields] = seen.signals.values[i];
      if (field == SignalField::kOwn) input.scores[key / kSignalFields] = seen.signals.values[i];
    }
    const size_t width = spec_.target_perceptions.size();
    input.targets.assign(seen.targets.begin(), seen.targets.end());
    input.target_perceptions.assign(seen.targets.size() * width, 0);
    input.target_numbers.assign(seen.targets.size() * width, 0);
    size_t entry = 0;
    for (size_t target = 0; target < seen.targets.size(); ++target) {
      for (const size_t end = entry + seen.target_sizes[target]; entry < end; ++entry) {
        const uint32_t key = seen.target_perceptions.keys[entry];
        input.target_numbers[target * width + key] = seen.target_perceptions.values[entry];
        input.target_perceptions[target * width + key] =
            Band(spec_.target_perceptions[key], seen.target_perceptions.values[entry]);
      }
    }
  }

  static bool Possible(const Observation& seen, const ActionRef& action) {
    const bool present = !action.target || std::ranges::count(seen.targets, *action.target) > 0;
    return present && !Lists(seen.unavailable, action);
  }

  void StartCooldown(Player& player, int action) const {
    player.ready_at[action] = player.input.time + spec_.actions[action].cooldown;
  }

  void EndActions(const Observation& seen, Player& player, Decision& decision) const {
    std::erase_if(player.input.running, [&](const ActionRef& action) {
      const bool finished = Contains(seen.finished, action);
      if (!finished && !seen.reset && Possible(seen, action)) return false;
      if (!finished) decision.stopped.push_back(action);
      StartCooldown(player, action.action);
      return true;
    });
    if (seen.reset) std::ranges::fill(player.ready_at, seen.time);
  }

  void ListCandidates(const Observation& seen, Player& player) const {
    std::vector<ActionRef>& candidates = player.input.candidates;
    candidates.clear();
    for (int action = 0; action < std::ssize(spec_.actions); ++action) {
      if (!spec_.actions[action].steps.empty()) continue;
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
  bool RestartsTooSoon(const ScriptInput& input, const ActionRef& choice) const {
    if (spec_.actions[choice.action].cooldown == 0) return false;
    return std::any_of(input.running.begin(), input.running.end(), [&](const ActionRef& running) {
      return running.action == choice.action && running != choice;
    });
  }

  void Grant(Player& player, Decision& decision) const {
    ScriptInput& input = player.input;
    Resources taken;
    for (const ActionRef& choice : choices_) {
      if ((taken & uses_[choice.action]).any() || !Contains(input.candidates, choice) ||
          RestartsTooSoon(input, choice)) {
        continue;
      }
      taken |= uses_[choice.action];
      decision.actions.push_back({.ref = choice, .started = !input.Runs(choice)});
    }
    for (const ActionRef& running : input.running) {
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
    input.running.clear();
    for (const ChosenAction& chosen : decision.actions) input.running.push_back(chosen.ref);
  }

  const ArchetypeSpec& spec_;
  std::vector<Resources> uses_;  // By action.
  std::vector<Player> players_;
  std::vector<ActionRef> choices_;
};

}  // namespace

bool ScriptInput::Runs(const ActionRef& action) const { return Contains(running, action); }

std::unique_ptr<Driver> MakeScriptDriver(std::shared_ptr<const Archetype> archetype,
                                         const ScriptMaker& make, uint64_t seed, int npcs,
                                         int seconds) {
  return std::make_unique<ScriptDriver>(std::move(archetype), make, seed, npcs, seconds);
}

Script MakeRandomScript(uint64_t seed, int slot, int /*seconds*/) {
  constexpr uint64_t kStream = 1000;  // Distinct from every world's.
  return [rng = Rng(seed, kStream, slot)](const ScriptInput& input,
                                          std::vector<ActionRef>& choices) mutable {
    choices = input.running;
    const int first = static_cast<int>(choices.size());
    for (const ActionRef& candidate : input.candidates) {
      choices.push_back(candidate);
      std::swap(choices.back(), choices[rng.Between(first, static_cast<int>(choices.size()) - 1)]);
    }
  };
}

}  // namespace mhics::arena
