#include "mhics/server/snapshots/schedule.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "mhics/server/snapshots/snapshots.h"

namespace mhics {
namespace {

constexpr const char* kStartKey = "snapshot_interval_start";
constexpr std::chrono::seconds kRetryDelay(60);
// How often a node looks whether the leader has made the snapshot that is due.
constexpr std::chrono::seconds kFollowerPause(5);

}  // namespace

SnapshotSchedule::SnapshotSchedule(Store& store, Snapshots& snapshots,
                                   std::chrono::duration<double> interval, size_t keep,
                                   std::function<void(const std::string&)> warn)
    : store_(store),
      snapshots_(snapshots),
      interval_(std::chrono::duration_cast<Clock::duration>(interval)),
      keep_(keep),
      warn_(std::move(warn)),
      ticker_([this](Ticker& ticker) { Run(ticker); }) {}

void SnapshotSchedule::MarkStart(int64_t unix_ms) {
  const absl::Status status =
      store_.Commit(std::array{Change{Table::kMeta, kStartKey, absl::StrCat(unix_ms)}});
  if (!status.ok()) warn_(absl::StrCat("cannot save the snapshot schedule: ", status.message()));
}

SnapshotSchedule::Clock::duration SnapshotSchedule::FirstWait() {
  const int64_t now = absl::ToUnixMillis(absl::Now());
  const auto stored = store_.Get(Table::kMeta, kStartKey);
  if (!stored.ok() && snapshots_.shared()) return kFollowerPause;
  const std::string mark = stored.value_or(std::nullopt).value_or("");
  int64_t start = 0;
  // A start in the future means that the clock was set back.
  if (!absl::SimpleAtoi(mark, &start) || start < 0 || start > now) {
    MarkStart(now);
    return interval_;
  }
  return interval_ - std::min<Clock::duration>(std::chrono::milliseconds(now - start), interval_);
}

void SnapshotSchedule::Run(Ticker& ticker) {
  for (Clock::time_point due = Clock::now() + FirstWait(); ticker.WaitUntil(due);) {
    if (snapshots_.shared()) {
      snapshots_.Refresh().IgnoreError();  // Only the metrics depend on it here.
      const Clock::duration wait = FirstWait();
      due = Clock::now() +
            (wait.count() > 0 ? wait : std::min<Clock::duration>(interval_, kFollowerPause));
      if (wait.count() > 0 || !snapshots_.Leads()) continue;
    }
    due = Clock::now() + interval_;
    const auto made =
        snapshots_.CreateScheduled(keep_, [&](double) { return ticker.WaitUntil(Clock::now()); });
    if (made.ok()) {
      MarkStart(made->created_unix_ms());
    } else if (!absl::IsNotFound(made.status()) && !absl::IsCancelled(made.status())) {
      warn_(absl::StrCat("a scheduled snapshot failed: ", made.status().message()));
      due = std::min(due, Clock::now() + kRetryDelay);
    }
  }
}

}  // namespace mhics
