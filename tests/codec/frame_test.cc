#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/engine/brain.h"

namespace mhics {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr uint64_t kLargestId = std::numeric_limits<uint64_t>::max();

std::shared_ptr<const Archetype> Trader(const std::string& name = "trader") {
  return ParseArchetypeYaml("name: " + name + R"(
resources: [legs, hands]
perceptions:
  raining: bool
  place: [home, field, market]
  gold: {bands: [poor, fine, rich], cuts: [10, 100], hysteresis: 8}
  floor: ["1", "2"]
target_perceptions:
  hostile: bool
actions:
  beg: {uses: [legs, hands]}
  work: {uses: [legs, hands]}
  spend: {uses: [legs, hands]}
  greet: {uses: [hands], target: true}
motivations:
  wealth:
    signal: score
    rules:
      - {when: {gold: poor}, do: beg}
      - {when: {gold: fine}, do: work}
      - {when: {gold: rich}, do: spend}
learning: {mode: frozen, exploration: 0}
)",
                            "trader.yaml")
      .value();
}

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

absl::Status Read(const std::string& json, ObservationBuilder& observation, double time = 1) {
  v1::NpcFrame npc;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &npc).ok()) << json;
  return ReadNpcFrame(npc, time, *Trader(), observation);
}

std::string FrameFault(const std::string& json) {
  ObservationBuilder observation;
  const absl::Status status = Read(json, observation);
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << json;
  return status.ToString();
}

auto Contents(const Observation& seen) {
  const auto copy = [](auto span) { return std::vector(span.begin(), span.end()); };
  return std::tuple(seen.time, copy(seen.perceptions.keys), copy(seen.perceptions.values),
                    copy(seen.signals.keys), copy(seen.signals.values), copy(seen.targets),
                    copy(seen.target_sizes), copy(seen.target_perceptions.keys),
                    copy(seen.target_perceptions.values), copy(seen.unavailable),
                    copy(seen.finished), copy(seen.refused), seen.reset, seen.resume,
                    copy(seen.running), copy(seen.ended));
}

ObservationBuilder RandomObservation(std::mt19937_64& random) {
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const auto action = [&] {
    return ActionRef{below(kMaxActions), below(2) ? std::optional(random()) : std::nullopt};
  };
  ObservationBuilder seen;
  seen.Begin(2.5);
  for (int left = below(4); left > 0; --left) seen.Perceive(below(kMaxPerceptions), below(99));
  for (int left = below(3); left > 0; --left) seen.Signal(below(64), SignalField::kRival, below(9));
  for (int targets = below(4); targets > 0; --targets) {
    seen.AddTarget(random());
    for (int left = below(3); left > 0; --left) seen.PerceiveTarget(below(999), below(2));
  }
  for (int left = below(3); left > 0; --left) seen.Unavailable(action());
  for (int left = below(2); left > 0; --left) seen.Finished(action());
  for (int left = below(2); left > 0; --left) seen.Refused(action());
  if (below(4) == 0) seen.Reset();
  if (below(4) == 0) seen.Resume();
  for (int left = below(3); left > 0; --left) seen.Running({action(), below(9) / 4.0});
  for (int left = below(3); left > 0; --left) seen.Ended({action(), below(9) / 4.0});
  return seen;
}

TEST(PackedFrame, GivesBackEachObservationInAnyOrderAndWithinItsSizeBound) {
  std::mt19937_64 random(1);
  PackedFrameReader reader;
  for (const int npcs : {300, 0, 1, 40}) {
    v1::PackedFrame frame;
    frame.set_time(2.5);
    std::vector<ObservationBuilder> sent;
    size_t bound = 100;  // The time, and each column's tag and length.
    for (int npc = 0; npc < npcs; ++npc) {
      sent.push_back(RandomObservation(random));
      AppendObservation(kLargestId - npc, sent.back().View(), frame);
      bound += PackedSizeBound(sent.back().View());
    }
    EXPECT_LE(frame.ByteSizeLong(), bound);
    ASSERT_TRUE(reader.Open(frame).ok());
    ASSERT_EQ(reader.size(), npcs);
    for (int npc = npcs - 1; npc >= 0; --npc) {
      EXPECT_EQ(reader.handle(npc), kLargestId - npc);
      EXPECT_EQ(Contents(reader.observation(npc)), Contents(sent[npc].View()));
    }
  }
}

