// Making, restoring, comparing and scheduling snapshots, against real servers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tests/end_to_end/snapshot_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

// Runs the command that a restore printed.
Outcome Undo(const std::string& printed) {
  const std::string marker = "to undo: mhics ";
  const std::string command = printed.substr(printed.find(marker) + marker.size());
  return RunMhics(absl::StrSplit(command, absl::ByAnyChar(" \n"), absl::SkipEmpty()));
}

TEST(SnapshotTest, CreatesListsAndDeletes) {
  SnapshotVillage village;
  EXPECT_THAT(Complaint(village.Snapshot({"create", "empty"})), HasSubstr("no brain"));
  village.Play(0, 2, {"anna", "ann"});
  village.server().Restart();
  village.Play(0, 2, {"bo"});

  EXPECT_THAT(Output(village.Snapshot({"create", "all"})), HasSubstr("\"all\": 3 brains"));
  Output(village.Snapshot({"create", "one", "--npc", "ann"}));
  Output(village.Snapshot({"create", "some", "--prefix", "an", "--archetype", "villager"}));
  EXPECT_THAT(Complaint(village.Snapshot({"create", "all"})), HasSubstr("already a snapshot"));
  village.server().Kill();
  village.server().Start();
  EXPECT_THAT(
      Output(village.Snapshot({"list"})),
      ContainsRegex("^NAME +KIND +CREATED +BRAINS +SIZE +OF\n"
                    "all +manual +[-0-9 :]+Z +3 .* everything\n"
                    "one +manual +[-0-9 :]+Z +1 .* npc \"ann\"\n"
                    "some +manual +[-0-9 :]+Z +2 .* prefix \"an\", archetype \"villager\"\n$"));

  Output(village.Snapshot({"delete", "one"}));
  EXPECT_THAT(Complaint(village.Snapshot({"delete", "one"})), HasSubstr("unknown snapshot"));
  EXPECT_THAT(Complaint(village.Snapshot({"restore", "al"})), HasSubstr("did you mean \"all\""));
  EXPECT_THAT(village.Names(), ElementsAre("all", "some"));
  EXPECT_THAT(Output(village.Snapshot({"restore", "some"})), HasSubstr("restored 2 brains"));
}

TEST(SnapshotTest, AFilterThatPicksNothingIsAnError) {
  SnapshotVillage village;
  village.Play(0, 1, {"anna"});
  Output(village.Snapshot({"create", "all"}));
  for (const Words& command :
       {Words{"create", "new"}, Words{"restore", "all"}, Words{"diff", "all"}}) {
    for (const Words& filter :
         {Words{"--npc", "ann"}, Words{"--prefix", "b"}, Words{"--archetype", "wolf"},
          Words{"--npc", "anna", "--prefix", "b"}, Words{"--npc", ""}}) {
      Words words = command;
      words.insert(words.end(), filter.begin(), filter.end());
      EXPECT_THAT(Complaint(village.Snapshot(words)), ContainsRegex("no brain|\"wolf\"|empty"));
    }
  }
  EXPECT_THAT(village.Names(), ElementsAre("all"));
}

TEST(SnapshotTest, ANameIsOnlyText) {
  SnapshotVillage village;
  village.Play(0, 1, {"anna"});
  const Words names = {"\x1b[2J\n", "../före patch", std::string(256, 'x')};
  for (const std::string& name : names) {
    EXPECT_THAT(Output(village.Snapshot({"create", name})), Not(HasSubstr("\x1b")));
  }
  EXPECT_EQ(village.Names(), names);
  Output(village.Snapshot({"restore", names[0]}));
  EXPECT_THAT(Output(village.Snapshot({"list"})), Not(HasSubstr("\x1b")));
  EXPECT_THAT(Complaint(village.Snapshot({"create", std::string(257, 'x')})),
              HasSubstr("256 bytes"));
  EXPECT_THAT(Complaint(village.Snapshot({"create", "\xff"})), HasSubstr("UTF-8"));
}

TEST(SnapshotTest, TheSameFramesGiveTheSameRepliesAfterARestore) {
  SnapshotVillage village;
  const Words ids = {"anna", "bo"};
  village.Play(0, 101, ids);
  Output(village.Snapshot({"create", "midway"}));
  const Words replies = village.Play(101, 200, ids);
  const std::string learned = village.Rules("anna");

  Output(village.Snapshot({"restore", "midway"}));
  village.server().Kill();
  village.server().Start();
  EXPECT_NE(village.Rules("anna"), learned);
  EXPECT_EQ(village.Play(101, 200, ids), replies);
  EXPECT_EQ(village.Rules("anna"), learned);
}

