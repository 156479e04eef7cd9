#ifndef MHICS_TESTS_CLIENT_REPLIES_H_
#define MHICS_TESTS_CLIENT_REPLIES_H_

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/client/client.h"
#include "mhics/codec/archetype_yaml.h"

namespace mhics::test {

// A frozen archetype without noise, whose replies can be told from its rules.
inline constexpr const char* kGuardFile = "tests/client/guard.yaml";

inline std::shared_ptr<const Archetype> Guard() { return LoadArchetype(kGuardFile).value(); }

// Submits a frame, and waits as a game would: by polling.
inline void SubmitAndPoll(Client& client, Frame& frame, Reply& reply) {
  ASSERT_EQ(client.Submit(frame), absl::OkStatus());
  for (int polls = 0; !client.Poll(reply); ++polls) {
    ASSERT_LT(polls, 1'000'000);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

// One text for each NPC: "loading", a status code, or as in "-patrol +chase:7 watch", where "-"
// marks what stops and "+" what starts.
inline std::vector<std::string> Summary(const Reply& reply) {
  std::vector<std::string> summary;
  for (const Reply::Npc& npc : reply.npcs()) {
    std::vector<std::string> words;
    if (npc.loading) words.emplace_back("loading");
    if (!npc.status.ok()) words.push_back(absl::StatusCodeToString(npc.status.code()));
    const auto add = [&](const char* mark, const Reply::Action& action) {
      words.push_back(absl::StrCat(mark, std::string(action.name),
                                   action.target ? absl::StrCat(":", *action.target) : ""));
    };
    for (const Reply::Action& action : npc.stopped) add("-", action);
    for (const Reply::Action& action : npc.actions) add(action.started ? "+" : "", action);
    summary.push_back(absl::StrJoin(words, " "));
  }
  return summary;
}

}  // namespace mhics::test

#endif  // MHICS_TESTS_CLIENT_REPLIES_H_
