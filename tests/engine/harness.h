// Lets a test talk to a brain by name, and read its answers as text.

#ifndef MHICS_TESTS_ENGINE_HARNESS_H_
#define MHICS_TESTS_ENGINE_HARNESS_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mhics/engine/brain.h"

namespace mhics::engine_test {

// Aborts the test program if the YAML is no archetype.
std::shared_ptr<const Archetype> Parse(std::string_view yaml);

std::vector<Learner> AllLearners();
std::string NameOf(Learner learner);

// "+eat greet@7 -work": actions to run, with + if they start, then those to stop.
std::string Text(const Archetype& archetype, const Decision& decision);

class TestNpc {
 public:
  explicit TestNpc(std::string_view yaml, uint64_t seed = 1) : brain_(Parse(yaml), seed, "npc") {}
  explicit TestNpc(Brain brain) : brain_(std::move(brain)) {}

  // These build the next frame.
  TestNpc& See(std::string_view perception, double value);
  TestNpc& Target(uint64_t id);
  TestNpc& Target(uint64_t id, std::string_view perception, double value);
  TestNpc& Signal(std::string_view motivation, SignalField field, double value);
  TestNpc& Score(double own) { return Signal(spec().motivations[0].name, SignalField::kOwn, own); }
  TestNpc& Unavailable(std::string_view action, std::optional<uint64_t> target = std::nullopt);
  TestNpc& Finished(std::string_view action, std::optional<uint64_t> target = std::nullopt);
  TestNpc& Refused(std::string_view action, std::optional<uint64_t> target = std::nullopt);
  TestNpc& Reset();
  TestNpc& Resume();
  TestNpc& Running(std::string_view action, double since,
                   std::optional<uint64_t> target = std::nullopt);
  TestNpc& Ended(std::string_view action, double time);
  TestNpc& Did(std::string_view action, std::optional<uint64_t> target = std::nullopt);
  ObservationBuilder& frame() { return frame_; }  // For what names nothing of the archetype.

  // Sends the frame. Returns the decision's Text, or "error: " and the cause.
  std::string At(double time);

  Brain& brain() { return brain_; }
  const Decision& decision() const { return decision_; }
  Workspace& workspace() { return workspace_; }
  const ArchetypeSpec& spec() const { return brain_.archetype()->spec(); }
  double Strength(int rule, int motivation = 0) const;

 private:
  ActionRef Ref(std::string_view action, std::optional<uint64_t> target) const;

  Brain brain_;
  Workspace workspace_;
  ObservationBuilder frame_;
  Decision decision_;
};

}  // namespace mhics::engine_test

#endif  // MHICS_TESTS_ENGINE_HARNESS_H_