TEST(SnapshotTest, ABrainGoesOnExactlyOverAnotherThatIsJustAsOld) {
  SnapshotVillage village;
  village.Play(0, 50, {"anna"});
  Output(village.Snapshot({"create", "midway"}));
  const Words replies = village.Play(50, 80, {"anna"});
  const std::string learned = village.Rules("anna");

  v1::DecideRequest otherwise = NamedFrame(49, {"anna"});
  (*otherwise.mutable_npcs(0)->mutable_motivations())["hunger"].set_need(1);
  village.Decide(otherwise);
  Output(village.Snapshot({"restore", "midway"}));
  EXPECT_EQ(village.Play(50, 80, {"anna"}), replies);
  EXPECT_EQ(village.Rules("anna"), learned);
}

TEST(SnapshotTest, ListsPageByPage) {
  SnapshotVillage village;
  village.Play(0, 1, {"anna"});
  const Words names = {"a", "b", "c"};
  for (const std::string& name : names) Output(village.Snapshot({"create", name}));
  v1::ListSnapshotsRequest request;
  request.set_page_size(2);
  std::vector<Words> pages;
  do {
    RawCall call(village.server().address(), "/mhics.v1.AdminService/ListSnapshots");
    v1::ListSnapshotsResponse page;
    ASSERT_TRUE(page.ParseFromString(call.ExchangeLast(request.SerializeAsString()).value_or("")));
    pages.emplace_back();
    for (const v1::SnapshotInfo& info : page.snapshots()) pages.back().push_back(info.name());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && pages.size() < names.size());
  EXPECT_THAT(pages, ElementsAre(Words{"a", "b"}, Words{"c"}));
}

// The village's rewards are noise, so its brains make no rules but covering ones.
constexpr std::pair kExploresAnywhere = {"actions:", "learning: {explore: anywhere}\nactions:"};

TEST(SnapshotTest, RestoredRulesDoNotMixWithTheOld) {
  SnapshotVillage village;
  village.Patch({kExploresAnywhere});
  Stream stream(village.server());
  const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest({"anna"})));
  Output(village.Snapshot({"create", "three"}));
  const std::string three = village.Rules("anna");
  EXPECT_THAT(three, HasSubstr("rule_count: 3\n"));
  for (int step = 0; step < 500; ++step) stream.Frame(step, handles);
  EXPECT_THAT(village.Rules("anna"), Not(HasSubstr("rule_count: 3\n")));
  Output(village.Snapshot({"restore", "three"}));
  EXPECT_EQ(village.Rules("anna"), three);
}

// What a game runs for each NPC, going only by the starts and stops that it is told of.
void Obey(const v1::PackedReply& reply, std::vector<std::set<uint32_t>>& running) {
  ASSERT_THAT(reply.npc_errors(), IsEmpty());
  ASSERT_EQ(reply.action_counts_size(), running.size());
  int at = 0;
  for (int npc = 0; npc < reply.action_counts_size(); ++npc) {
    std::set<uint32_t> started;
    std::set<uint32_t> complete;
    for (uint32_t i = 0; i < reply.action_counts(npc); ++i, ++at) {
      if (reply.action_states(at) == v1::ACTION_STATE_STOPPED) {
        running[npc].erase(reply.actions(at));
        continue;
      }
      complete.insert(reply.actions(at));
      if (reply.action_states(at) == v1::ACTION_STATE_STARTED) started.insert(reply.actions(at));
    }
    running[npc].merge(started);
    EXPECT_EQ(running[npc], complete) << "NPC " << npc;
  }
}

TEST(SnapshotTest, AnAttachedGameThatMovedOnIsToldWhatToStop) {
  SnapshotVillage village;
  Stream stream(village.server());
  const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest(NumberedIds("n", 50))));
  std::vector<std::set<uint32_t>> running(handles.size());
  for (int step = 0; step < 20; ++step) Obey(stream.Frame(step, handles), running);
  Output(village.Snapshot({"create", "early"}));
  const auto running_then = running;
  for (int step = 20; step < 60; ++step) Obey(stream.Frame(step, handles), running);
  ASSERT_NE(running, running_then);

  Output(village.Snapshot({"restore", "early"}));
  for (int step = 60; step < 70; ++step) Obey(stream.Frame(step, handles), running);
}

