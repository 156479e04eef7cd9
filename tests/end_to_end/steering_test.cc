// Patches, steering and shared brains against a real server.

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mhics/codec/wire/packed_frame.h"
#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/v1/admin.pb.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

using Edits = std::vector<std::pair<std::string, std::string>>;

class SteeringTest : public ::testing::Test {
 protected:
  Outcome Try(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--server", village_.server().address()});
    return RunMhics(arguments);
  }

  std::string Run(const std::vector<std::string>& arguments) {
    const Outcome outcome = Try(arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }

  std::string Refusal(const std::vector<std::string>& arguments) {
    const Outcome outcome = Try(arguments);
    EXPECT_NE(outcome.exit_code, 0) << outcome.out;
    return outcome.err;
  }

  std::string File(const Edits& edits) { return files_.Write("patch.yaml", EditedVillager(edits)); }

  v1::GetBrainResponse Show(const std::string& id) {
    v1::GetBrainResponse brain;
    const std::string json = Run({"brain", "show", id, "--json"});
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &brain).ok());
    return brain;
  }

  // What a brain has learned, in words that do not depend on names.
  std::multiset<double> Strengths(const std::string& id) {
    std::multiset<double> strengths;
    const v1::GetBrainResponse brain = Show(id);
    for (const v1::RuleReport& rule : brain.motivations(0).rules())
      strengths.insert(rule.strength());
    return strengths;
  }

  void Train(const std::vector<std::string>& ids, int first = 0, int end = 80) {
    Stream stream(village_.server());
    const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest(ids)));
    for (int step = first; step < end; ++step) stream.Frame(step, handles);
    stream.Detach(handles);
  }

  // Leaves only what was acknowledged.
  void Crash() {
    village_.server().Kill();
    village_.server().Start();
  }

  Village village_{{"--save-interval", "3600"}};
  TempDir files_;
};

const Edits& Renames() {
  static const auto* const kEdits = new Edits{
      {"  raining: bool\n  place: [home, field, market]",
       "  night: bool\n  place: [market, field, home]\n  wet: {type: bool, was: raining}"},
      {"raining: false", "wet: false"}};
  return *kEdits;
}

TEST_F(SteeringTest, ATypoLeavesTheRunningVersion) {
  const std::string before = Run({"archetype", "show", "villager"});
  EXPECT_THAT(Refusal({"archetype", "apply", File({{"do: eat", "do: aet"}})}),
              AllOf(HasSubstr("patch.yaml:14:"), HasSubstr("\"eat\"")));
  EXPECT_THAT(Refusal({"archetype", "apply", File({{"commit: 3", "commit: 3, commit: 4"}})}),
              HasSubstr("patch.yaml:7:"));
  EXPECT_EQ(Run({"archetype", "show", "villager"}), before);
  EXPECT_THAT(Run({"archetype", "apply", files_.Write("same.yaml", before)}),
              HasSubstr("unchanged at version 1"));
}

TEST_F(SteeringTest, AnEditKeepsWhatWasLearnedAndOutlivesAStaleFile) {
  Train({"stored"});
  Crash();
  Train({"resident"});
  const auto stored = Strengths("stored");
  const auto resident = Strengths("resident");

  EXPECT_THAT(Run({"archetype", "apply", File(Renames()), "--dry-run"}),
              AllOf(HasSubstr("2 brains"), HasSubstr(" 0 dropped"),
                    HasSubstr(std::to_string(stored.size() + resident.size()) + " kept")));
  EXPECT_THAT(Run({"archetype", "list"}), ContainsRegex("villager +1  file"));
  EXPECT_THAT(Run({"archetype", "apply", File(Renames())}), HasSubstr("as version 2"));
  EXPECT_EQ(Strengths("resident"), resident);

  Crash();
  EXPECT_THAT(village_.server().process().err(), HasSubstr("is stale"));
  EXPECT_THAT(Run({"archetype", "list"}), ContainsRegex("villager +2  applied"));
  EXPECT_EQ(Strengths("stored"), stored);
  EXPECT_THAT(Run({"brain", "show", "stored"}), AllOf(HasSubstr("wet"), Not(HasSubstr("raining"))));
}

TEST_F(SteeringTest, AFileThatDiffersFromWhatWasAppliedIsPointedOut) {
  const std::string file = File({{"commit: 3", "commit: 4"}});
  EXPECT_THAT(Try({"play", file}).err, HasSubstr("differs from this file"));
  Run({"archetype", "apply", file});
  EXPECT_EQ(Try({"play", file}).err, "");
  village_.Edit(EditedVillager({{"commit: 3", "commit: 5"}}));
  Crash();
  EXPECT_THAT(village_.server().process().err(), HasSubstr("replaces the applied version 2"));
}

