#include "mhics/arena/plan.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "mhics/arena/interpreter.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"

namespace mhics::arena {
namespace {

// The first two in the order of Learner.
enum Player { kActorCritic, kPaper, kPaperRepaired, kScripted, kRandom };

std::vector<std::string> PlayerNames() {
  return {"actor_critic", "paper", "paper_repaired", "scripted", "random"};
}

// In the order of Mode.
std::vector<std::string> ModeNames() { return {"discover", "tune", "frozen"}; }

// The position of each of `chosen` in `names`; or just `otherwise`, if nothing was chosen.
absl::StatusOr<std::vector<int>> Choose(const std::string& kind,
                                        const std::vector<std::string>& chosen,
                                        const std::vector<std::string>& names, int otherwise) {
  std::vector<int> positions;
  for (const std::string& name : chosen) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) return absl::InvalidArgumentError(UnknownName(kind, name, names));
    if (std::count(chosen.begin(), chosen.end(), name) > 1) {
      return absl::InvalidArgumentError(absl::StrCat(kind, " ", Quoted(name), " is given twice"));
    }
    positions.push_back(static_cast<int>(found - names.begin()));
  }
  if (positions.empty()) positions.push_back(otherwise);
  return positions;
}

absl::Status CheckRange(const char* option, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(option, " must be from ", FormatNumber(low),
                                                 " to ", FormatNumber(high), ", not ", value));
}

absl::StatusOr<const Opponent*> FindOpponent(const Task& task, const std::string& name) {
  if (name.empty()) return task.opponents.empty() ? nullptr : &task.opponents.front();
  std::vector<std::string> names;
  for (const Opponent& opponent : task.opponents) {
    if (opponent.name == name) return &opponent;
    names.push_back(opponent.name);
  }
  return absl::InvalidArgumentError(names.empty() ? "task " + task.name + " has no opponent"
                                                  : UnknownName("opponent", name, names));
}

absl::StatusOr<std::shared_ptr<const Archetype>> BaseArchetype(const Plan& plan, const Task& task) {
  absl::StatusOr<std::shared_ptr<const Archetype>> original = TaskArchetype(task);
  if (!original.ok() || plan.archetype_file.empty()) return original;
  absl::StatusOr<std::shared_ptr<const Archetype>> own = LoadArchetype(plan.archetype_file);
  if (!own.ok()) return own;
  const absl::Status status = CheckVariant(**original, **own);
  if (status.ok()) return own;
  return absl::InvalidArgumentError(absl::StrCat(plan.archetype_file, " does not fit the task ",
                                                 task.name, ": ", status.message()));
}

absl::Status AddContenders(const Plan& plan, const Archetype& base, Experiment& experiment) {
  const LearningSpec& learning = base.spec().learning;
  const absl::StatusOr<std::vector<int>> players =
      Choose("learner", plan.learners, PlayerNames(), static_cast<int>(learning.learner));
  if (!players.ok()) return players.status();
  const absl::StatusOr<std::vector<int>> modes =
      Choose("mode", plan.modes, ModeNames(), static_cast<int>(learning.mode));
  if (!modes.ok()) return modes.status();

  const ScriptMaker random = [](uint64_t seed, int slot, int) {
    return MakeRandomScript(seed, slot);
  };
  for (const int player : *players) {
    if (player == kScripted || player == kRandom) {
      experiment.contenders.push_back(
          {.learner = PlayerNames()[player],
           .script = player == kRandom ? random : experiment.task->reference});
      continue;
    }
    Variant variant = plan.variant;
    variant.learner = player == kActorCritic ? Learner::kActorCritic : Learner::kPaper;
    if (player == kPaperRepaired) variant.paper = RepairedPaperSettings();
    for (const int mode : *modes) {
      variant.mode = static_cast<Mode>(mode);
      const absl::StatusOr<std::shared_ptr<const Archetype>> archetype = MakeVariant(base, variant);
      if (!archetype.ok()) return archetype.status();
      experiment.contenders.push_back(
          {.learner = PlayerNames()[player], .mode = ModeNames()[mode], .archetype = *archetype});
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Experiment> Prepare(const Plan& plan) {
  const absl::StatusOr<const Task*> found = FindTask(plan.task);
  if (!found.ok()) return found.status();
  const Task& task = **found;
  const absl::StatusOr<const Opponent*> opponent = FindOpponent(task, plan.opponent);
  if (!opponent.ok()) return opponent.status();

  const double hours = plan.hours.value_or(task.hours);
  const int frames_per_second = plan.frames_per_second.value_or(task.frames_per_second);
  absl::Status status = CheckRange("--hours", hours, 0.01, 10000);
  status.Update(CheckRange("--fps", frames_per_second, 1, 240));
  status.Update(CheckRange("--seeds", plan.seeds, 1, 1000));
  status.Update(CheckRange("--first-seed", static_cast<double>(plan.first_seed), 0, 1e15));
  status.Update(CheckRange("--reward-scale", plan.reward_scale, 1e-9, 1e9));
  if (!status.ok()) return status;

  Experiment experiment = {.task = &task,
                           .opponent = *opponent,
                           .first_seed = static_cast<uint64_t>(plan.first_seed),
                           .seeds = plan.seeds,
                           .seconds = static_cast<int>(std::lround(hours * kSecondsPerHour)),
                           .frames_per_second = frames_per_second,
                           .reward_scale = plan.reward_scale,
                           .id_prefix = plan.id_prefix.empty() ? task.name : plan.id_prefix};
  const absl::StatusOr<std::shared_ptr<const Archetype>> base = BaseArchetype(plan, task);
  if (!base.ok()) return base.status();
  if (plan.server) {
    experiment.contenders.push_back({.learner = "server", .archetype = *base});
    experiment.make_driver = plan.server;
    return experiment;
  }
  status = AddContenders(plan, **base, experiment);
  if (!status.ok()) return status;
  return experiment;
}

}  // namespace mhics::arena
