// What the tests of `mhics snapshot` and `mhics backup` share. For one thread.

#ifndef MHICS_TESTS_END_TO_END_SNAPSHOT_FIXTURE_H_
#define MHICS_TESTS_END_TO_END_SNAPSHOT_FIXTURE_H_

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/v1/admin.pb.h"

namespace mhics::test {

using Words = std::vector<std::string>;

// What a command printed, after checking that it succeeded; and its complaint, that it failed.
inline std::string Output(const Outcome& outcome) {
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

inline std::string Complaint(const Outcome& outcome) {
  EXPECT_NE(outcome.exit_code, 0) << outcome.out;
  return outcome.err;
}

template <typename Message>
Message JsonOutput(const Outcome& outcome) {
  Message message;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(Output(outcome), &message).ok());
  return message;
}

class SnapshotVillage : public Village {
 public:
  using Village::Village;

  Outcome Run(const std::string& group, Words words) {
    words.insert(words.begin(), group);
    words.insert(words.end(), {"--server", server().address()});
    return RunMhics(words);
  }
  Outcome Snapshot(Words words) { return Run("snapshot", std::move(words)); }

  // The replies to the frames from step `first` up to `end`.
  Words Play(int first, int end, const Words& ids) const {
    Words replies;
    for (int step = first; step < end; ++step) {
      replies.push_back(Decide(NamedFrame(step, ids)).ShortDebugString());
    }
    return replies;
  }

  // All that `brain show` says of the rules.
  std::string Rules(const std::string& id) const {
    auto brain = JsonOutput<v1::GetBrainResponse>(Brain({"show", id, "--json"}));
    brain.clear_summary();
    return brain.DebugString();
  }

  Words Ids() const {
    Words ids;
    const auto all = JsonOutput<v1::ListBrainsResponse>(Brain({"list", "--json"}));
    for (const v1::BrainSummary& brain : all.brains()) ids.push_back(brain.id());
    return ids;
  }

  // Of one kind, or else of all.
  Words Names(v1::SnapshotInfo::Kind kind = v1::SnapshotInfo::KIND_UNSPECIFIED) {
    Words names;
    const auto all = JsonOutput<v1::ListSnapshotsResponse>(Snapshot({"list", "--json"}));
    for (const v1::SnapshotInfo& info : all.snapshots()) {
      if (kind == v1::SnapshotInfo::KIND_UNSPECIFIED || info.kind() == kind)
        names.push_back(info.name());
    }
    return names;
  }

  // Restarts the server with its archetype edited.
  void Patch(const std::vector<std::pair<std::string, std::string>>& edits, Words flags = {}) {
    Edit(EditedVillager(edits));
    server().set_flags(std::move(flags));
    server().Restart();
  }
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_END_TO_END_SNAPSHOT_FIXTURE_H_
