// Stores that are damaged, newer or older than this program, with `mhics store` and a real server.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tests/end_to_end/safety_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

std::map<std::string, std::string> FilesIn(const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const auto& file : fs::recursive_directory_iterator(folder)) {
    if (file.is_regular_file()) files[file.path()] = ReadFile(file.path());
  }
  return files;
}

class DamageTest : public ::testing::Test {
 protected:
  DamageTest() { Train(); }

  // Starts over with brains whose critics make them large enough for blob files.
  void UseLargeBrains() {
    std::string perceptions;
    for (const std::string& name : NumberedIds("  sight", 40)) {
      absl::StrAppend(&perceptions, name, ": [", absl::StrJoin(NumberedIds("v", 30), ", "), "]\n");
    }
    server_.Kill();
    fs::remove_all(server_.data());
    village_.Edit(EditedVillager({{"actions:", perceptions + "actions:"}}));
    server_.Start();
    Train();
  }

  void Train() {
    Stream stream(server_);
    const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest(ids_)));
    for (int step = 0; step < 300; ++step) stream.Frame(step, handles);
    EXPECT_EQ(stream.Finish(), absl::OkStatus());
  }

  fs::path Largest(const std::string& extension) const {
    fs::path largest;
    for (const auto& file : fs::directory_iterator(server_.data() + "/store")) {
      if (file.path().extension() != extension) continue;
      if (largest.empty() || file.file_size() > fs::file_size(largest)) largest = file.path();
    }
    return largest;
  }

  // Overwrites a few bytes of the largest file with this extension, `share` of the way through.
  void Scratch(const std::string& extension, double share) {
    const fs::path largest = Largest(extension);
    ASSERT_FALSE(largest.empty());
    std::fstream(largest, std::ios::in | std::ios::out | std::ios::binary)
            .seekp(static_cast<std::streamoff>(share * static_cast<double>(fs::file_size(largest))))
        << "scratch";
  }

  void Overwrite(const Change& change) {
    ASSERT_EQ(OpenRocksDbStore(server_.data()).value()->Commit({&change, 1}), absl::OkStatus());
  }

  // Also checks that it changed no file.
  Outcome RunStore(std::vector<std::string> words) {
    const auto before = FilesIn(server_.data());
    words.insert(words.begin(), "store");
    words.insert(words.end(), {"--data", server_.data()});
    Outcome outcome = RunMhics(words);
    EXPECT_TRUE(FilesIn(server_.data()) == before);
    return outcome;
  }

  // Puts a salvaged copy in the data folder's place, and returns what the command printed.
  std::string Salvage() {
    const std::string copy = server_.data() + "-salvaged";
    const Outcome outcome = RunStore({"salvage", "--to", copy});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    fs::remove_all(server_.data());
    fs::rename(copy, server_.data());
    return outcome.out;
  }

  // Plays a frame, and returns the ids that were refused as damaged.
  std::vector<std::string> Refused(int step) {
    std::vector<std::string> ids;
    const v1::DecideResponse reply = village_.Decide(NamedFrame(step, ids_));
    for (const v1::NpcReply& npc : reply.npcs()) {
      if (npc.error().empty()) continue;
      EXPECT_THAT(npc.error(), HasSubstr("is damaged"));
      ids.push_back(npc.id());
    }
    return ids;
  }

  double LastTime() { return Operator(server_).Brains().brains(0).last_time(); }

  const std::vector<std::string> ids_ = NumberedIds("npc", 20);
  TempDir backups_;
  Village village_{{"--save-interval", "86400", "--backup-dir", backups_.path()}};
  TestServer& server_ = village_.server();
};

TEST_F(DamageTest, VerifyPassesASoundStoreAndNamesEachDamagedRecord) {
  ASSERT_EQ(Operator(server_).Snapshot("good"), absl::OkStatus());
  ASSERT_EQ(Operator(server_).Snapshot("spoilt"), absl::OkStatus());
  EXPECT_THAT(RunMhics({"store", "verify", "--data", server_.data()}).err, HasSubstr("in use"));
  EXPECT_THAT(RunMhics({"store", "verify", "--data", backups_.path()}).err, HasSubstr("no store"));
  server_.Kill();
  const Outcome sound = RunStore({"verify"});
  EXPECT_EQ(sound.exit_code, 0);
  EXPECT_THAT(sound.out, HasSubstr("20 brains, 1 archetype version, 2 snapshots"));

  Overwrite({Table::kBrains, ids_[3], "nonsense"});
  Overwrite({Table::kBrains, ids_[4], std::nullopt});
  Overwrite({Table::kSummaries, ids_[5], "nonsense"});
  Overwrite({Table::kSnapshotEntries, "00000000000000000002" + ids_[6], std::nullopt});
  const Outcome damaged = RunStore({"verify"});
  EXPECT_EQ(damaged.exit_code, 1);
  EXPECT_THAT(damaged.out,
              AllOf(HasSubstr(ids_[3]), HasSubstr(ids_[4]), HasSubstr(ids_[5]), HasSubstr("spoilt"),
                    HasSubstr("17 brains, 1 archetype version, 1 snapshot")));
  EXPECT_THAT(damaged.err, HasSubstr("4 faults"));

  Overwrite({Table::kArchetypes, "00000000000000000001", "nonsense"});
  EXPECT_THAT(RunStore({"verify"}).err, HasSubstr("archetype version 1"));
  EXPECT_THAT(RunStore({"salvage", "--to", backups_.Path("copy")}).err,
              HasSubstr("backup restore"));
}

