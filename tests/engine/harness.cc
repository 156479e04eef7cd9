#include "mhics/tests/engine/harness.h"

#include <cstdlib>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/engine/learners.h"

namespace mhics::engine_test {
namespace {

[[noreturn]] void Die(std::string_view why) {
  std::cerr << why << '\n';
  std::abort();
}

int Known(std::optional<int> position, std::string_view name) {
  if (!position) Die(std::string(name) + " is not in the archetype");
  return *position;
}

}  // namespace

std::shared_ptr<const Archetype> Parse(std::string_view yaml) {
  auto archetype = ParseArchetypeYaml(yaml, "test");
  if (!archetype.ok()) Die(archetype.status().ToString());
  return *archetype;
}

std::vector<Learner> AllLearners() {
  std::vector<Learner> learners(LearnerNames().size());
  for (size_t i = 0; i < learners.size(); ++i) learners[i] = static_cast<Learner>(i);
  return learners;
}

std::string NameOf(Learner learner) { return LearnerNames().at(static_cast<size_t>(learner)); }

std::string Text(const Archetype& archetype, const Decision& decision) {
  std::vector<std::string> words;
  const auto add = [&](const char* mark, const ActionRef& ref) {
    words.push_back(absl::StrCat(mark, archetype.spec().actions[ref.action].name));
    if (ref.target) absl::StrAppend(&words.back(), "@", *ref.target);
  };
  for (const ChosenAction& chosen : decision.actions) add(chosen.started ? "+" : "", chosen.ref);
  for (const ActionRef& ref : decision.stopped) add("-", ref);
  return absl::StrJoin(words, " ");
}

TestNpc& TestNpc::See(std::string_view perception, double value) {
  frame_.Perceive(Known(brain_.archetype()->FindPerception(perception), perception), value);
  return *this;
}

TestNpc& TestNpc::Target(uint64_t id) {
  frame_.AddTarget(id);
  return *this;
}

TestNpc& TestNpc::Target(uint64_t id, std::string_view perception, double value) {
  frame_.AddTarget(id).PerceiveTarget(
      Known(brain_.archetype()->FindTargetPerception(perception), perception), value);
  return *this;
}

TestNpc& TestNpc::Signal(std::string_view motivation, SignalField field, double value) {
  frame_.Signal(Known(brain_.archetype()->FindMotivation(motivation), motivation), field, value);
  return *this;
}

TestNpc& TestNpc::Unavailable(std::string_view action, std::optional<uint64_t> target) {
  frame_.Unavailable(Ref(action, target));
  return *this;
}

TestNpc& TestNpc::Finished(std::string_view action, std::optional<uint64_t> target) {
  frame_.Finished(Ref(action, target));
  return *this;
}

TestNpc& TestNpc::Refused(std::string_view action, std::optional<uint64_t> target) {
  frame_.Refused(Ref(action, target));
  return *this;
}

TestNpc& TestNpc::Did(std::string_view action, std::optional<uint64_t> target) {
  frame_.Did(Ref(action, target));
  return *this;
}

TestNpc& TestNpc::Resume() {
  frame_.Resume();
  return *this;
}

TestNpc& TestNpc::Running(std::string_view action, double since, std::optional<uint64_t> target) {
  frame_.Running({Ref(action, target), since});
  return *this;
}

TestNpc& TestNpc::Ended(std::string_view action, double time) {
  frame_.Ended({Ref(action, std::nullopt), time});
  return *this;
}

TestNpc& TestNpc::Reset() {
  frame_.Reset();
  return *this;
}

std::string TestNpc::At(double time) {
  Observation observation = frame_.View();
  observation.time = time;
  const absl::Status status = brain_.Decide(observation, workspace_, decision_);
  frame_.Begin(0);
  if (!status.ok()) return absl::StrCat("error: ", status.message());
  return Text(*brain_.archetype(), decision_);
}

double TestNpc::Strength(int rule, int motivation) const {
  return brain_.Rules(motivation).at(rule).rule.strength.value_or(0);
}

ActionRef TestNpc::Ref(std::string_view action, std::optional<uint64_t> target) const {
  return {Known(brain_.archetype()->FindAction(action), action), target};
}

}  // namespace mhics::engine_test
