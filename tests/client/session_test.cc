// What a real server cannot be made to do on cue: keep a brain loading, fail a save, or break
// between the parts of a frame. The brains behind the faults are real.

#include "mhics/client/session.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "mhics/tests/client/replies.h"

namespace mhics::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Faults {
  bool archetype_unknown = false;
  bool loading = false;
  bool disk_full = false;
  int frames_until_break = std::numeric_limits<int>::max();
  v1::PackedFrame last_frame;
  std::vector<v1::DetachRequest> detaches;
};

class FaultyLink final : public Link {
 public:
  explicit FaultyLink(Faults& faults) : faults_(faults) {}

  absl::Status Exchange(const v1::PlayRequest& request, v1::PlayResponse& response) override {
    response.Clear();
    if (request.has_detach()) faults_.detaches.push_back(request.detach());
    if (request.has_frame()) {
      faults_.last_frame = request.frame();
      if (faults_.frames_until_break-- == 0) return absl::UnavailableError("cable cut");
    }
    if (request.has_attach() && faults_.archetype_unknown && !request.attach().wait()) {
      for (int left = request.attach().npcs_size(); left > 0; --left) {
        response.mutable_attach()->add_npcs()->set_loading(true);
      }
    } else if (request.has_frame() && faults_.loading) {
      for (int left = request.frame().handles_size(); left > 0; --left) {
        AppendLoading(*response.mutable_frame());
      }
    } else if (request.has_flush() && faults_.disk_full) {
      *response.mutable_flush()->mutable_error() = ErrorToProto(absl::UnavailableError("full"));
    } else {
      if (request.attach().wait()) faults_.loading = false;
      return brains_->Exchange(request, response);
    }
    return absl::OkStatus();
  }

  absl::Status Explain(const std::string& id, v1::Explanation& explanation) override {
    return brains_->Explain(id, explanation);
  }

  void Cancel() override {}

 private:
  Faults& faults_;
  const std::unique_ptr<Link> brains_ = OpenLocalLink({test::Guard()}).value();
};

class SessionTest : public ::testing::Test {
 protected:
  Frame& Anna() { return frame_.Begin(++time_).AddNpc("anna"); }

  std::vector<std::string> Send(const Frame& frame, bool wait = false) {
    session_.Decide(frame.data(), wait ? ReplyDue() : SteadyTime(), reply_.data());
    return test::Summary(reply_);
  }

  Faults faults_;
  ClientSession session_{std::make_unique<FaultyLink>(faults_), {}};
  Frame frame_;
  Reply reply_;
  double time_ = 0;
};

TEST_F(SessionTest, ADeadMemberLeavesNothingBehindAndCostsNoDetach) {
  for (int life = 0; life < 100; ++life) {
    const std::string id = absl::StrCat("wolf-", life % 50);
    frame_.Begin(++time_).AddNpc(id).ShareBrain("pack").Perceive("shift", "day");
    EXPECT_THAT(Send(frame_), ElementsAre("+patrol"));
    EXPECT_THAT(Send(frame_.Begin(++time_).AddNpc(id).Died()), ElementsAre("-patrol"));
    EXPECT_THAT(faults_.last_frame.handles(), ElementsAre(2));
  }
  EXPECT_TRUE(session_.Close().ok());
  EXPECT_THAT(faults_.detaches, IsEmpty());
}

TEST_F(SessionTest, ADeathWhileLoadingEndsAMemberAndResetsAnyOtherNpc) {
  faults_.loading = true;
  Anna().Died().AddNpc("wolf").ShareBrain("pack").Perceive("shift", "night").Died();
  EXPECT_THAT(Send(frame_), ElementsAre("loading", ""));
  faults_.loading = false;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day").AddNpc("wolf").ShareBrain("other")),
              ElementsAre("+patrol", ""));
  EXPECT_THAT(faults_.last_frame.event_kinds(), ElementsAre(v1::EVENT_KIND_RESET));
}