TEST_F(DamageTest, AScratchedBrainIsSetAsideAndReportedOnceUntilItIsRestored) {
  UseLargeBrains();
  ASSERT_EQ(Operator(server_).Snapshot("sound"), absl::OkStatus());
  server_.Restart();
  server_.Stop();
  Scratch(".blob", 0.52);
  server_.Start();
  const std::vector<std::string> damaged = Refused(300);
  ASSERT_EQ(damaged.size(), 1);
  EXPECT_EQ(Refused(301), damaged);
  const std::vector<std::string> parts = absl::StrSplit(server_.process().err(), damaged[0]);
  EXPECT_EQ(parts.size(), 2) << server_.process().err();
  EXPECT_EQ(village_.Metric("mhics_damaged_brains"), 1);
  EXPECT_THAT(village_.Brain({"list", "--prefix", damaged[0]}).out, HasSubstr("damaged"));
  server_.Stop();

  EXPECT_THAT(RunStore({"verify"}).out, AllOf(HasSubstr(damaged[0]), HasSubstr("19 brains")));
  EXPECT_THAT(Salvage(), HasSubstr("19 brains, 1 archetype version, 1 snapshot"));
  server_.Start();
  EXPECT_EQ(Refused(302), damaged);
  EXPECT_EQ(Operator(server_).Restore("sound", damaged[0]), absl::OkStatus());
  EXPECT_EQ(village_.Metric("mhics_damaged_brains"), 0);
  EXPECT_EQ(Refused(303).size(), 0);
}

TEST_F(DamageTest, SavingGoesOnWhenCompactionMeetsADamagedFile) {
  UseLargeBrains();
  server_.Restart();
  server_.Stop();
  Scratch(".blob", 0.52);
  // Each start adds a table file, and the tenth sets off a compaction.
  for (int life = 0; life < 10; ++life) {
    server_.Start();
    Refused(300 + life);
    ASSERT_EQ(server_.Stop().exit_code, 0);
  }
  server_.Start();
  EXPECT_TRUE(Eventually([&] { return village_.Metric("mhics_store_damaged") == 1; }));
  Stream stream(server_);
  stream.Attach(AttachRequest({"newcomer"}));
  EXPECT_EQ(stream.Flush().error().message(), "");
  EXPECT_THAT(server_.process().err(), HasSubstr("mhics store salvage"));
}

TEST_F(DamageTest, SalvageFindsBrainsWhoseSummariesADamagedTableHides) {
  village_.Decide(NamedFrame(0, NumberedIds("crowd", 600)));
  server_.Restart();
  server_.Stop();
  Scratch(".sst", 0.9);
  EXPECT_THAT(RunStore({"verify"}).out, HasSubstr("a damaged file hides some of the summaries"));
  Salvage();
  server_.Start();
  EXPECT_EQ(Operator(server_).Brains().brains_size(), 620);
  village_.Decide(NamedFrame(1, NumberedIds("crowd", 600)));
  EXPECT_EQ(Refused(300).size(), 0);
  EXPECT_EQ(village_.Metric("mhics_brain_loads_total"), 620);
  server_.Stop();
  EXPECT_EQ(RunStore({"verify"}).exit_code, 0);
}

TEST_F(DamageTest, ADamagedLogIsRefusedAndSalvageKeepsWhatCameBeforeTheDamage) {
  double up_to_303 = 0;
  {
    Stream stream(server_);
    const std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest(ids_)));
    for (int step = 300; step < 310; ++step) {
      stream.Frame(step, handles);
      ASSERT_FALSE(stream.Flush().has_error());
      if (step == 303) up_to_303 = static_cast<double>(fs::file_size(Largest(".log")));
    }
  }
  server_.Kill();
  Scratch(".log", (up_to_303 + 100) / static_cast<double>(fs::file_size(Largest(".log"))));
  EXPECT_THAT(RunMhics(server_.Arguments()).err,
              AllOf(HasSubstr("is damaged"), HasSubstr("mhics store salvage")));
  EXPECT_EQ(RunStore({"verify"}).exit_code, 1);
  EXPECT_THAT(RunStore({"salvage", "--to", server_.data()}).err, HasSubstr("is not empty"));
  EXPECT_THAT(Salvage(), AllOf(HasSubstr("log is damaged"), HasSubstr("20 brains")));
  server_.Start();
  EXPECT_EQ(LastTime(), PackedFrame(303, {}).time());
  EXPECT_EQ(Refused(310).size(), 0);
}

TEST_F(DamageTest, ANewerStoreIsRefusedAndAnOlderBackupTakesItsPlace) {
  ASSERT_EQ(RunAt(server_, {"backup", "create"}).exit_code, 0);
  server_.Stop();
  Overwrite({Table::kMeta, "format", "200"});
  const auto way_forward = AllOf(HasSubstr("run the newer mhics"), HasSubstr("older backup"));
  EXPECT_THAT(RunMhics(server_.Arguments()).err, way_forward);
  EXPECT_THAT(RunStore({"verify"}).err, way_forward);
  EXPECT_THAT(RunStore({"salvage", "--to", server_.data() + "-copy"}).err, way_forward);
  ASSERT_EQ(RunMhics({"backup", "restore", "--backup-dir", backups_.path(), "--data",
                      server_.data(), "--replace"})
                .exit_code,
            0);
  server_.Start();
  EXPECT_EQ(LastTime(), PackedFrame(299, {}).time());
}

}  // namespace
}  // namespace mhics::test
