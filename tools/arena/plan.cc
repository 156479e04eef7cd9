#include "mhics/tools/arena/plan.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/learners.h"
#include "mhics/tools/arena/tasks/tasks.h"
#include "mhics/tools/arena/variant_adapter.h"

namespace mhics::arena {
namespace {

// In the order of Mode.
std::vector<std::string> ModeNames() { return {"discover", "tune", "frozen"}; }

absl::Status CheckChosen(const std::string& kind, const std::vector<std::string>& chosen,
                         const std::vector<std::string>& names) {
  for (const std::string& name : chosen) {
    if (std::ranges::count(names, name) == 0) {
      return absl::InvalidArgumentError(UnknownName(kind, name, names));
    }
    if (std::ranges::count(chosen, name) > 1) {
      return absl::InvalidArgumentError(absl::StrCat(kind, " ", Quoted(name), " is given twice"));
    }
  }
  return absl::OkStatus();
}

template <typename Enum>
Enum Named(const std::string& name, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

absl::Status CheckRange(const char* option, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(option, " must be from ", FormatNumber(low),
                                                 " to ", FormatNumber(high), ", not ",
                                                 FormatNumber(value)));
}

absl::StatusOr<const Opponent*> FindOpponent(const Task& task, const std::string& name) {
  if (name.empty()) return task.opponents.empty() ? nullptr : &task.opponents.front();
  for (const Opponent& opponent : task.opponents) {
    if (opponent.name == name) return &opponent;
  }
  const std::vector<std::string> names = NamesOf(task.opponents);
  return absl::InvalidArgumentError(names.empty() ? "task " + task.name + " has no opponent"
                                                  : UnknownName("opponent", name, names));
}

// The task's archetypes, with the user's own in their places. Among several, the name says which.
absl::StatusOr<Archetypes> BaseArchetypes(const Plan& plan, const Experiment& experiment) {
  Archetypes bases = experiment.originals;
  if (plan.archetype_file.empty()) return bases;
  const auto misfit = [&](const std::string& why) {
    return absl::InvalidArgumentError(absl::StrCat(plan.archetype_file, " does not fit the task ",
                                                   experiment.task->name, ": ", why));
  };
  std::vector<std::string> names;
  for (const auto& base : bases) names.push_back(base->name());
  ASSIGN_OR_RETURN(const Archetypes given, LoadArchetypes(plan.archetype_file, plan.file_limits));
  const bool by_name = bases.size() > 1 || given.size() > 1;
  for (const auto& own : given) {
    const size_t role = by_name ? std::ranges::find(names, own->name()) - names.begin() : 0;
    if (role == names.size()) return misfit(UnknownName("archetype", own->name(), names));
    const absl::Status status = CheckVariant(*bases[role], *own);
    if (!status.ok()) return misfit(std::string(status.message()));
    bases[role] = own;
  }
  return bases;
}

absl::Status AddContenders(Plan plan, const Archetypes& bases, Experiment& experiment) {
  const LearningSpec& own = bases.front()->spec().learning;
  std::vector<std::string> players = LearnerNames();
  if (plan.learners.empty()) plan.learners = {players[static_cast<int>(own.learner)]};
  if (plan.modes.empty()) plan.modes = {ModeNames()[static_cast<int>(own.mode)]};
  players.insert(players.end(), {"paper_repaired", "scripted", "random"});
  if (experiment.task->dynamic_script) players.emplace_back("dynamic_scripting");
  RETURN_IF_ERROR(CheckChosen("learner", plan.learners, players));
  RETURN_IF_ERROR(CheckChosen("mode", plan.modes, ModeNames()));
  const std::map<std::string, ScriptMaker> scripts = {
      {"scripted", experiment.task->reference},
      {"random", MakeRandomScript},
      {"dynamic_scripting", experiment.task->dynamic_script}};
  for (const std::string& player : plan.learners) {
    if (scripts.contains(player)) {
      experiment.contenders.push_back({.learner = player, .script = scripts.at(player)});
      continue;
    }
    const bool repaired = player == "paper_repaired";
    plan.variant.learner = Named<Learner>(repaired ? "paper" : player, players);
    plan.variant.paper = repaired ? std::optional(RepairedPaperSettings()) : std::nullopt;
    for (const std::string& mode : plan.modes) {
      plan.variant.mode = Named<Mode>(mode, ModeNames());
      ASSIGN_OR_RETURN(const Archetypes archetypes, MakeVariants(bases, plan.variant));
      experiment.contenders.push_back({.learner = player, .mode = mode, .archetypes = archetypes});
    }
  }
  return absl::OkStatus();
}

// Gives `experiment` its task, with the wolves and the brains that `plan` asks for.
absl::Status Populate(const Plan& plan, Experiment& experiment) {
  if (plan.server) return absl::InvalidArgumentError("task mobs cannot be played with --server");
  const std::vector<std::string> kinds = {"shared", "individual", "veteran"};
  const std::string brains = plan.brains.empty() ? kinds.front() : plan.brains;
  RETURN_IF_ERROR(CheckChosen("kind of --brains", {brains}, kinds));
  if (brains == "veteran") {
    if (plan.members.value_or(1) != 1 || plan.saboteurs.value_or(0) != 0) {
      return absl::InvalidArgumentError(
          "a veteran hunts alone: leave out --members and --saboteurs");
    }
    experiment.task = std::make_shared<Task>(MobsTask({.members = 1, .mortal = false}));
    experiment.setting = "one veteran";
    return absl::OkStatus();
  }
  Population population;
  population.members = plan.members.value_or(population.members);
  const double share = plan.saboteurs.value_or(0);
  RETURN_IF_ERROR(CheckRange("--members", population.members, 1, 10000));
  RETURN_IF_ERROR(CheckRange("--saboteurs", share, 0, 1));
  population.saboteurs = static_cast<int>(std::lround(share * population.members));
  if (population.saboteurs == population.members) {
    return absl::InvalidArgumentError("--saboteurs must leave at least one honest member");
  }
  Task task = MobsTask(population);
  task.brains = brains == "shared" ? BrainKind::kShared : BrainKind::kMortal;
  experiment.task = std::make_shared<Task>(std::move(task));
  experiment.setting = absl::StrCat(population.members, " alive at once with ",
                                    brains == "shared" ? "one shared brain" : "individual brains");
  if (share > 0) absl::StrAppend(&experiment.setting, ", ", population.saboteurs, " sabotaging");
  return absl::OkStatus();
}

absl::Status SetTask(const Plan& plan, Experiment& experiment) {
  ASSIGN_OR_RETURN(const Task* task, FindTask(plan.task));
  ASSIGN_OR_RETURN(experiment.opponent, FindOpponent(*task, plan.opponent));
  ASSIGN_OR_RETURN(experiment.originals, TaskArchetypes(*task));
  if (plan.task == kMobs && !plan.gear) return Populate(plan, experiment);
  if (plan.members || plan.saboteurs) {
    return absl::InvalidArgumentError("--members and --saboteurs are for the task mobs");
  }
  Task own = *task;
  if (plan.gear) {
    if (!task->with_gear)
      return absl::InvalidArgumentError("task " + task->name + " has no players to give --gear");
    RETURN_IF_ERROR(CheckRange("--gear", *plan.gear, 0.1, 10));
    own.make_world = std::bind_front(task->with_gear, *plan.gear);
  }
  if (!plan.brains.empty()) {
    RETURN_IF_ERROR(CheckChosen("kind of --brains", {plan.brains}, {"shared", "individual"}));
    own.brains = plan.brains == "shared" ? BrainKind::kShared : BrainKind::kLasting;
  }
  experiment.task = std::make_shared<Task>(std::move(own));
  if (const std::optional<int> count = plan.variant.motivations) {
    experiment.setting = absl::StrCat(*count, *count == 1 ? " motivation" : " motivations");
  }
  return absl::OkStatus();
}

std::vector<Plan> PaperPlans(Plan plan) {
  constexpr int kPaperSeeds = 10;
  plan.task = "flags";
  plan.seeds = plan.seeds.value_or(kPaperSeeds);
  if (plan.learners.empty()) plan.learners = {"actor_critic", "paper", "paper_repaired"};
  if (plan.modes.empty()) plan.modes = {"frozen", "tune", "discover"};
  std::vector<int> counts = {1, 3};
  if (plan.variant.motivations) counts = {*plan.variant.motivations};
  std::vector<std::string> opponents = {"expert", "novice"};
  if (!plan.opponent.empty()) opponents = {plan.opponent};
  std::vector<Plan> plans;
  for (const int count : counts) {
    for (const std::string& opponent : opponents) {
      plan.variant.motivations = count;
      plan.opponent = opponent;
      plans.push_back(plan);
    }
  }
  return plans;
}

}  // namespace

absl::StatusOr<Experiment> Prepare(const Plan& plan) {
  Experiment experiment;
  RETURN_IF_ERROR(SetTask(plan, experiment));
  const Task& task = *experiment.task;

  const double hours = plan.hours.value_or(task.hours);
  const int frames_per_second = plan.frames_per_second.value_or(task.frames_per_second);
  RETURN_IF_ERROR(CheckRange("--hours", hours, 0.01, 10000));
  RETURN_IF_ERROR(CheckRange("--fps", frames_per_second, 1, 240));
  RETURN_IF_ERROR(CheckRange("--seeds", plan.seeds.value_or(1), 1, 1000));
  RETURN_IF_ERROR(CheckRange("--first-seed", static_cast<double>(plan.first_seed), 0, 1e15));
  RETURN_IF_ERROR(CheckRange("--reward-scale", plan.reward_scale, 1e-9, 1e9));

  experiment.first_seed = static_cast<uint64_t>(plan.first_seed);
  experiment.seeds = plan.seeds.value_or(1);
  experiment.seconds = static_cast<int>(std::lround(hours * kSecondsPerHour));
  experiment.frames_per_second = frames_per_second;
  experiment.reward_scale = plan.reward_scale;
  experiment.watched = plan.watch;
  experiment.id_prefix = plan.id_prefix.empty() ? task.name : plan.id_prefix;
  ASSIGN_OR_RETURN(const Archetypes bases, BaseArchetypes(plan, experiment));
  if (plan.server) {
    experiment.contenders.push_back({.learner = "server", .archetypes = bases});
    experiment.make_driver = plan.server;
    return experiment;
  }
  RETURN_IF_ERROR(AddContenders(plan, bases, experiment));
  return experiment;
}

absl::StatusOr<std::vector<Experiment>> PrepareAll(const Plan& plan) {
  const bool paper = plan.task == kPaperExperiments;
  if (paper && plan.server) {
    return absl::InvalidArgumentError("the paper's experiments cannot be played with --server");
  }
  std::vector<Experiment> experiments;
  for (const Plan& one : paper ? PaperPlans(plan) : std::vector{plan}) {
    ASSIGN_OR_RETURN(Experiment experiment, Prepare(one));
    experiment.compare_learners = !paper;
    experiments.push_back(std::move(experiment));
  }
  return experiments;
}

}  // namespace mhics::arena