TEST_F(SteeringTest, ALossNeedsItsFlagAndAnOldCallerIsStillServed) {
  Train({"anna"});
  const std::string file = File({{"  raining: bool\n", ""}, {"{raining: false}", "{place: home}"}});
  EXPECT_THAT(Run({"archetype", "apply", file, "--dry-run"}),
              AllOf(HasSubstr("'raining' is removed"), Not(HasSubstr(" 0 dropped"))));
  EXPECT_THAT(Refusal({"archetype", "apply", file}), HasSubstr("--discard-learning"));
  EXPECT_THAT(Run({"brain", "show", "anna"}), HasSubstr("raining"));
  Run({"archetype", "apply", file, "--discard-learning"});
  EXPECT_THAT(Run({"brain", "show", "anna"}), Not(HasSubstr("raining")));
  EXPECT_EQ(village_.Decide(NamedFrame(80, {"anna"})).npcs(0).error(), "");
}

TEST_F(SteeringTest, ANewNeverHoldsOnAnOldStreamFromTheNextFrame) {
  Stream stream(village_.server());
  const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest(NumberedIds("n", 50))));
  const auto archetype = Parse(kVillagerYaml);
  const auto working = [&](int step) {
    const v1::PackedReply reply = stream.Frame(step, handles);
    PackedReplyReader reader;
    EXPECT_EQ(reader.Open(reply, 50), absl::OkStatus());
    int count = 0;
    for (int npc = 0; npc < 50; ++npc) {
      Decision decision;
      EXPECT_EQ(reader.status(npc), absl::OkStatus());
      EXPECT_EQ(reader.Read(npc, *archetype, decision), absl::OkStatus());
      for (const ChosenAction& action : decision.actions) count += action.ref.action == 0 ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(working(8), 0);
  Run({"archetype", "apply", File({{"commit: 3", "commit: 3, never: [{place: field}]"}})});
  EXPECT_EQ(working(9), 0);
}

TEST_F(SteeringTest, ANewArchetypeHasMetricsAndNeedsNoFile) {
  Run({"brain", "freeze", "--all"});
  Run({"archetype", "apply", File({{"villager", "monk"}, {"hunger", "faith"}})});
  EXPECT_EQ(village_.Metric(
                R"(mhics_motivation_level{archetype="monk",group="learning",motivation="faith"})"),
            0);
  Crash();
  v1::AttachRequest request = AttachRequest({"tuck"});
  request.mutable_npcs(0)->set_archetype("monk");
  Stream stream(village_.server());
  stream.Frame(0, Handles(stream.Attach(request)));
  EXPECT_EQ(village_.Metric(R"(mhics_npc_frames_total{archetype="monk",group="learning"})"), 1);
  EXPECT_EQ(Show("tuck").mode(), v1::LearningSpec::MODE_FROZEN);
}

TEST_F(SteeringTest, AFreezeReachesStoredResidentAndNewBrainsAcrossACrash) {
  Train(NumberedIds("stored", 300), 0, 3);
  Crash();
  Train({"resident"});
  EXPECT_THAT(Run({"brain", "freeze", "--archetype", "villager"}), HasSubstr("froze 301 brains"));
  Crash();
  Train({"new"}, 0, 1);
  for (const char* id : {"stored00299", "resident", "new"}) {
    const auto frozen = Strengths(id);
    Train({id}, 80, 160);
    EXPECT_EQ(Strengths(id), frozen) << id;
  }
  const auto frozen = Strengths("new");
  Run({"brain", "resume", "new"});
  Train({"new"}, 160, 240);
  EXPECT_NE(Strengths("new"), frozen);
  EXPECT_EQ(Show("resident").mode(), v1::LearningSpec::MODE_FROZEN);
  Run({"brain", "resume", "--all"});
  Train({"newer"}, 0, 1);
  EXPECT_EQ(Show("newer").mode(), v1::LearningSpec::MODE_DISCOVER);
}

TEST_F(SteeringTest, SetsAndClearsSettingsAndRefusesBadOnesWhole) {
  Train({"anna", "bo"}, 0, 1);
  Run({"brain", "set", "--personality", "hunger=2.5", "anna", "--exploration", "0", "--mode",
       "tune"});
  EXPECT_THAT(Refusal({"brain", "set", "--all", "--mode", "frozen", "--personality", "hungr=1"}),
              HasSubstr("\"hunger\""));
  EXPECT_THAT(Refusal({"brain", "set", "--all", "--exploration", "-1"}), HasSubstr("from 0"));
  EXPECT_THAT(Refusal({"brain", "freeze", "ann"}), HasSubstr("no brain"));
  EXPECT_THAT(Refusal({"brain", "delete", "--prefix", ""}), HasSubstr("--prefix"));
  EXPECT_THAT(Refusal({"brain", "delete", "anna", "--all"}), HasSubstr("excludes"));
  EXPECT_THAT(Run({"brain", "show", "anna"}),
              AllOf(HasSubstr("tune, exploration 0"), HasSubstr("personality 2.5")));
  Run({"brain", "set", "--npc", "anna", "--personality", "hunger=default", "--exploration",
       "default", "--mode", "default"});
  for (const char* id : {"anna", "bo"}) {
    EXPECT_THAT(Run({"brain", "show", id}),
                AllOf(HasSubstr("discover, exploration 1"), HasSubstr("personality 1,")));
  }
}

TEST_F(SteeringTest, ReheatsResetsAndDeletesWithAWayBack) {
  Train({"fresh"}, 0, 0);
  Train({"a1", "a2"});
  const auto trained = Strengths("a1");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"reheat", "a"}, {"reset", "a"}, {"delete", "a"}, {"delete", "a1"}};
  for (const auto& [verb, prefix] : cases) {
    const std::string out = Run({"brain", verb, "--prefix", prefix});
    Crash();
    if (verb == "delete") {
      EXPECT_THAT(Refusal({"brain", "show", "a1"}), HasSubstr("no brain"));
    } else {
      EXPECT_NE(Strengths("a1"), trained);
      EXPECT_EQ(Strengths("a1") == Strengths("fresh"), verb == "reset");
    }
    const size_t name = out.find("auto-");
    const size_t end = out.find(" --server " + village_.server().address());
    ASSERT_NE(end, std::string::npos) << out;
    Run({"snapshot", "restore", out.substr(name, end - name)});
    EXPECT_EQ(Strengths("a1"), trained) << verb;
  }
}

