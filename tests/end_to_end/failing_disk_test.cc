// A real server and RocksDB on a disk that failing_disk.cc makes fail.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <filesystem>

#include "mhics/tests/end_to_end/safety_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Property;

struct DiskFault {
  const char* name;
  const char* cause;  // As the system words it.
};

void PrintTo(const DiskFault& fault, std::ostream* out) { *out << fault.name; }

class FailingDiskTest : public ::testing::TestWithParam<DiskFault> {
 protected:
  FailingDiskTest() {
    const std::filesystem::path test = std::filesystem::read_symlink("/proc/self/exe");
    server_.set_environment({"LD_PRELOAD=" + (test.parent_path() / "libfailing_disk.so").string(),
                             "MHICS_FAULT_FILE=" + folder_.Path("fault"),
                             "ASAN_OPTIONS=verify_asan_link_order=0"});
    server_.Restart();
  }

  void Break() const { folder_.Write("fault", GetParam().name); }
  void Mend() const { folder_.Write("fault", ""); }

  bool Serving(const std::string& service) const {
    RawCall call(server_.address(), "/grpc.health.v1.Health/Check");
    const std::string request = std::string{'\x0a', static_cast<char>(service.size())} + service;
    return call.ExchangeLast(request).value() == "\x08\x01";
  }

  void ExpectBrainsAt(int step, const std::string& prefix, size_t count) const {
    const v1::ListBrainsResponse all = Operator(server_).Brains(prefix);
    EXPECT_EQ(all.brains_size(), count);
    EXPECT_THAT(all.brains(),
                Each(Property(&v1::BrainSummary::last_time, PackedFrame(step, {}).time())));
  }

  TempDir folder_;
  Village village_{{"--save-interval", "0.2", "--memory-budget", "1"}};
  TestServer& server_ = village_.server();
};

TEST_P(FailingDiskTest, FramesGoOnDurableCallsFailAndSavingResumes) {
  const Operator admin(server_);
  Stream stream(server_);
  std::vector<uint64_t> handles = Handles(stream.Attach(AttachRequest(NumberedIds("npc", 50))));
  stream.Frame(0, handles);
  ASSERT_FALSE(stream.Detach({handles.back()}).has_error());
  handles.pop_back();
  ASSERT_EQ(admin.Snapshot("before"), absl::OkStatus());
  EXPECT_TRUE(Serving("mhics.storage"));
  EXPECT_EQ(village_.Metric("mhics_store_failing"), 0);

  Break();
  stream.Frame(1, handles);
  const auto names_the_cause = AllOf(HasSubstr("UNAVAILABLE"), HasSubstr(GetParam().cause));
  EXPECT_THAT(stream.Flush().error().message(),
              AllOf(HasSubstr("cannot save brains"), HasSubstr(GetParam().cause)));
  EXPECT_TRUE(stream.Detach({handles.front()}).has_error());
  EXPECT_THAT(admin.Snapshot("during").ToString(), names_the_cause);
  EXPECT_THAT(admin.Restore("before").ToString(), names_the_cause);
  EXPECT_THAT(admin.Patch(EditedVillager({{"day_job", "job"}})).ToString(), names_the_cause);
  EXPECT_TRUE(Eventually([&] { return !Serving("mhics.storage"); }));
  EXPECT_TRUE(Serving(""));
  EXPECT_TRUE(Serving("mhics.v1.DecisionService"));
  EXPECT_EQ(village_.Metric("mhics_store_failing"), 1);
  // One brain that could not be saved, one that is only stored, and one that is new.
  const auto more = Handles(stream.Attach(AttachRequest({"npc00000", "npc00049", "new"})));
  handles.erase(handles.begin());
  handles.insert(handles.end(), more.begin(), more.end());
  const v1::PackedReply reply = stream.Frame(2, handles);
  EXPECT_THAT(reply.npc_errors(), IsEmpty());
  EXPECT_THAT(reply.loading(), IsEmpty());

  Mend();
  EXPECT_TRUE(Eventually([&] { return Serving("mhics.storage"); }));
  // Nobody asks for this save.
  const auto mended = std::chrono::steady_clock::now();
  EXPECT_TRUE(Eventually([&] {
    const std::chrono::duration<double> since = std::chrono::steady_clock::now() - mended;
    return village_.Metric("mhics_oldest_unsaved_change_age_seconds") < since.count();
  }));
  EXPECT_EQ(admin.Snapshot("after"), absl::OkStatus());
  EXPECT_THAT(server_.process().err(), HasSubstr("being saved again"));
  server_.Kill();
  EXPECT_EQ(RunMhics({"store", "verify", "--data", server_.data()}).exit_code, 0);
  server_.Start();
  ExpectBrainsAt(2, "", 51);
}

TEST_P(FailingDiskTest, AKillMeanwhileLeavesAStoreThatOpens) {
  Stream stream(server_);
  stream.Frame(3, Handles(stream.Attach(AttachRequest(NumberedIds("npc", 50)))));
  ASSERT_FALSE(stream.Flush().has_error());
  Break();
  stream.Attach(AttachRequest(NumberedIds("other", 50)));
  EXPECT_TRUE(stream.Flush().has_error());
  EXPECT_TRUE(stream.Flush().has_error());
  server_.Kill();
  Mend();
  server_.Start();
  ExpectBrainsAt(3, "npc", 50);
}

TEST_P(FailingDiskTest, AStopThatCannotFlushLeavesTheSavesInTheLog) {
  Stream stream(server_);
  stream.Frame(3, Handles(stream.Attach(AttachRequest(NumberedIds("npc", 50)))));
  ASSERT_EQ(stream.Finish(), absl::OkStatus());
  Break();
  const Outcome stopped = server_.Stop();
  EXPECT_EQ(stopped.exit_code, 0);
  EXPECT_THAT(stopped.err, HasSubstr(GetParam().cause));
  Mend();
  server_.Start();
  ExpectBrainsAt(3, "npc", 50);
}

TEST_P(FailingDiskTest, AStopWaitsUntilTheBrainsAreSaved) {
  Break();
  village_.Decide(NamedFrame(3, NumberedIds("npc", 50)));
  server_.process().Signal(SIGTERM);
  ASSERT_TRUE(Eventually(
      [&] { return server_.process().err().find("Signal again") != std::string::npos; }));
  Mend();
  EXPECT_EQ(server_.process().Wait().exit_code, 0);
  server_.Start();
  ExpectBrainsAt(3, "npc", 50);
}

TEST_P(FailingDiskTest, ASecondSignalGivesUpUnsavedBrains) {
  Break();
  village_.Decide(NamedFrame(3, {"anna"}));
  server_.process().Signal(SIGINT);
  const Outcome stopped = server_.Stop();
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_THAT(stopped.err, HasSubstr("mhics: cannot save brains"));
}

TEST_P(FailingDiskTest, HealthReturnsOnAServerWithNothingToSave) {
  Break();
  EXPECT_FALSE(Operator(server_).Patch(EditedVillager({{"day_job", "job"}})).ok());
  EXPECT_TRUE(Eventually([&] { return !Serving("mhics.storage"); }));
  Mend();
  EXPECT_TRUE(Eventually([&] { return Serving("mhics.storage"); }));
}

INSTANTIATE_TEST_SUITE_P(, FailingDiskTest,
                         ::testing::Values(DiskFault{"full", "No space left on device"},
                                           DiskFault{"broken", "Input/output error"},
                                           DiskFault{"unsynced", "Input/output error"}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace mhics::test
