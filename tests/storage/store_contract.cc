#include "mhics/tests/storage/store_contract.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST_P(StoreContractTest, TellsAnEmptyValueFromAMissingKey) {
  Commit(*store_, {{Table::kBrains, "anna", ""}});
  EXPECT_EQ(store_->Get(Table::kBrains, "anna").value(), "");
  EXPECT_EQ(store_->Get(Table::kBrains, "ann").value(), std::nullopt);
}

TEST_P(StoreContractTest, KeepsTablesApart) {
  Commit(*store_, {{Table::kArchetypes, "\xff", "a"}, {Table::kBrains, "", "b"}});
  EXPECT_THAT(store_->Scan(Table::kArchetypes, "", "", 9).value(), ElementsAre(Row{"\xff", "a"}));
  EXPECT_THAT(store_->Scan(Table::kSummaries, "", "", 9).value(), IsEmpty());
  EXPECT_EQ(store_->Get(Table::kBrains, "\xff").value(), std::nullopt);
}

TEST_P(StoreContractTest, AgreesWithAMapAcrossReopening) {
  std::mt19937 random(7);
  const auto any_key = [&] {
    std::string key(random() % 4, ' ');
    for (char& byte : key) byte = "\0a\x7f\xff"[random() % 4];
    return key;
  };
  std::map<std::string, std::string> model;
  for (int round = 0; round < 30; ++round) {
    std::vector<Change> changes;
    for (int i = 0; i < 12; ++i) {
      Change& change = changes.emplace_back(Change{Table::kBrains, any_key()});
      if (random() % 4 == 0) {
        model.erase(change.key);
      } else {
        const size_t size = random() % 3000;
        change.value = model[change.key] = std::string(size, static_cast<char>(random()));
      }
    }
    Commit(*store_, changes);
    if (round % 10 == 5) Reopen();

    for (int i = 0; i < 20; ++i) {
      const std::string prefix = any_key().substr(0, 2);
      const std::string from = any_key();
      const size_t limit = random() % 20;
      std::vector<Row> expected;
      for (auto at = model.lower_bound(from); at != model.end() && expected.size() < limit; ++at) {
        if (at->first.starts_with(prefix)) expected.push_back({at->first, at->second});
      }
      ASSERT_EQ(store_->Scan(Table::kBrains, prefix, from, limit).value(), expected);
      ASSERT_EQ(store_->Get(Table::kBrains, from).value(),
                model.contains(from) ? std::optional(model[from]) : std::nullopt);
    }
  }
}

TEST_P(StoreContractTest, AppendsRowsAndErasesThemByPrefix) {
  for (const Table table : {Table::kSnapshotEntries, Table::kBrains}) {
    ASSERT_EQ(store_->Append(table, std::vector<Row>{{"1a", "x"}, {"1b", "y"}}), absl::OkStatus());
    ASSERT_EQ(store_->Append(table, std::vector<Row>{{"1c", "z"}, {"2", "w"}}), absl::OkStatus());
    ASSERT_EQ(store_->Append(table, {}), absl::OkStatus());
    Reopen();
    EXPECT_THAT(store_->Scan(table, "1", "1b", 9).value(),
                ElementsAre(Row{"1b", "y"}, Row{"1c", "z"}));
    ASSERT_EQ(store_->Erase(table, "1"), absl::OkStatus());
    Reopen();
    EXPECT_THAT(store_->Scan(table, "", "", 9).value(), ElementsAre(Row{"2", "w"}));
  }
}

TEST_P(StoreContractTest, MarksANewStoreAndRefusesANewerOne) {
  ASSERT_EQ(EnsureStoreFormat(*store_), absl::OkStatus());
  Reopen();
  EXPECT_EQ(store_->Get(Table::kMeta, "format").value(), "2");
  EXPECT_EQ(EnsureStoreFormat(*store_), absl::OkStatus());

  Commit(*store_, {{Table::kMeta, "format", "3"}});
  const absl::Status newer = EnsureStoreFormat(*store_);
  EXPECT_TRUE(absl::IsFailedPrecondition(newer));
  EXPECT_THAT(newer.ToString(), HasSubstr("run the newer mhics"));

  Commit(*store_, {{Table::kMeta, "format", std::nullopt}, {Table::kArchetypes, "1", "x"}});
  EXPECT_TRUE(absl::IsDataLoss(EnsureStoreFormat(*store_)));
}

}  // namespace
}  // namespace mhics
