#include "mhics/storage/store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "mhics/storage/envelope.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/storage/walk.h"
#include "mhics/tests/storage/store_contract.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics {
namespace {

namespace fs = std::filesystem;

using ::testing::HasSubstr;

std::unique_ptr<Store> OpenRocksDb(const std::string& folder) {
  return OpenRocksDbStore(folder).value();
}

INSTANTIATE_TEST_SUITE_P(Stores, StoreContractTest, ::testing::Values(OpenRocksDb),
                         [](const auto&) { return "RocksDb"; });

class RocksDbStoreTest : public ::testing::Test {
 protected:
  // Leaves the files as a kill would after committing the keys "0" to "19", before the last was
  // acknowledged. Returns the write-ahead log.
  fs::path FillLog() {
    const test::TempDir live;
    const std::unique_ptr<Store> store = OpenRocksDb(live.path());
    const auto copy = fs::copy_options::recursive | fs::copy_options::overwrite_existing;
    fs::path log;
    for (const auto& file : fs::directory_iterator(live.Path("store"))) {
      if (file.path().extension() == ".log") log = file.path();
    }
    for (int i = 0; i < 20; ++i) {
      if (i == 19) fs::copy(live.path(), folder_.path(), copy);
      Commit(*store, {{Table::kBrains, std::to_string(i), std::string(5000, 'x')}});
    }
    fs::copy(log, folder_.Path("store"), copy);
    return folder_.Path("store") / log.filename();
  }

  absl::Status OpenStatus() { return OpenRocksDbStore(folder_.path()).status(); }