TEST(PackedFrame, RefusesATimedEventWithoutItsTime) {
  const auto frame = FromText<v1::PackedFrame>(R"(
    handles: 1 event_counts: 1 event_kinds: EVENT_KIND_RUNNING
    event_actions: 0 event_has_targets: false event_targets: 0)");
  EXPECT_THAT(PackedFrameReader().Open(frame).ToString(), HasSubstr("event_times has 0 entries"));
}

TEST(PackedFrame, ReadsEmptyCountsAsZeros) {
  const auto frame =
      FromText<v1::PackedFrame>("handles: [1, 2] target_counts: [0, 2] target_ids: [0, 7]");
  PackedFrameReader reader;
  ASSERT_TRUE(reader.Open(frame).ok());
  EXPECT_EQ(Contents(reader.observation(0)), Contents({}));
  EXPECT_EQ(Contents(reader.observation(1)),
            Contents(ObservationBuilder().AddTarget(0).AddTarget(7).View()));
}

TEST(PackedFrame, RefusesColumnsThatDisagreeAndNamesThem) {
  const std::string event = " event_actions: 0 event_has_targets: false event_targets: 0";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"time: nan", "time"},
      {"time: -inf", "time"},
      {"handles: [1, 2] perception_counts: 0", "perception_counts has 1"},
      {"handles: 1 perception_keys: 0 perception_values: 0", "perception_counts adds up to 0"},
      {"handles: 1 perception_counts: 1 perception_keys: 0", "perception_values has 0"},
      {"handles: [1, 2] signal_counts: [4294967295, 1]", "adds up to 4294967296"},
      {"handles: 1 target_counts: 2 target_ids: 5", "target_ids has 1"},
      {"handles: 1 target_counts: 1 target_ids: 5 target_perception_counts: [0, 0]",
       "target_perception_counts has 2"},
      {"handles: 1 event_counts: 1 event_kinds: 1 event_actions: 0", "event_has_targets has 0"},
      {"handles: 1 event_counts: 1 event_kinds: 0" + event, "event_kinds[0] is 0"},
      {"handles: 1 event_counts: 1 event_kinds: 99" + event, "event_kinds[0] is 99"},
  };
  PackedFrameReader reader;
  for (const auto& [text, fault] : cases) {
    const auto frame = FromText<v1::PackedFrame>(text);
    const absl::Status status = reader.Open(frame);
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
    EXPECT_THAT(status.ToString(), HasSubstr(fault));
    EXPECT_EQ(reader.size(), 0);
  }
}

TEST(PackedReply, GivesBackDecisionsLoadingAndErrorsByPosition) {
  const Decision greeting = {.actions = {{{3, 0}, true}}, .stopped = {{1, {}}, {3, kLargestId}}};
  const Decision working = {.actions = {{{1, {}}, false}}};
  v1::PackedReply reply;
  AppendDecision(greeting, reply);
  AppendLoading(reply);
  AppendError(absl::AbortedError("taken"), reply);
  AppendDecision(working, reply);

  PackedReplyReader reader;
  ASSERT_TRUE(reader.Open(reply, 4).ok());
  const std::vector<Decision> expected = {greeting, {}, {}, working};
  Decision decision;
  for (int npc = 0; npc < 4; ++npc) {
    EXPECT_EQ(reader.loading(npc), npc == 1);
    EXPECT_EQ(reader.status(npc), npc == 2 ? absl::AbortedError("taken") : absl::OkStatus());
    ASSERT_TRUE(reader.Read(npc, *Trader(), decision).ok());
    EXPECT_EQ(decision, expected[npc]);
  }
}

