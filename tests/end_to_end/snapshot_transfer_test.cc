// Export files and backups, against real servers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "mhics/codec/wire/packed_frame.h"
#include "mhics/storage/record_file.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tests/end_to_end/snapshot_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kImport = "/mhics.v1.AdminService/ImportSnapshot";

std::string Piece(const std::string& bytes) {
  v1::ImportSnapshotRequest request;
  request.set_chunk(bytes);
  return request.SerializeAsString();
}

// Stops the server.
std::vector<Row> StoredEntries(TestServer& server) {
  if (server.process().Running()) server.Stop();
  return OpenRocksDbStore(server.data()).value()->Scan(Table::kSnapshotEntries, "", "", 1).value();
}

std::vector<fs::path> Files(const std::string& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
    if (file.path().extension() == extension) files.push_back(file.path());
  }
  return files;
}

class ExportTest : public ::testing::Test {
 protected:
  // Snapshots and exports the source, whose anna has played up to step 60.
  void Export() {
    source_.Play(0, 60, {"anna", "bo"});
    Output(source_.Snapshot({"create", "trained"}));
    Output(source_.Snapshot({"export", "trained", file_}));
  }

  void ExportCrowd(int npcs) {
    Stream stream(source_.server());
    const Words ids = NumberedIds(std::string(250, 'n'), npcs);
    for (auto first = ids.begin(); first != ids.end(); first += 1000) {
      stream.Frame(0, Handles(stream.Attach(AttachRequest({first, first + 1000}))));
    }
    Output(source_.Snapshot({"create", "crowd"}));
    Output(source_.Snapshot({"export", "crowd", file_}));
  }

  TempDir folder_;
  std::string file_ = folder_.Path("brains.mhics");
  SnapshotVillage source_;
  SnapshotVillage target_;
};

TEST_F(ExportTest, MovesBrainsToAServerWithTheSameArchetype) {
  Export();
  // Version numbers differ between the servers.
  target_.Patch({{"commit: 3", "commit: 4"}});
  target_.Patch({});
  EXPECT_THAT(Output(target_.Snapshot({"import", file_})), HasSubstr("\"trained\": 2 brains"));
  EXPECT_THAT(target_.Ids(), IsEmpty());
  EXPECT_THAT(Complaint(target_.Snapshot({"import", file_})), HasSubstr("already a snapshot"));
  Output(target_.Snapshot({"import", file_, "--name", "again"}));
  target_.server().Restart();
  Output(target_.Snapshot({"restore", "again"}));
  EXPECT_EQ(target_.Play(60, 120, {"anna", "bo"}), source_.Play(60, 120, {"anna", "bo"}));
}

TEST_F(ExportTest, BringsItsArchetypeToAServerThatLacksIt) {
  source_.Edit(EditedVillager({{"name: villager", "name: hermit"}}));
  source_.server().Restart();
  Export();
  Output(target_.Snapshot({"import", file_}));
  // An imported snapshot can be passed on as it is.
  Output(target_.Snapshot({"export", "trained", folder_.Path("bo"), "--npc", "bo"}));
  EXPECT_THAT(Output(target_.Snapshot({"import", folder_.Path("bo"), "--name", "bo"})),
              HasSubstr("1 brain,"));
  Output(target_.Snapshot({"restore", "trained", "--archetype", "hermit"}));
  target_.server().Restart();
  EXPECT_THAT(Output(target_.Brain({"list"})), HasSubstr("hermit"));
  EXPECT_EQ(target_.Play(60, 120, {"anna"}), source_.Play(60, 120, {"anna"}));
}

TEST_F(ExportTest, FollowsRenamesThatOnlyTheFileKnowsOf) {
  // So that the brains are of a version that the target never had.
  const std::pair<std::string, std::string> slower = {"commit: 3", "commit: 4"};
  source_.Patch({slower});
  Export();
  source_.Patch({slower, {"eat: {", "dine: {was: eat, "}, {"do: eat", "do: dine"}});
  Output(source_.Snapshot({"export", "trained", file_, "--overwrite"}));
  for (SnapshotVillage* village : {&source_, &target_}) {
    village->Patch({slower, {"eat: {", "feast: {was: dine, "}, {"do: eat", "do: feast"}},
                   {"--discard-learning"});
  }
  Output(target_.Snapshot({"import", file_}));
  Output(target_.Snapshot({"restore", "trained"}));
  EXPECT_EQ(target_.Play(60, 120, {"anna"}), source_.Play(60, 120, {"anna"}));
}