TEST_F(SessionTest, ResendsTheLatestLastingInputOnceAfterLoading) {
  faults_.archetype_unknown = true;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day").Score("duty", 1, 2).Reset().AddTarget(9)),
              ElementsAre("loading"));
  faults_ = {.loading = true};
  EXPECT_THAT(Send(Anna().Perceive("shift", "night").Finished("chase", 9).Unavailable("sleep")),
              ElementsAre("loading"));
  faults_.loading = false;
  EXPECT_THAT(Send(Anna().Score("duty", 5)), ElementsAre("+sleep"));

  const v1::PackedFrame& sent = faults_.last_frame;
  EXPECT_THAT(sent.perception_values(), ElementsAre(1));
  EXPECT_THAT(sent.signal_keys(), ElementsAre(1, 0));
  EXPECT_THAT(sent.signal_values(), ElementsAre(2, 5));
  EXPECT_THAT(sent.event_kinds(), ElementsAre(v1::EVENT_KIND_FINISHED, v1::EVENT_KIND_RESET));
  EXPECT_THAT(sent.target_ids(), IsEmpty());

  EXPECT_THAT(Send(Anna()), ElementsAre("sleep"));
  EXPECT_THAT(sent.event_kinds(), IsEmpty());
  EXPECT_THAT(sent.perception_keys(), IsEmpty());
}

TEST_F(SessionTest, ABadFrameDoesNotLoseWhatWasKept) {
  faults_.loading = true;
  Send(Anna().Perceive("shift", "day"));
  faults_.loading = false;
  EXPECT_THAT(Send(Anna().Perceive("shift", "dusk")), ElementsAre("INVALID_ARGUMENT"));
  EXPECT_THAT(Send(Anna().Need("rest", 7)), ElementsAre("INVALID_ARGUMENT"));
  EXPECT_THAT(Send(Anna()), ElementsAre("+patrol"));
}

TEST_F(SessionTest, BadInputThatWasKeptIsReportedOnce) {
  faults_.archetype_unknown = true;
  Send(Anna().Perceive("shift", "day").Perceive("helth", 1).Score("duty", NAN));
  faults_.archetype_unknown = false;
  EXPECT_THAT(Send(Anna()), ElementsAre("INVALID_ARGUMENT"));
  EXPECT_THAT(Send(Anna()), ElementsAre("+patrol"));
}

TEST_F(SessionTest, WhatIsKeptIsBounded) {
  faults_.loading = true;
  Anna();
  for (uint64_t target = 0; target < 10'000; ++target) frame_.Finished("chase", target);
  EXPECT_THAT(Send(frame_), ElementsAre("INVALID_ARGUMENT"));
}

TEST_F(SessionTest, LockstepWaitsForABrainThatAnEarlierFrameLeftLoading) {
  faults_.loading = true;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day")), ElementsAre("loading"));
  EXPECT_THAT(Send(Anna(), /*wait=*/true), ElementsAre("+patrol"));
}

TEST_F(SessionTest, ADetachThatWasNotSavedFailsTheNextFlush) {
  Send(Anna());
  faults_.disk_full = true;
  session_.Detach(std::vector<std::string>{"anna"});
  EXPECT_TRUE(faults_.detaches.at(0).in_background());
  EXPECT_EQ(session_.Flush(), absl::UnavailableError("full"));
  Send(Anna());
  EXPECT_EQ(session_.Close(), absl::UnavailableError("full"));
}

TEST_F(SessionTest, ABreakBetweenPartsKeepsTheAnswersThatCame) {
  frame_.Begin(0);
  for (int npc = 0; npc < 5000; ++npc) frame_.AddNpc(std::to_string(npc)).Perceive("shift", "day");
  faults_.frames_until_break = 1;
  const std::vector<std::string> summary = Send(frame_);
  EXPECT_EQ(reply_.status(), absl::UnavailableError("cable cut"));
  std::vector<std::string> expected(2048, "+patrol");
  expected.resize(5000, "UNAVAILABLE");
  EXPECT_EQ(summary, expected);
}

}  // namespace
}  // namespace mhics::internal