TEST(PackedReply, RefusesWhatItCannotRead) {
  PackedReplyReader reader;
  for (const char* text : {"action_counts: [0, 0]", "action_counts: 1 actions: 0", "loading: 1",
                           "npc_errors { npc: 1 }"}) {
    EXPECT_TRUE(absl::IsInternal(reader.Open(FromText<v1::PackedReply>(text), 1))) << text;
  }
  for (const std::string text : {"actions: 4 action_states: 1", "actions: 0 action_states: 0"}) {
    const auto reply = FromText<v1::PackedReply>(text + " action_counts: 1 action_targets: 0");
    ASSERT_TRUE(reader.Open(reply, 1).ok());
    Decision decision;
    EXPECT_TRUE(absl::IsInternal(reader.Read(0, *Trader(), decision))) << text;
  }
  EXPECT_EQ(reader.Open(FromText<v1::PackedReply>("error { message: 'no code' }"), 1),
            absl::UnknownError("no code"));
}

TEST(NamedFrame, TurnsEveryNameIntoItsPosition) {
  ObservationBuilder read;
  ASSERT_TRUE(Read(R"({"perceptions": {"raining": true, "place": "market", "gold": 42, "floor": 2},
      "targets": [{"id": 0, "perceptions": {"hostile": false}}, {"id": "18446744073709551615"}],
      "motivations": {"wealth": {"own": 0, "rival": 3, "personality": 2}},
      "unavailable": [{"action": "greet", "target": 0}], "finished": [{"action": "work"}],
      "refused": [{"action": "spend"}], "reset": true})",
                   read)
                  .ok());
  ObservationBuilder expected;
  expected.Begin(1).Perceive(3, 1).Perceive(2, 42).Perceive(1, 2).Perceive(0, 1);
  expected.AddTarget(0).PerceiveTarget(0, 0).AddTarget(kLargestId);
  expected.Signal(0, SignalField::kOwn, 0).Signal(0, SignalField::kRival, 3);
  expected.Signal(0, SignalField::kPersonality, 2);
  expected.Unavailable({3, 0}).Finished({1, {}}).Refused({2, {}}).Reset();
  EXPECT_EQ(Contents(read.View()), Contents(expected.View()));
}

TEST(NamedFrame, TakesBoolsAndNumbersAsScriptsWriteThem) {
  ObservationBuilder read;
  ASSERT_TRUE(Read(R"({"perceptions": {"gold": " 1e2 ", "raining": "Yes"},
                       "targets": [{"id": 1, "perceptions": {"hostile": 1}}]})",
                   read)
                  .ok());
  EXPECT_THAT(std::get<2>(Contents(read.View())), ElementsAre(100, 1));
  EXPECT_THAT(std::get<8>(Contents(read.View())), ElementsAre(1));
}

TEST(NamedFrame, ABandsNameReachesThatBandFromEveryOtherDespiteHysteresis) {
  const std::vector<std::string> bands = {"poor", "fine", "rich"};
  const std::shared_ptr<const Archetype> trader = Trader();
  Workspace workspace;
  ObservationBuilder seen;
  Decision decision;
  for (const std::string& from : bands) {
    for (int to = 0; to < 3; ++to) {
      Brain brain(trader, 0, "anna");
      double time = 0;
      for (const std::string& band : {from, bands[to]}) {
        ASSERT_TRUE(Read(R"({"perceptions": {"gold": ")" + band + "\"}}", seen, ++time).ok());
        ASSERT_TRUE(brain.Decide(seen.View(), workspace, decision).ok());
      }
      ASSERT_EQ(decision.actions.size(), 1);
      EXPECT_EQ(decision.actions[0].ref.action, to) << "from " << from;
    }
  }
}