TEST_F(ExportTest, AsksBeforeAnotherVersionDiscardsLearning) {
  source_.Patch({{"  raining: bool\n", "  raining: bool\n  foggy: bool\n"}});
  Export();
  Output(target_.Snapshot({"import", file_}));
  EXPECT_THAT(Complaint(target_.Snapshot({"restore", "trained"})),
              AllOf(HasSubstr("perception 'foggy' is removed"), HasSubstr("--discard-learning")));
  EXPECT_THAT(target_.Ids(), IsEmpty());
  EXPECT_THAT(target_.Names(), ElementsAre("trained"));
  EXPECT_THAT(Output(target_.Snapshot({"restore", "trained", "--discard-learning"})),
              HasSubstr("'foggy' is removed"));
  EXPECT_EQ(target_.Rules("anna"), source_.Rules("anna"));
}

TEST_F(ExportTest, AnExportAboveTheLimitOnAMessageIsAppliedWholeOrNotAtAll) {
  ExportCrowd(16'000);
  const std::string bytes = ReadFile(file_);
  ASSERT_GT(bytes.size(), kMaxMessageBytes);
  const std::string cut = folder_.Write("cut", bytes.substr(0, bytes.size() - 100));
  EXPECT_THAT(Complaint(target_.Snapshot({"import", cut})), HasSubstr("cut short"));
  EXPECT_THAT(StoredEntries(target_.server()), IsEmpty());

  target_.server().Start();
  Output(target_.Snapshot({"import", file_}));
  EXPECT_THAT(Output(target_.Snapshot({"restore", "crowd"})), HasSubstr("restored 16000 brains"));
  EXPECT_THAT(Output(target_.Snapshot({"diff", "crowd"})), HasSubstr("0 removed, 16000 the same"));
}

TEST_F(ExportTest, WhatACancelledCallOrACrashLeavesIsSwept) {
  ExportCrowd(16'000);
  const std::string bytes = ReadFile(file_);
  const std::string data = target_.server().data();
  const auto send_most = [&](RawCall& call) {
    for (size_t at = 0; at + 65536 < bytes.size(); at += 65536)
      call.Write(Piece(bytes.substr(at, 65536)));
    ASSERT_TRUE(Eventually([&] { return !Files(data, ".sst").empty(); }));
    EXPECT_THAT(target_.Names(), IsEmpty());
  };
  {
    RawCall cancelled(target_.server().address(), kImport);
    send_most(cancelled);
  }
  EXPECT_TRUE(Eventually([&] { return Files(data, ".sst").empty(); }));

  RawCall crashed(target_.server().address(), kImport);
  send_most(crashed);
  target_.server().Kill();
  target_.server().Start();
  EXPECT_THAT(target_.Names(), IsEmpty());
  EXPECT_THAT(StoredEntries(target_.server()), IsEmpty());
}

TEST_F(ExportTest, ADamagedFileChangesNothing) {
  source_.Edit(EditedVillager({{"name: villager", "name: hermit"}}));
  source_.server().Restart();
  Export();
  const std::string bytes = ReadFile(file_);
  const auto refused = [&](const std::string& damaged) {
    RawCall call(target_.server().address(), kImport);
    call.ExchangeLast(Piece(damaged));
    return std::string(call.Finish().message());
  };
  std::mt19937 random(4);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same places in every run.
  for (size_t i = 0; i < 150; ++i) {
    size_t at = i < 40 ? i : random() % bytes.size();
    if (i >= 130) at = bytes.size() - (i - 129);
    std::string flipped = bytes;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << random() % 8));
    EXPECT_THAT(refused(flipped), HasSubstr("damaged")) << "flipped at " << at;
    EXPECT_THAT(refused(bytes.substr(0, at)), HasSubstr("damaged")) << "cut at " << at;
  }
  EXPECT_THAT(refused(bytes + bytes), HasSubstr("damaged"));
  EXPECT_THAT(Complaint(target_.Snapshot({"import", folder_.Write("empty", "")})),
              AllOf(HasSubstr("damaged"), HasSubstr("nothing was imported")));
  EXPECT_THAT(target_.Names(), IsEmpty());
  EXPECT_THAT(Complaint(target_.Brain({"list", "--archetype", "hermit"})), HasSubstr("unknown"));
  EXPECT_THAT(StoredEntries(target_.server()), IsEmpty());
}

TEST_F(ExportTest, RefusesOtherFilesAndNewerFormats) {
  RecordFileWriter newer(kRecordFileFormat + 1);
  newer.Finish();
  const auto import = [&](const std::string& path) {
    return Complaint(target_.Snapshot({"import", path}));
  };
  EXPECT_THAT(import(folder_.Write("newer", newer.Take(100))), HasSubstr("upgrade the server"));
  EXPECT_THAT(import(folder_.Write("yaml", kVillagerYaml)), HasSubstr("no mhics snapshot"));
  EXPECT_THAT(import(folder_.Path("missing")), HasSubstr("No such file"));
  EXPECT_THAT(import(folder_.path()), HasSubstr("Is a directory"));
}

