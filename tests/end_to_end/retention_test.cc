// What a server gives up when nobody uses it: brains, their space, and archetype versions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

uintmax_t BytesUnder(const std::string& folder) {
  uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    std::error_code gone;
    const uintmax_t size = file.file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

TEST(RetentionTest, BrainsExpireUnlessAGameHasThemOrTheirArchetypeKeepsThem) {
  Village village;
  const TempDir folder;
  const std::string rat = EditedVillager({{"name: villager", "name: rat\nexpire_after: 1"}});
  ASSERT_EQ(RunMhics({"archetype", "apply", folder.Write("rat.yaml", rat), "--server",
                      village.server().address()})
                .exit_code,
            0);
  Stream game(village.server());
  v1::AttachRequest request = AttachRequest({"anna", "gone", "held"});
  for (v1::Attachment& npc : *request.mutable_npcs()) {
    npc.set_archetype(npc.id() == "anna" ? "villager" : "rat");
  }
  const std::vector<uint64_t> handles = Handles(game.Attach(request));
  game.Frame(0, handles);
  game.Detach({handles[0], handles[1]});

  ASSERT_TRUE(Eventually([&] { return village.Metric("mhics_brains_expired_total") == 1; }));
  EXPECT_THAT(village.Brain({"list"}).out,
              AllOf(HasSubstr("anna"), HasSubstr("held"), Not(HasSubstr("gone"))));
  game.Detach({handles[2]});
  ASSERT_TRUE(Eventually([&] { return village.Metric("mhics_brains_expired_total") == 2; }));
  EXPECT_THAT(village.Brain({"list"}).out, AllOf(HasSubstr("anna"), Not(HasSubstr("held"))));
}

TEST(RetentionTest, DeletingByIdleTimeSparesTheRecentAndTheAttachedAcrossARestart) {
  Village village;
  village.Decide(NamedFrame(0, {"anna", "bert"}));
  village.server().Restart();
  Stream game(village.server());
  game.Attach(AttachRequest({"bert"}));
  EXPECT_THAT(village.Brain({"delete", "--all", "--idle", "1h"}).out, HasSubstr("deleted 0"));
  EXPECT_THAT(village.Brain({"delete", "--all", "--idle", "soon"}).err, HasSubstr("such as 3600"));
  EXPECT_TRUE(Eventually([&] {
    return village.Brain({"delete", "--all", "--idle", "1", "--no-snapshot"})
               .out.find("deleted 1") != std::string::npos;
  }));
  EXPECT_THAT(village.Brain({"list"}).out, AllOf(HasSubstr("bert"), Not(HasSubstr("anna"))));
}

TEST(RetentionTest, DeletionsGiveTheirSpaceBack) {
  Village village;
  const std::vector<std::string> ids = NumberedIds("npc", 3000);
  for (int step = 0; step < 60; ++step) village.Decide(NamedFrame(step, ids));
  village.server().Restart();
  const std::string store = village.server().data() + "/store";
  const uintmax_t before = BytesUnder(store);
  ASSERT_EQ(village.Brain({"delete", "--all", "--no-snapshot"}).exit_code, 0);
  EXPECT_TRUE(Eventually([&] { return BytesUnder(store) < before / 4; })) << before;
}

}  // namespace
}  // namespace mhics::test