  test::TempDir folder_;
};

TEST_F(RocksDbStoreTest, AcceptsATornLastWrite) {
  const fs::path log = FillLog();
  fs::resize_file(log, fs::file_size(log) - 100);
  const std::unique_ptr<Store> store = OpenRocksDb(folder_.path());
  EXPECT_EQ(store->Scan(Table::kBrains, "", "", 99).value().size(), 19);
}

TEST_F(RocksDbStoreTest, RefusesDamageInTheMiddleOfItsLog) {
  std::fstream(FillLog(), std::ios::in | std::ios::out | std::ios::binary).seekp(12'000)
      << "damage";
  EXPECT_TRUE(absl::IsDataLoss(OpenStatus())) << OpenStatus();
}

TEST_F(RocksDbStoreTest, DoesNotStartAfreshOverDataThatLostItsManifest) {
  const fs::path log = FillLog();
  fs::remove(folder_.Path("store/CURRENT"));
  EXPECT_TRUE(absl::IsDataLoss(OpenStatus())) << OpenStatus();
  EXPECT_TRUE(fs::exists(log));
}

TEST_F(RocksDbStoreTest, KeepsLargeAndSmallCommitsInOrderThroughACrash) {
  const std::string large(2'000'000, 'x');
  const std::unique_ptr<Store> store = OpenRocksDb(folder_.path());
  Commit(*store, {{Table::kBrains, "a", "1"}, {Table::kBrains, "b", "1"}});
  Commit(*store, {{Table::kBrains, "b", "2"}, {Table::kBrains, "c", large}});
  Commit(*store, {{Table::kBrains, "c", "3"}});
  Commit(*store, {{Table::kBrains, "d", large}});
  Commit(*store, {{Table::kBrains, "a", "5"}});
  const test::TempDir copy;  // As a kill would leave the files: nothing has been closed.
  for (const auto& file : fs::directory_iterator(folder_.Path("store"))) {
    fs::create_directories(copy.Path("store"));
    std::error_code gone;  // A log that is no longer needed may be deleted meanwhile.
    fs::copy_file(file, copy.Path("store") / file.path().filename(), gone);
  }
  const std::vector<Row> expected = {{"a", "5"}, {"b", "2"}, {"c", "3"}, {"d", large}};
  EXPECT_TRUE(OpenRocksDb(copy.path())->Scan(Table::kBrains, "", "", 9).value() == expected);
}

TEST_F(RocksDbStoreTest, ReclaimsFilesThatAFewIdleBrainsKeepAlive) {
  const std::unique_ptr<Store> store = OpenRocksDb(folder_.path());
  const std::string brain(100'000, 'x');
  for (int round = 0; round < 60; ++round) {
    std::vector<Change> changes = {{Table::kBrains, "idle" + std::to_string(round), brain}};
    for (int i = 0; i < 20; ++i) changes.push_back({Table::kBrains, std::to_string(i), brain});
    Commit(*store, changes);
  }
  // 126 MB were written, of which 8 MB are alive, in every file.
  EXPECT_TRUE(test::Eventually([&] {
    Commit(*store, {{Table::kBrains, "0", std::string(1'100'000, 'x')}});
    return store->Stats().bytes < 50'000'000;
  }));
}

// By the size of a commit, which decides whether it goes through the log.
class FailingRocksDbTest : public RocksDbStoreTest, public ::testing::WithParamInterface<size_t> {};

INSTANTIATE_TEST_SUITE_P(Sizes, FailingRocksDbTest, ::testing::Values(100'000, 2'000'000));

TEST_P(FailingRocksDbTest, KeepsReadingAndItsLockThroughAFailingDiskAndThenWritesAgain) {
  const std::unique_ptr<Store> store = OpenRocksDb(folder_.path());
  const std::string value(GetParam(), 'x');
  Commit(*store, {{Table::kBrains, "before", value}});
  const std::vector<Change> during = {{Table::kBrains, "during", value}};

  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit tight{50'000, limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const absl::Status first = store->Commit(during);
  const absl::Status second = store->Commit(during);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);

  EXPECT_TRUE(absl::IsUnavailable(first));
  EXPECT_TRUE(absl::IsUnavailable(second));
  EXPECT_EQ(store->Get(Table::kBrains, "before").value(), value);
  EXPECT_TRUE(absl::IsFailedPrecondition(OpenStatus()));
  EXPECT_TRUE(test::Eventually([&] { return store->Commit(during).ok(); }));
  EXPECT_EQ(store->Scan(Table::kBrains, "", "", 9).value().size(), 2);
}

TEST_F(RocksDbStoreTest, WritesNoLogFileOfItsOwn) {
  FillLog();
  EXPECT_FALSE(fs::exists(folder_.Path("store/LOG")));
}

TEST_F(RocksDbStoreTest, RefusesAFileAsItsFolder) {
  EXPECT_THAT(OpenRocksDbStore(folder_.Write("file", "")).status().ToString(),
              HasSubstr("as the data folder"));
}

// Rows under keys, some of which are damaged: a scan fails if it would return one of those.
class ScratchedStore final : public Store {
 public:
  explicit ScratchedStore(std::map<std::string, bool> damaged) : damaged_(std::move(damaged)) {}

  absl::StatusOr<std::vector<Row>> Scan(Table /*table*/, std::string_view /*prefix*/,
                                        std::string_view from, size_t limit) override {
    std::vector<Row> rows;
    for (auto at = damaged_.lower_bound(std::string(from));
         at != damaged_.end() && rows.size() < limit; ++at) {
      if (at->second) return absl::DataLossError("scratched");
      rows.push_back({at->first, ""});
    }
    return rows;
  }
  absl::StatusOr<std::optional<std::string>> Get(Table /*table*/,
                                                 std::string_view /*key*/) override {
    return absl::UnimplementedError("a walk only scans");
  }
  absl::Status Commit(std::span<const Change> /*changes*/) override {
    return absl::UnimplementedError("a walk only scans");
  }

 private:
  const std::map<std::string, bool> damaged_;
};

TEST(WalkTest, FindsTheSoundRowsAroundARunOfDamage) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::map<std::string, bool> keys;
    while (keys.size() < 100) {
      std::string key(1 + random() % 5, ' ');
      for (char& byte : key) byte = "\0ab\xfe\xff"[random() % 5];
      keys[key] = false;
    }
    const size_t first = random() % keys.size();
    const size_t end = first + 1 + random() % 10;
    std::vector<std::string> sound;
    for (size_t position = 0; auto& [key, damaged] : keys) {
      damaged = position >= first && position < end;
      if (!damaged) sound.push_back(key);
      ++position;
    }
    ScratchedStore store(keys);
    std::vector<std::string> found;
    int gaps = 0;
    const auto take = [&found](Row row) {
      found.push_back(std::move(row.key));
      return absl::OkStatus();
    };
    ASSERT_EQ(WalkTable(store, Table::kBrains, take, [&gaps](const Gap&) { ++gaps; }),
              absl::OkStatus());
    ASSERT_EQ(found, sound) << round;
    ASSERT_EQ(gaps, 1);
  }
}

TEST(EnvelopeTest, NoticesEveryFlippedBitAndEveryCut) {
  const std::string record = Seal("anna", "her rules");
  EXPECT_EQ(Unseal("anna", record).value(), "her rules");
  EXPECT_TRUE(absl::IsDataLoss(Unseal("bert", record).status()));
  for (size_t i = 0; i < record.size(); ++i) {
    EXPECT_TRUE(absl::IsDataLoss(Unseal("anna", record.substr(0, i)).status()));
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = record;
      flipped[i] = static_cast<char>(flipped[i] ^ (1 << bit));
      EXPECT_TRUE(absl::IsDataLoss(Unseal("anna", flipped).status()));
    }
  }
}

}  // namespace
}  // namespace mhics