TEST_F(SteeringTest, ClonesAndPromotesCopiesThatFollowPatches) {
  Train({"fresh"}, 0, 0);
  Train({"anna"});
  const auto trained = Strengths("anna");
  Run({"brain", "clone", "anna", "twin"});
  EXPECT_THAT(Refusal({"brain", "clone", "fresh", "twin"}), HasSubstr("--overwrite"));
  Run({"brain", "promote", "anna"});
  Run({"brain", "delete", "anna"});
  Run({"archetype", "apply", File(Renames())});
  Crash();
  Train({"heir"}, 0, 0);
  EXPECT_EQ(Strengths("twin"), trained);
  EXPECT_EQ(Strengths("heir"), trained);
  EXPECT_THAT(Run({"archetype", "list"}), HasSubstr("anna"));

  Run({"brain", "unpromote", "villager"});
  Crash();
  Train({"commoner"}, 0, 0);
  EXPECT_EQ(Strengths("commoner"), Strengths("fresh"));
}

TEST_F(SteeringTest, AnExportedBrainMakesTheSameChoices) {
  Train({"anna"}, 0, 400);
  Run({"brain", "set", "anna", "--mode", "frozen", "--exploration", "0"});
  const std::string file = files_.Write("anna.yaml", "");
  Run({"brain", "export", "anna", file, "--name", "sage"});
  Run({"archetype", "apply", file});
  for (int step = 1000; step < 1060; ++step) {
    v1::DecideRequest frame = NamedFrame(step, {"anna", "copy"});
    frame.mutable_npcs(1)->set_archetype("sage");
    v1::DecideResponse response = village_.Decide(frame);
    for (v1::NpcReply& reply : *response.mutable_npcs()) {
      EXPECT_EQ(reply.error(), "");
      reply.clear_id();
      if (step == 1000) reply.clear_stopped();
    }
    ASSERT_EQ(response.npcs(0).DebugString(), response.npcs(1).DebugString()) << step;
  }
}

TEST_F(SteeringTest, ARuleMadeWithoutConditionsIsCoveringWithEitherLearner) {
  for (const std::string learner : {"actor_critic", "paper"}) {
    const std::string file =
        File({{"name: villager",
               absl::StrCat("name: ", learner, "\nlearning: {learner: ", learner, "}")},
              {"      - {name: day_job, do: work}\n", ""}});
    Run({"archetype", "apply", file});
    v1::DecideRequest frame = NamedFrame(0, {learner});
    frame.mutable_npcs(0)->set_archetype(learner);
    village_.Decide(frame);
    EXPECT_THAT(Run({"brain", "show", learner}), ContainsRegex("covering +if always then work"));
    EXPECT_THAT(Run({"brain", "explain", learner}), ContainsRegex("covering +always"));
  }
}

TEST_F(SteeringTest, ASharedBrainIsListedSavedAndReplaysExactly) {
  v1::AttachRequest request = AttachRequest(NumberedIds("wolf", 20));
  for (v1::Attachment& npc : *request.mutable_npcs()) npc.set_shared_brain("pack");
  const auto play = [&] {
    Stream stream(village_.server());
    const std::vector<uint64_t> handles = Handles(stream.Attach(request));
    std::string replies;
    for (int step = 0; step < 30; ++step)
      replies += stream.Frame(step, handles).SerializeAsString();
    EXPECT_THAT(Run({"brain", "list"}), AllOf(HasSubstr("20 members"), Not(HasSubstr("wolf"))));
    EXPECT_EQ(stream.Finish(), absl::OkStatus());
    return replies;
  };
  play();
  const auto learned = Strengths("pack");
  Crash();
  EXPECT_EQ(Strengths("pack"), learned);
  Run({"snapshot", "create", "cubs"});
  const std::string first = play();
  EXPECT_NE(Strengths("pack"), learned);
  Run({"snapshot", "restore", "cubs"});
  EXPECT_EQ(play(), first);
}

}  // namespace
}  // namespace mhics::test