TEST(SnapshotTest, ASharedBrainIsRestoredUnderItsMembers) {
  SnapshotVillage village;
  v1::AttachRequest request = AttachRequest(NumberedIds("wolf", 20));
  for (v1::Attachment& npc : *request.mutable_npcs()) npc.set_shared_brain("pack");
  Stream stream(village.server());
  const std::vector<uint64_t> handles = Handles(stream.Attach(request));
  std::vector<std::set<uint32_t>> running(handles.size());
  for (int step = 0; step < 20; ++step) Obey(stream.Frame(step, handles), running);
  EXPECT_THAT(Output(village.Snapshot({"create", "cubs"})), HasSubstr(": 1 brain,"));
  const std::string cubs = village.Rules("pack");
  for (int step = 20; step < 60; ++step) Obey(stream.Frame(step, handles), running);
  ASSERT_NE(village.Rules("pack"), cubs);

  Output(village.Snapshot({"restore", "cubs"}));
  EXPECT_EQ(village.Rules("pack"), cubs);
  for (int step = 60; step < 70; ++step) Obey(stream.Frame(step, handles), running);
}

TEST(SnapshotTest, TheJumpToAGameThatMovedOnEarnsNoCredit) {
  SnapshotVillage village;
  village.Patch({{"signal: need", "signal: score"}}, {"--discard-learning"});
  const auto play = [&](int first, int end, double windfall) {
    for (int step = first; step < end; ++step) {
      v1::DecideRequest frame = NamedFrame(step, {"anna"});
      auto& signal = (*frame.mutable_npcs(0)->mutable_motivations())["hunger"];
      signal.Clear();
      signal.set_own(windfall + step * step % 7);
      ASSERT_EQ(village.Decide(frame).npcs(0).error(), "");
    }
  };
  const auto strengths_after = [&](int first, double windfall) {
    Output(village.Snapshot({"restore", "early"}));
    play(first, first + 20, windfall);
    std::vector<double> strengths;
    const auto brain = JsonOutput<v1::GetBrainResponse>(village.Brain({"show", "anna", "--json"}));
    for (const v1::RuleReport& rule : brain.motivations(0).rules())
      strengths.push_back(rule.strength());
    return strengths;
  };
  play(0, 40, 0);
  Output(village.Snapshot({"create", "early"}));
  play(40, 60, 0);
  // To a game that replays from the snapshot, a leap in the score is a reward.
  const std::vector<double> replayed = strengths_after(40, 0);
  EXPECT_NE(strengths_after(40, 1000), replayed);
  // To one that is 40 s further, well within max_gap, it is none.
  const std::vector<double> moved_on = strengths_after(60, 0);
  strengths_after(40, 0);
  EXPECT_EQ(strengths_after(60, 1000), moved_on);
}

TEST(SnapshotTest, ARestoreLeavesOtherBrainsAloneAndCanBeUndone) {
  SnapshotVillage village;
  village.Play(0, 20, {"anna", "bo"});
  Output(village.Snapshot({"create", "early"}));
  const std::string early = village.Rules("anna");
  village.Play(20, 80, {"anna", "bo", "cy"});
  const Words late = {village.Rules("anna"), village.Rules("bo"), village.Rules("cy")};

  const std::string printed = Output(village.Snapshot({"restore", "early", "--npc", "anna"}));
  EXPECT_THAT((Words{village.Rules("anna"), village.Rules("bo"), village.Rules("cy")}),
              ElementsAre(early, late[1], late[2]));
  EXPECT_THAT(Output(village.Snapshot({"list"})),
              ContainsRegex("automatic +[-0-9 :]+Z +1 .* before restoring \"early\""));
  const std::string undone = Output(Undo(printed));
  EXPECT_EQ(village.Rules("anna"), late[0]);
  Output(Undo(undone));
  EXPECT_EQ(village.Rules("anna"), early);
}

TEST(SnapshotTest, UndoRemovesBrainsThatTheRestoreBrought) {
  const TempDir folder;
  SnapshotVillage source;
  source.Play(0, 5, {"anna", "bo"});
  Output(source.Snapshot({"create", "two"}));
  Output(source.Snapshot({"export", "two", folder.Path("two")}));
  SnapshotVillage village;
  village.Play(0, 5, {"bo"});
  Output(village.Snapshot({"import", folder.Path("two")}));

  const std::string printed = Output(village.Snapshot({"restore", "two"}));
  EXPECT_THAT(village.Ids(), ElementsAre("anna", "bo"));
  EXPECT_THAT(Output(Undo(printed)), HasSubstr("restored 1 brain and removed 1 brain"));
  village.server().Restart();
  EXPECT_THAT(village.Ids(), ElementsAre("bo"));
}