TEST_F(ExportTest, AFailedExportLeavesTheFileAsItWas) {
  Export();
  const std::string bytes = ReadFile(file_);
  Complaint(source_.Snapshot({"export", "untrained", file_}));
  Complaint(source_.Snapshot({"export", "trained", file_, "--prefix", "z"}));
  EXPECT_THAT(Complaint(source_.Snapshot({"export", "trained", folder_.path()})),
              HasSubstr("not a plain file"));
  EXPECT_EQ(ReadFile(file_), bytes);
  EXPECT_THAT(Files(folder_.path(), ".partial"), IsEmpty());
}

class BackupTest : public ::testing::Test {
 protected:
  Outcome Restore(const Words& flags) {
    Words words = {"backup", "restore", "--backup-dir",
                   backups_, "--data",  village_.server().data()};
    words.insert(words.end(), flags.begin(), flags.end());
    return RunMhics(words);
  }

  TempDir folder_;
  std::string backups_ = folder_.Path("backups");
  SnapshotVillage village_{{"--backup-dir", backups_, "--save-interval", "3600"}};
};

TEST_F(BackupTest, BringsBackUnsavedBrainsAndSnapshots) {
  village_.Play(0, 40, {"anna"});
  Output(village_.Snapshot({"create", "kept"}));
  EXPECT_THAT(Output(village_.Run("backup", {"create"})), HasSubstr("created backup 1 "));
  const Words replies = village_.Play(40, 80, {"anna"});
  Output(village_.Snapshot({"delete", "kept"}));
  Output(village_.Run("backup", {"create"}));
  const std::string newest = village_.Rules("anna");
  const std::string table = Output(village_.Run("backup", {"list"}));
  EXPECT_THAT(table, ContainsRegex("^ID +CREATED +SIZE\n 1 .*iB\n 2 .*iB\n$"));

  village_.server().Kill();
  fs::remove_all(village_.server().data());
  EXPECT_EQ(Output(RunMhics({"backup", "list", "--backup-dir", backups_})), table);
  EXPECT_THAT(Output(Restore({})), HasSubstr("restored backup 2 "));
  village_.server().Start();
  EXPECT_EQ(village_.Rules("anna"), newest);

  village_.server().Stop();
  Output(Restore({"--id", "1", "--replace"}));
  village_.server().Start();
  EXPECT_EQ(village_.Play(40, 80, {"anna"}), replies);
  Output(village_.Snapshot({"restore", "kept"}));
  Output(village_.Run("backup", {"create", "--keep", "1"}));
  EXPECT_THAT(Output(village_.Run("backup", {"list"})), ContainsRegex("SIZE\n 3 [^\n]*\n$"));
}

TEST_F(BackupTest, NeverDestroysAStore) {
  EXPECT_THAT(Complaint(Restore({})), HasSubstr("there is no backup in"));
  village_.Play(0, 1, {"anna"});
  Output(village_.Run("backup", {"create"}));
  village_.Play(0, 1, {"bo"});
  EXPECT_THAT(Complaint(Restore({"--replace"})), HasSubstr("in use"));
  village_.server().Stop();
  EXPECT_THAT(Complaint(Restore({})), HasSubstr("--replace"));
  EXPECT_THAT(Complaint(Restore({"--id", "7", "--replace"})), HasSubstr("no backup 7"));

  const fs::path data = village_.server().data();
  EXPECT_THAT(Output(Restore({"--replace"})), HasSubstr("store-replaced-1"));
  village_.server().Start();
  EXPECT_THAT(village_.Ids(), ElementsAre("anna"));
  village_.server().Stop();
  fs::remove_all(data / "store");
  fs::rename(data / "store-replaced-1", data / "store");
  village_.server().Start();
  EXPECT_THAT(village_.Ids(), ElementsAre("anna", "bo"));
}

TEST_F(BackupTest, ADamagedBackupChangesNothing) {
  village_.Play(0, 1, {"anna"});
  Output(village_.Run("backup", {"create"}));
  village_.Play(0, 1, {"bo"});
  village_.server().Stop();
  std::fstream(Files(backups_, ".sst").at(0)).seekp(20) << "damage";
  EXPECT_THAT(Complaint(Restore({"--replace"})),
              AllOf(HasSubstr("hecksum"), HasSubstr("nothing was changed")));
  village_.server().Start();
  EXPECT_THAT(village_.Ids(), ElementsAre("anna", "bo"));
}

TEST_F(BackupTest, NeedsTheServersOwnFolder) {
  village_.Patch({});
  EXPECT_THAT(Complaint(village_.Run("backup", {"create"})), HasSubstr("--backup-dir"));
  EXPECT_THAT(Complaint(village_.Run("backup", {"list"})), HasSubstr("--backup-dir"));
}

}  // namespace
}  // namespace mhics::test
