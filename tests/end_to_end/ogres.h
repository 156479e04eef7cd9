// A real server with ogres on it, for the tests of the decision log and of the inspector.

#ifndef MHICS_TESTS_END_TO_END_OGRES_H_
#define MHICS_TESTS_END_TO_END_OGRES_H_

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "mhics/tests/support/test_server.h"

namespace mhics::test {

inline constexpr const char* kOgreYaml = R"(name: ogre
resources: [legs, voice]
perceptions:
  health: {bands: [low, high], cuts: [30]}
target_perceptions: {distance: number}
memory: {angry: bool}
timers: {quiet: {since: roar}}
actions:
  stroll: {uses: [legs]}
  sit: {uses: [legs]}
  flee: {uses: [legs]}
  lift: {uses: [legs]}
  slam: {uses: [legs], target: true}
  combo: {steps: [lift, slam]}
  roar: {uses: [voice], sets: {angry: true}, cooldown: 5}
motivations:
  pride:
    signal: score
    rules:
      - {do: stroll, strength: 0.1}
      - {do: sit, strength: 0}
      - {when: {quiet: {at_least: 60}}, do: roar}
      - {when: {angry: true, target.distance: {below: 5}}, do: combo, pick: {min: target.distance}, priority: 1}
      - {name: coward, when: {health: low}, do: flee, priority: 2}
difficulty: {target: 0.5}
)";

class Ogres : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  // Its output, or its error if `status` is not 0.
  std::string Run(Words words, int status = 0, const std::string& input = "") const {
    words.insert(words.end(), {"--server", server_.address()});
    words.insert(words.end(), credentials_.begin(), credentials_.end());
    const Outcome outcome = RunMhics(words, input);
    EXPECT_EQ(outcome.exit_code, status) << outcome.out << outcome.err;
    return status == 0 ? outcome.out : outcome.err;
  }

  // One frame for each entry, a game second apart from `time`. Each has `npc` in it too.
  void Play(const nlohmann::json& npc, double time, const std::vector<const char*>& entries) const {
    std::string frames;
    for (const char* text : entries) {
      nlohmann::json entry = nlohmann::json::parse(text);
      entry.update(npc);
      frames += nlohmann::json{{"time", time++}, {"npcs", {entry}}}.dump() + "\n";
    }
    Run({"play", archetype_}, 0, frames);
  }

  // It roars at 1, starts its combo on 8 at 2, slams at 3, flees at 4, and dies at 5.
  void Live(const std::string& id, const std::string& shared_brain = "") const {
    nlohmann::json npc = {{"id", id}};
    if (!shared_brain.empty()) npc["shared_brain"] = shared_brain;
    npc["targets"] = nlohmann::json::parse(
        R"([{"id": 7, "perceptions": {"distance": 4}}, {"id": 8, "perceptions": {"distance": 2}}])");
    Play(npc, 1,
         {R"({"perceptions": {"health": 90}, "motivations": {"pride": {"own": 3}}})",
          R"({"finished": [{"action": "roar"}]})", R"({"finished": [{"action": "lift"}]})",
          R"({"perceptions": {"health": 10}})", R"({"died": true, "outcome": "lost"})"});
  }

  const TempDir folder_;
  const std::string archetype_ = folder_.Write("ogre.yaml", kOgreYaml);
  TestServer server_{archetype_};
  Words credentials_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_END_TO_END_OGRES_H_