TEST(SnapshotTest, KeepsABoundedNumberOfAutomaticSnapshots) {
  SnapshotVillage village;
  village.Play(0, 1, {"anna"});
  Output(village.Snapshot({"create", "mine"}));
  Words undos;
  for (size_t i = 0; i < kAutomaticSnapshotsKept + 2; ++i) {
    undos.push_back(JsonOutput<v1::RestoreOutcome>(village.Snapshot({"restore", "mine", "--json"}))
                        .undo()
                        .name());
  }
  undos.erase(undos.begin(), undos.begin() + 2);
  undos.emplace_back("mine");
  EXPECT_THAT(village.Names(), ::testing::UnorderedElementsAreArray(undos));
}

TEST(SnapshotTest, ADamagedBrainIsLeftOutOfASnapshotAndMendedByARestore) {
  SnapshotVillage village;
  village.Play(0, 20, {"anna", "bo"});
  Output(village.Snapshot({"create", "sound"}));
  const std::string rules = village.Rules("anna");
  village.server().Stop();
  ASSERT_TRUE(OpenRocksDbStore(village.server().data())
                  .value()
                  ->Commit(std::vector<Change>{{Table::kBrains, "anna", "not a brain at all"}})
                  .ok());
  village.server().Start();

  EXPECT_THAT(Output(village.Snapshot({"create", "partial"})), HasSubstr("as damaged: 1 brain"));
  EXPECT_THAT(Output(village.Snapshot({"restore", "sound"})), HasSubstr("being damaged: 1 brain"));
  EXPECT_EQ(village.Rules("anna"), rules);
}

TEST(SnapshotTest, ADamagedSnapshotRestoresNothing) {
  SnapshotVillage village;
  village.Play(0, 20, {"anna", "bo"});
  Output(village.Snapshot({"create", "early"}));
  village.Play(20, 60, {"anna", "bo"});
  const std::string rules = village.Rules("anna");
  village.server().Stop();
  {
    const auto store = OpenRocksDbStore(village.server().data()).value();
    Row last = store->Scan(Table::kSnapshotEntries, "", "", 2).value().back();
    last.value[last.value.size() / 2] ^= 1;
    ASSERT_TRUE(
        store->Commit(std::vector<Change>{{Table::kSnapshotEntries, last.key, last.value}}).ok());
  }
  village.server().Start();
  EXPECT_THAT(Complaint(village.Snapshot({"restore", "early"})), HasSubstr("checksum"));
  EXPECT_EQ(village.Rules("anna"), rules);
  Output(village.Snapshot({"delete", "early"}));
  EXPECT_THAT(village.Names(), IsEmpty());
}

TEST(SnapshotTest, ASnapshotFromBeforeRenamesRestoresAfterThem) {
  SnapshotVillage village;
  village.Play(0, 60, {"anna"});
  Output(village.Snapshot({"create", "old"}));
  village.Patch({{"eat: {", "dine: {was: eat, "}, {"do: eat", "do: dine"}});
  const TempDir folder;
  const std::string live =
      EditedVillager({{"eat: {", "feast: {was: dine, "}, {"do: eat", "do: feast"}});
  Output(village.Run("archetype", {"apply", folder.Write("live.yaml", live)}));
  EXPECT_EQ(Output(village.Snapshot({"diff", "old"})),
            "0 brains changed, 0 added, 0 removed, 1 the same\n");
  const Words replies = village.Play(60, 120, {"anna"});
  EXPECT_THAT(replies, Contains(HasSubstr("feast")));

  Output(village.Snapshot({"restore", "old"}));
  EXPECT_EQ(village.Play(60, 120, {"anna"}), replies);
}

TEST(SnapshotTest, ALossThatAPatchWasAllowedNeedsNoSecondConsent) {
  SnapshotVillage village;
  village.Play(0, 20, {"anna"});
  Output(village.Snapshot({"create", "old"}));
  village.Patch({{"  raining: bool\n", ""}, {"when: {raining: false}, ", ""}},
                {"--discard-learning"});
  Output(village.Snapshot({"restore", "old"}));
  EXPECT_THAT(village.Rules("anna"), Not(HasSubstr("raining")));
}

TEST(SnapshotTest, ASnapshotSkipsAPatchThatWasTakenBack) {
  SnapshotVillage village;
  village.Play(0, 80, {"anna"});
  const std::string learned = village.Rules("anna");
  Output(village.Snapshot({"create", "old"}));
  village.Patch({{"  raining: bool\n", ""}, {"when: {raining: false}, ", ""}},
                {"--discard-learning"});
  village.Play(80, 81, {"anna"});
  village.Patch({});
  EXPECT_NE(village.Rules("anna"), learned);
  Output(village.Snapshot({"restore", "old"}));
  EXPECT_EQ(village.Rules("anna"), learned);
}

