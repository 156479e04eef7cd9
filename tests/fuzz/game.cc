#include "mhics/tests/fuzz/game.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/explanation.h"
#include "mhics/engine/learners.h"
#include "mhics/tests/fuzz/target.h"

namespace mhics::fuzz {

Game::Game(const Brain& brain, uint64_t seed)
    : archetype_(brain.archetype()),
      random_(seed),
      // A forged brain may claim a time that no frame may have.
      time_(std::clamp(brain.last_time().value_or(0), -1e14, 1e14)),
      own_(archetype_->spec().perceptions.size(), -1) {}

double Game::Draw(const PerceptionSpec& perception, int& value) {
  value = Below(perception.values.size());
  if (perception.kind == PerceptionKind::kNumber) return Below(100);
  if (perception.kind != PerceptionKind::kBands) return value;
  const double number = value > 0 ? perception.cuts[value - 1] : -2 * kMaxScore;
  if (perception.hysteresis != 0) value = -1;
  return number;
}

Observation Game::Next() {
  const ArchetypeSpec& spec = archetype_->spec();
  time_ += Below(8) == 0 ? 30 : Below(8) / 2.0;
  frame_.Begin(time_);
  for (int i = 0; i < std::ssize(own_); ++i) {
    if (spec.perceptions[i].is_sent() && Below(4) == 0)
      frame_.Perceive(i, Draw(spec.perceptions[i], own_[i]));
  }
  for (const ChosenAction& chosen : last_.actions) {
    score_ += chosen.ref.action % 3 - 1;
    if (Below(5) == 0) frame_.Finished(chosen.ref);
    if (Below(30) == 0) frame_.Refused(chosen.ref);
  }
  for (int i = 0; i < std::ssize(spec.motivations); ++i) {
    if (spec.motivations[i].signal == Signal::kScore) {
      frame_.Signal(i, SignalField::kOwn, score_);
    } else {
      frame_.Signal(i, SignalField::kNeed, Below(11) / 10.0);
    }
  }
  targets_.assign(Below(3), Values(spec.target_perceptions.size(), -1));
  for (size_t id = 0; id < targets_.size(); ++id) {
    frame_.AddTarget(id);
    for (int i = 0; i < std::ssize(spec.target_perceptions); ++i) {
      if (!spec.target_perceptions[i].is_sent()) break;
      frame_.PerceiveTarget(i, Draw(spec.target_perceptions[i], targets_[id][i]));
    }
  }
  if (Below(6) == 0) frame_.Unavailable({.action = Below(spec.actions.size())});
  if (Below(60) == 0) frame_.Reset();
  if (Below(8) == 0) {
    int action = Below(spec.actions.size());
    while (!spec.actions[action].steps.empty()) action = spec.actions[action].steps.back();
    const auto target =
        spec.actions[action].takes_target ? std::optional<uint64_t>(0) : std::nullopt;
    frame_.Resume().Running({{action, target}, time_ - 1});
    frame_.Ended({{.action = Below(spec.actions.size())}, time_});
  }
  return frame_.View();
}

bool Game::Forbidden(const ActionRef& action) const {
  const auto holds = [&](const Condition& condition) {
    const Values& values = condition.on_target ? targets_.at(action.target.value()) : own_;
    return std::ranges::count(condition.values, values[condition.perception]) > 0;
  };
  return std::ranges::any_of(
      archetype_->spec().actions[action.action].never,
      [&](const Conditions& clause) { return std::ranges::all_of(clause, holds); });
}

std::vector<Decision> Game::Play(Brain& brain, int frames) {
  Workspace workspace;
  std::vector<Decision> decisions;
  while (std::ssize(decisions) < frames) {
    const Observation seen = Next();
    Require(brain.Decide(seen, workspace, last_), "a valid frame is accepted");
    RequireSoundDecision(archetype_->spec(), seen, last_);
    for (const ChosenAction& chosen : last_.actions) {
      Require(!Forbidden(chosen.ref), "no forbidden action is returned");
    }
    decisions.push_back(last_);
  }
  return decisions;
}

const std::vector<std::shared_ptr<const Archetype>>& SampleArchetypes() {
  static const auto kSamples = [] {
    std::vector<std::shared_ptr<const Archetype>> samples;
    for (const char* file :
         {"archetypes/villager.yaml", "archetypes/soldier.yaml", "tests/client/boss/ogre.yaml"}) {
      samples.push_back(Require(LoadArchetype(file), "the project's archetypes load"));
      ArchetypeSpec spec = samples.back()->spec();
      const std::string name = spec.name;
      const std::vector<std::string> learners = LearnerNames();
      for (size_t learner = 1; learner < learners.size(); ++learner) {
        spec.name = name + "_" + learners[learner];
        spec.learning.learner = static_cast<Learner>(learner);
        samples.push_back(Require(Archetype::Create(spec), "any learner may be chosen"));
      }
    }
    return samples;
  }();
  return kSamples;
}

Brain PlayedBrain(const std::shared_ptr<const Archetype>& archetype, int frames) {
  Brain brain(archetype, /*seed=*/1, "npc");
  Game(brain, /*seed=*/frames).Play(brain, frames);
  return brain;
}

void RequireSoundDecision(const ArchetypeSpec& spec, const Observation& seen,
                          const Decision& decision) {
  std::set<int> held;
  for (const ChosenAction& chosen : decision.actions) {
    const ActionRef& ref = chosen.ref;
    const ActionSpec& action = spec.actions.at(ref.action);
    for (const int resource : action.uses) {
      Require(held.insert(resource).second, "no two actions share a resource");
    }
    Require(ref.target.has_value() == action.takes_target &&
                (!ref.target || std::ranges::count(seen.targets, *ref.target) == 1),
            "an action has one of the frame's targets if it takes one");
    for (const ActionRef& ruled_out : seen.unavailable) {
      Require(ruled_out != ref && ruled_out != ActionRef{.action = ref.action},
              "no unavailable action is returned");
    }
  }
}

namespace {

Brain Reloaded(const Brain& brain) {
  for (int i = 0; i < std::ssize(brain.archetype()->spec().motivations); ++i) {
    for (const LearnedRule& learned : brain.Rules(i)) {
      Require(std::isfinite(learned.rule.strength.value()), "every strength is finite");
    }
  }
  Require(Explain(brain).has_value() == brain.last_time().has_value(),
          "a brain that has played can say why");
  const std::string bytes = EncodeBrain(brain);
  Brain loaded = Require(DecodeBrain(bytes, brain.archetype()), "a saved brain loads");
  Require(EncodeBrain(loaded) == bytes, "a loaded brain is saved as the same bytes");
  return loaded;
}

}  // namespace

Brain RequirePlayableBrain(Brain brain, int frames) {
  Brain loaded = Reloaded(brain);
  const std::vector<Decision> decisions = Game(brain, /*seed=*/1).Play(brain, frames);
  Require(Game(loaded, /*seed=*/1).Play(loaded, frames) == decisions,
          "a loaded brain plays as the saved one does");
  Require(EncodeBrain(loaded) == EncodeBrain(brain), "a loaded brain learns as the saved one does");
  return brain;
}

void RequireSoundBrain(Brain brain, int frames) {
  Reloaded(RequirePlayableBrain(std::move(brain), frames));
}

}  // namespace mhics::fuzz