TEST(NamedFrame, SaysWhatIsWrongAndWhatIsNearest) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"perceptions": {"rainig": true}})", R"("rainig"; did you mean "raining")"},
      {R"({"perceptions": {"place": "feild"}})", R"("place": unknown value "feild"; did you)"},
      {R"({"perceptions": {"place": 1}})", R"(unknown value "1")"},
      {R"({"perceptions": {"place": null}})", "expected a value's name"},
      {R"({"perceptions": {"raining": 2}})", "expected true or false, not 2"},
      {R"({"perceptions": {"gold": true}})", "a number or a band's name, not true"},
      {R"({"perceptions": {"gold": "ritch"}})", R"(did you mean "rich")"},
      {R"({"perceptions": {"gold": "NaN"}})", R"("NaN")"},
      {R"({"perceptions": {"gold": "1,500"}})", R"("1,500")"},
      {R"({"targets": [{"perceptions": {"hostile": true}}]})", "a target has no id"},
      {R"({"targets": [{"id": 1, "perceptions": {"gold": 1}}]})", "unknown target perception"},
      {R"({"motivations": {"welth": {}}})", R"(did you mean "wealth")"},
      {R"({"finished": [{"action": "wrok"}]})", R"(did you mean "work")"},
  };
  for (const auto& [json, fault] : cases) EXPECT_THAT(FrameFault(json), HasSubstr(fault));
}

TEST(NamedFrame, ReportsTheSameOfSeveralFaultsWhateverTheOrderOfTheMap) {
  std::vector<std::string> names = {"a", "b", "c", "d"};
  do {
    std::string entries;
    for (const std::string& name : names) entries.append(",\"").append(name).append("\": 1");
    EXPECT_THAT(FrameFault(R"({"perceptions": {)" + entries.substr(1) + "}}"),
                HasSubstr(R"(unknown perception "a")"));
  } while (std::next_permutation(names.begin(), names.end()));
}

TEST(NamedFrame, ChecksTimesIdsAndArchetypes) {
  EXPECT_TRUE(CheckFrame(FromText<v1::DecideRequest>("time: 0")).ok());
  EXPECT_FALSE(CheckFrame({}).ok());
  EXPECT_FALSE(CheckFrame(FromText<v1::DecideRequest>("time: inf")).ok());

  EXPECT_TRUE(CheckNpcId(std::string(256, 'x')).ok());
  EXPECT_TRUE(CheckNpcId("../Zoë\n").ok());
  for (const std::string& id : {std::string(), std::string(257, 'x'), std::string("\xE9")}) {
    EXPECT_FALSE(CheckNpcId(id).ok()) << id;
  }

  const std::vector archetypes = {Trader("trader"), Trader("guard")};
  EXPECT_EQ(ChooseArchetype(archetypes, "guard").value(), archetypes[1]);
  EXPECT_EQ(ChooseArchetype(std::span(archetypes).first(1), "").value(), archetypes[0]);
  EXPECT_FALSE(ChooseArchetype(archetypes, "").ok());
  EXPECT_THAT(ChooseArchetype(archetypes, "gaurd").status().ToString(), HasSubstr(R"("guard")"));
  EXPECT_TRUE(CheckSameArchetype("guard", "").ok());
  EXPECT_FALSE(CheckSameArchetype("guard", "trader").ok());
}

TEST(NamedFrame, WritesAReplyByName) {
  v1::NpcReply reply;
  WriteNpcReply({.actions = {{{3, 0}, true}}, .stopped = {{1, {}}}}, *Trader(), reply);
  EXPECT_THAT(reply.ShortDebugString(),
              ::testing::EndsWith(
                  R"(actions { action: "greet" target: 0 resources: "hands" started: true } )"
                  R"(stopped { action: "work" })"));
  EXPECT_THAT(reply.error(), IsEmpty());
}

}  // namespace
}  // namespace mhics
