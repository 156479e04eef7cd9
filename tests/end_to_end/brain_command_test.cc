// `mhics brain` against a real server.

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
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

template <typename Message>
Message FromJson(const Outcome& outcome) {
  Message message;
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(outcome.out, &message).ok());
  return message;
}

TEST(BrainCommandTest, ListsStoredResidentAndAttachedBrains) {
  Village village;
  EXPECT_EQ(village.Brain({"list", "--json"}).out, "{\"brains\":[]}\n");
  village.Decide(NamedFrame(1, {"anna"}));
  village.server().Restart();
  village.Decide(NamedFrame(50, {"björn"}));
  Stream stream(village.server());
  stream.Attach(AttachRequest({"bo"}));

  const std::string table = village.Brain({"list"}).out;
  EXPECT_THAT(table, ContainsRegex("^ID     ARCHETYPE  RULES  GAME TIME  STATE\n"
                                   "anna   villager +[0-9]+        2.0  stored\n"
                                   "björn  villager +[0-9]+      100.0  resident\n"
                                   "bo     villager       3          -  attached\n$"));
  EXPECT_THAT(village.Brain({"list", "--prefix", "b", "--archetype", "villager"}).out,
              AllOf(HasSubstr("björn"), Not(HasSubstr("anna"))));
  EXPECT_THAT(village.Brain({"list", "--archetype", "vilager"}).err, HasSubstr("villager"));
}

TEST(BrainCommandTest, PagesAListingAboveTheLimitOnAMessage) {
  Village village;
  village.Edit(EditedVillager({{"villager", std::string(250, 'v')}}));
  village.server().set_flags({"--save-interval", "0.5"});
  village.server().Restart();
  const std::vector<std::string> ids = NumberedIds(std::string(250, 'n'), 8500);
  Stream stream(village.server());
  stream.Attach(AttachRequest(ids));

  const auto all = FromJson<v1::ListBrainsResponse>(village.Brain({"list", "--json"}));
  EXPECT_GT(all.ByteSizeLong(), kMaxMessageBytes);
  std::vector<std::string> listed;
  for (const v1::BrainSummary& brain : all.brains()) listed.push_back(brain.id());
  EXPECT_TRUE(listed == ids);
}

TEST(BrainCommandTest, ShowsRulesByInfluenceAndChangesNothing) {
  Village village;
  Stream stream(village.server());
  const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest({"anna"})));
  for (int step = 0; step < 300; ++step) stream.Frame(step, handles);

  const Outcome shown = village.Brain({"show", "anna"});
  EXPECT_THAT(shown.out, AllOf(HasSubstr("anna: villager, attached, game time 598.0"),
                               HasSubstr("learning: actor_critic, discover"),
                               ContainsRegex("authored +if place is not field then eat\n"),
                               HasSubstr("then work  (day_job)")));
  const auto brain = FromJson<v1::GetBrainResponse>(village.Brain({"show", "anna", "--json"}));
  ASSERT_EQ(brain.motivations_size(), 1);
  const auto& rules = brain.motivations(0).rules();
  ASSERT_GE(rules.size(), 3);
  EXPECT_GT(rules[0].influence(), 0);
  EXPECT_TRUE(std::is_sorted(rules.begin(), rules.end(), [](const auto& a, const auto& b) {
    return a.influence() > b.influence();
  }));
  EXPECT_THAT(village.Brain({"show", "anna", "--top", "1"}).out,
              AllOf(HasSubstr("top 1 of"), HasSubstr(rules[0].text())));
  EXPECT_EQ(village.Brain({"show", "anna"}).out, shown.out);

  const Outcome missing = village.Brain({"show", "bert"});
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_THAT(missing.err, HasSubstr("no brain has the id \"bert\""));
  EXPECT_EQ(village.Metric("mhics_brains_created_total"), 1);
}

TEST(BrainCommandTest, AnIdWithControlCharactersStaysText) {
  Village village;
  const std::string id = "\x1b[2Jred\nalert";
  village.Decide(NamedFrame(0, {id}));
  for (const Outcome& outcome :
       {village.Brain({"list"}), village.Brain({"show", id}), village.Brain({"show", id + "?"})}) {
    EXPECT_THAT(outcome.out + outcome.err,
                AllOf(HasSubstr(R"(\x1b[2Jred\nalert)"), Not(HasSubstr("\x1b"))));
  }
  const Outcome json = village.Brain({"list", "--json"});
  EXPECT_THAT(json.out, Not(HasSubstr("\x1b")));
  EXPECT_EQ(FromJson<v1::ListBrainsResponse>(json).brains(0).id(), id);
}

TEST(BrainCommandTest, SaysWhenNoServerAnswers) {
  Village village;
  village.server().Stop();
  const Outcome outcome = village.Brain({"list"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no server answers at " + village.server().address()));
}

}  // namespace
}  // namespace mhics::test
