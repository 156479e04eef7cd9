// Run it by tests/support/postgres.py, which provides the database.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "mhics/storage/postgres/claims.h"
#include "mhics/storage/postgres/postgres_store.h"
#include "mhics/storage/postgres/schema.h"
#include "mhics/tests/storage/store_contract.h"
#include "mhics/tests/support/eventually.h"

namespace mhics {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

sql::Pool& TestPool() {
  const char* conninfo = std::getenv("MHICS_TEST_DATABASE");
  if (conninfo == nullptr) throw std::runtime_error("run this by tests/support/postgres.py");
  static sql::Pool pool(
      {.conninfo = conninfo, .patience = test::kPatience, .idle_limit = test::kPatience}, 8);
  return pool;
}

uint64_t Sql(const char* statement) {
  const sql::Rows rows = TestPool().Run(statement).value();
  return rows.size() > 0 ? rows.Int(0, 0) : 0;
}

void EmptyDatabase() {
  Sql("DROP SCHEMA IF EXISTS mhics CASCADE");
  ASSERT_EQ(MigrateSchema(TestPool()), absl::OkStatus());
}

std::unique_ptr<Store> OpenPostgres(const std::string& folder) {
  static std::string last_folder;
  if (std::exchange(last_folder, folder) != folder) EmptyDatabase();
  auto store = std::make_unique<PostgresStore>(TestPool());
  store->AdvanceRevision(store->Identify().value().revision);
  return store;
}

INSTANTIATE_TEST_SUITE_P(Stores, StoreContractTest, ::testing::Values(OpenPostgres),
                         [](const auto&) { return "Postgres"; });

TEST(SchemaTest, MigratesOnceAllOrNothingAndRefusesANewerSchema) {
  EmptyDatabase();
  PostgresStore store(TestPool());
  Commit(store, {{Table::kBrains, "anna", "learned"}});
  std::vector<const char*> next(SchemaMigrations().begin(), SchemaMigrations().end());
  next.insert(next.end(), {"ALTER TABLE mhics.brains ADD realm text", "SELECT 1 / 0"});
  EXPECT_THAT(MigrateSchema(TestPool(), next).ToString(), HasSubstr("division by zero"));
  EXPECT_EQ(Sql("SELECT max(version) FROM mhics.migrations"), SchemaMigrations().size());

  next.pop_back();
  std::array<std::future<absl::Status>, 4> nodes;
  for (auto& node : nodes)
    node = std::async(std::launch::async, [&] { return MigrateSchema(TestPool(), next); });
  for (auto& node : nodes) EXPECT_EQ(node.get(), absl::OkStatus());
  EXPECT_EQ(Sql("SELECT count(*) FROM mhics.brains WHERE realm IS NULL"), 1);
  EXPECT_EQ(store.Get(Table::kBrains, "anna").value(), "learned");
  EXPECT_THAT(MigrateSchema(TestPool()).ToString(), HasSubstr("run the newer mhics"));
}

TEST(PostgresStoreTest, OfTwoNodesThatPublishOneVersionOrNameTheSecondFails) {
  EmptyDatabase();
  PostgresStore first(TestPool());
  PostgresStore second(TestPool());
  Commit(first, {{Table::kArchetypes, "1", "wolf"}, {Table::kSnapshots, "monday", "first"}});
  EXPECT_TRUE(absl::IsAborted(second.Commit(std::array{Change{Table::kArchetypes, "1", "boar"}})));
  EXPECT_TRUE(absl::IsAlreadyExists(second.Commit(std::array{
      Change{Table::kBrains, "anna", "x"}, Change{Table::kSnapshots, "monday", "second"}})));
  EXPECT_EQ(second.Get(Table::kArchetypes, "1").value(), "wolf");
  EXPECT_EQ(second.Get(Table::kBrains, "anna").value(), std::nullopt);
}

TEST(SqlTest, ACancelledWaitForTheStandbyIsNoSuccess) {
  EmptyDatabase();
  Sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'");
  Sql("SELECT pg_reload_conf()");
  // Commits begin to wait once the checkpointer has read the setting.
  EXPECT_TRUE(test::Eventually([] {
    auto write = std::async(std::launch::async, [] {
      return TestPool().Run("UPDATE mhics.cluster SET revision = 1").status();
    });
    bool cancelled = false;
    while (write.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
      cancelled =
          cancelled ||
          Sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") !=
              0;
    }
    EXPECT_EQ(absl::IsUnavailable(write.get()), cancelled);
    return cancelled;
  }));
  Sql("ALTER SYSTEM RESET synchronous_standby_names");
  Sql("SELECT pg_reload_conf()");
}

class ClaimsTest : public ::testing::Test {
 protected:
  struct Owner {
    Owner() {
      EXPECT_EQ(lease.Begin(), absl::OkStatus());
      EXPECT_EQ(lease.Renew("node:1"), absl::OkStatus());
    }

    uint64_t Claim() { return claims.Claim(std::array{kId}).value()[0]; }
    bool Save(uint64_t epoch, uint64_t seq, std::string_view state) {
      return claims.Save(std::array{BrainCopy{kId, epoch, seq, state, "summary"}}).value()[0];
    }

    Lease lease{TestPool().target(), std::chrono::hours(1)};
    Claims claims{TestPool(), lease};
  };

  static constexpr std::string_view kId = "anna";

  void SetUp() override { EmptyDatabase(); }

  PostgresStore store_{TestPool()};
};

TEST_F(ClaimsTest, AWriteCountsOnlyWithTheRowsEpochAndNeverGoesBack) {
  Owner old;
  Owner heir;
  const uint64_t first = old.Claim();
  EXPECT_TRUE(old.Save(first, 2, "later"));
  EXPECT_FALSE(old.Save(first, 1, "sent earlier"));
  EXPECT_EQ(heir.Claim(), 0);

  Sql("UPDATE mhics.nodes SET expires = now() WHERE incarnation = 1");
  const uint64_t second = heir.Claim();
  EXPECT_GT(second, first);
  const std::array stale{HeldClaim{std::string(kId), first}};
  EXPECT_FALSE(old.Save(first, 3, "stale"));
  EXPECT_EQ(old.claims.Release(stale), absl::OkStatus());
  EXPECT_EQ(old.claims.Transfer(stale, old.lease.incarnation()), absl::OkStatus());
  EXPECT_EQ(old.Claim(), 0);
  EXPECT_EQ(store_.Get(Table::kBrains, kId).value(), "later");

  Commit(store_, {{Table::kBrains, std::string(kId), "restored"}});
  EXPECT_FALSE(heir.Save(second, 1, "from before the restore"));
  EXPECT_THAT(store_.Scan(Table::kBrains, "", "", 9).value(), ElementsAre(Row{"anna", "restored"}));
}

TEST_F(ClaimsTest, AfterAnOutageTheOthersGetALeaseToComeBack) {
  Owner old;
  Owner heir;
  ASSERT_NE(old.Claim(), 0);
  Sql("UPDATE mhics.nodes SET expires = now()");
  Sql("ALTER TABLE mhics.nodes RENAME TO away");
  EXPECT_FALSE(heir.lease.Renew("node:1").ok());
  Sql("ALTER TABLE mhics.away RENAME TO nodes");
  EXPECT_EQ(heir.lease.Renew("node:1"), absl::OkStatus());
  EXPECT_EQ(heir.Claim(), 0);
  EXPECT_NE(Owner().Claim(), 0);
}

}  // namespace
}  // namespace mhics