TEST(SnapshotTest, DiffShowsRulesByBrainAndMotivation) {
  SnapshotVillage village;
  // The strength makes its choices close.
  village.Patch({kExploresAnywhere, {"do: work}", "do: work, strength: 0}"}});
  Stream stream(village.server());
  const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest({"anna", "bo"})));
  Output(village.Snapshot({"create", "new"}));
  Output(village.Snapshot({"create", "bo", "--npc", "bo"}));
  for (int step = 0; step < 300; ++step) stream.Frame(step, {handles[0]});
  village.Play(0, 1, {"cy"});
  Output(village.Snapshot({"create", "old"}));

  const std::string diff = Output(village.Snapshot({"diff", "new", "old"}));
  EXPECT_THAT(diff,
              AllOf(HasSubstr("~ anna (villager)\n  hunger\n"),
                    ContainsRegex("\n    ~ +[^ ]+ -> [^ ]+ +if place is not field then eat\n"),
                    ContainsRegex("\n    \\+ .* then stroll\n"), HasSubstr("\n+ cy (villager)\n"),
                    HasSubstr("1 brain changed, 1 added, 0 removed, 1 the same\n")));
  EXPECT_EQ(Output(village.Snapshot({"diff", "new"})), diff);
  EXPECT_THAT(Output(village.Snapshot({"diff", "old", "new"})),
              AllOf(ContainsRegex("\n    - .* then stroll\n"), HasSubstr("\n- cy (villager)\n")));
  EXPECT_THAT(Output(village.Snapshot({"diff", "new", "--min-change", "5"})), Not(HasSubstr("->")));
  // Brains that a narrowed snapshot never covered are no difference.
  for (const Words& words :
       {Words{"diff", "bo"}, Words{"diff", "old", "bo"}, Words{"diff", "new", "--prefix", "b"}}) {
    EXPECT_EQ(Output(village.Snapshot(words)),
              "0 brains changed, 0 added, 0 removed, 1 the same\n");
  }
  EXPECT_THAT(
      Output(village.Snapshot({"diff", "new", "--npc", "cy", "--json"})),
      ContainsRegex(
          R"(^\{"brains":\[.\{"id":"cy",.*DIFF_KIND_ADDED.*\],"totals":\{.*"added_count":"1")"));
}

TEST(SnapshotTest, TheScheduleKeepsOnlyItsOwnNewest) {
  constexpr auto kScheduled = v1::SnapshotInfo::KIND_SCHEDULED;
  SnapshotVillage village({"--snapshot-interval", "0.05", "--snapshot-keep", "2"});
  village.Play(0, 1, {"anna"});
  Output(village.Snapshot({"create", "scheduled-by-hand"}));
  std::set<std::string> seen;
  ASSERT_TRUE(Eventually([&] {
    for (const std::string& name : village.Names(kScheduled)) seen.insert(name);
    return seen.size() >= 5;
  }));
  village.Patch({}, {"--snapshot-interval", "3600"});
  const Words kept = village.Names(kScheduled);
  EXPECT_THAT(kept, SizeIs(2));
  village.server().Restart();
  EXPECT_EQ(village.Names(kScheduled), kept);
  EXPECT_THAT(village.Names(), Contains("scheduled-by-hand"));
  Output(village.Snapshot({"restore", kept[0]}));
}

TEST(SnapshotTest, ASnapshotThatCameDueWhileTheServerWasDownIsTakenAtStart) {
  SnapshotVillage village({"--snapshot-interval", "3600"});
  village.Play(0, 1, {"anna"});
  village.server().Stop();
  {
    const auto store = OpenRocksDbStore(village.server().data()).value();
    const std::string key = "snapshot_interval_start";
    const int64_t start = std::stoll(store->Get(Table::kMeta, key).value().value_or("0"));
    EXPECT_GT(start, 0);
    const std::string a_day_before = std::to_string(start - 86'400'000);
    ASSERT_TRUE(store->Commit(std::vector<Change>{{Table::kMeta, key, a_day_before}}).ok());
  }
  village.server().Start();
  ASSERT_TRUE(Eventually([&] { return !village.Names().empty(); }));
  village.server().Restart();
  EXPECT_THAT(village.Names(), SizeIs(1));
}

}  // namespace
}  // namespace mhics::test
