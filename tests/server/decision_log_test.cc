// The decision log against a plain list of all that it was given.

#include "mhics/server/host/decisions/decision_log.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace mhics::test {
namespace {

std::string ImageOf(uint64_t rules) { return std::string(100 + rules % 3000, 'r'); }

void Append(DecisionLog& log, const std::string& id, double time, uint64_t rules,
            size_t bytes = 200) {
  const std::string moment(bytes, 'm');
  log.Append({.number = 1 + static_cast<uint64_t>(time),
              .time = time,
              .rules = rules,
              .id = id,
              .shared_brain = id.starts_with("cub") ? "pack" : "",
              .moment = moment},
             [&] { return ImageOf(rules); });
}

std::vector<double> TimesOf(const DecisionLog& log, const std::string& id, uint32_t limit = 1000) {
  v1::GetBrainHistoryRequest query;
  query.set_id(id);
  query.set_or_members(true);
  query.set_limit(limit);
  std::vector<double> times;
  for (const FoundEntry& found : log.Find(query)) {
    EXPECT_EQ(*found.rules, ImageOf(found.entry.rules));
    times.insert(times.begin(), found.entry.time);
  }
  return times;
}

TEST(DecisionLogTest, StaysWithinItsBoundAndKeepsEachNpcsLatestWithoutGaps) {
  constexpr size_t kBound = size_t{1} << 20;
  DecisionLog log(kBound);
  std::mt19937_64 random(1);
  std::map<std::string, std::vector<double>> model;
  size_t most = 0;
  for (int time = 0; time < 30'000; ++time) {
    const std::string id = absl::StrCat("npc-", random() % 50);
    // Rules that many share, rules that are new, and now and then a moment larger than its shard.
    Append(log, id, time, time % 9 == 0 ? random() : random() % 5, time % 7001 == 1 ? kBound : 200);
    model[id].push_back(time);
    most = std::max(most, log.bytes());
  }
  EXPECT_LE(most, kBound);
  EXPECT_GT(most, kBound * 0.8);
  for (const auto& [id, all] : model) {
    const std::vector<double> kept = TimesOf(log, id);
    ASSERT_GT(kept.size(), 3);
    EXPECT_EQ(kept, std::vector(all.end() - std::ssize(kept), all.end()));
  }
  EXPECT_EQ(TimesOf(log, "", 3), std::vector<double>({29'997, 29'998, 29'999}));
}

TEST(DecisionLogTest, AKeptHistoryOutlastsTheRest) {
  DecisionLog log(size_t{1} << 20);
  ASSERT_EQ(log.Keep("anna", 3), absl::OkStatus());
  ASSERT_EQ(log.Keep("pack", 2), absl::OkStatus());
  for (int time = 0; time < 9; ++time) Append(log, time % 2 == 0 ? "anna" : "cub-1", time, 1);
  Append(log, "bert", 9, 1);
  EXPECT_EQ(TimesOf(log, "anna"), std::vector<double>({0, 2, 4, 6, 8}));
  for (int time = 10; time < 20'000; ++time) Append(log, absl::StrCat(time), time, 1);
  EXPECT_EQ(TimesOf(log, "anna", 0), std::vector<double>({4, 6, 8}));
  EXPECT_EQ(TimesOf(log, "pack", 0), std::vector<double>({5, 7}));
  EXPECT_TRUE(TimesOf(log, "bert").empty());
  ASSERT_EQ(log.Keep("anna", 0), absl::OkStatus());
  EXPECT_TRUE(TimesOf(log, "anna").empty());

  absl::Status status;
  for (size_t i = 0; i < DecisionLog::kMaxKept; ++i) status = log.Keep(absl::StrCat(i), 1);
  EXPECT_TRUE(absl::IsResourceExhausted(status));
}

TEST(DecisionLogTest, MembersOfAKeptBrainThatDecideInOneFrameAreFoundOnceEach) {
  DecisionLog log(size_t{1} << 20);
  ASSERT_EQ(log.Keep("pack", 100), absl::OkStatus());
  ASSERT_EQ(log.Keep("cub-7", 100), absl::OkStatus());
  for (int cub = 0; cub < 40; ++cub) Append(log, absl::StrCat("cub-", cub), 5, 1);
  EXPECT_EQ(TimesOf(log, "pack"), std::vector<double>(40, 5));
  EXPECT_EQ(TimesOf(log, "cub-7"), std::vector<double>(1, 5));
}

}  // namespace
}  // namespace mhics::test
