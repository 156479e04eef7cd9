#include "mhics/server/host/frames/load_watch.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

constexpr std::chrono::seconds kLoadWindow(1);
constexpr std::chrono::milliseconds kBetweenReviews(250);
constexpr std::chrono::seconds kReadingLasts(3);
// Shedding ends once the load has stayed under this part of the limit for so long. The rest is room
// for what was shed.
constexpr double kRelief = 0.75;
constexpr std::chrono::seconds kReliefLasts(5);

}  // namespace

void LoadWatch::Record(Meter& meter, double game_time, Clock::time_point arrived,
                       Clock::time_point done) {
  using Seconds = std::chrono::duration<double>;
  if (limit_ == 0) return;
  if (shedding_) ++frames_shed_;
  if (!meter.began) meter = {arrived, game_time};
  meter.busy += done - arrived;
  const Clock::duration passed = done - meter.began.value_or(done);
  if (passed < kLoadWindow) return;
  const double seconds = std::max(Seconds(passed).count(), game_time - meter.game_began);
  const MutexLock lock(mutex_);
  readings_[&meter] = {Seconds(meter.busy).count() / seconds, done};
  meter = {done, game_time};
  if (done - reviewed_at_ >= kBetweenReviews) Review(done);
}

void LoadWatch::Forget(const Meter& meter) {
  const MutexLock lock(mutex_);
  if (readings_.erase(&meter) > 0 && readings_.empty()) Review(Clock::now());
}

void LoadWatch::Review(Clock::time_point now) {
  reviewed_at_ = now;
  double sum = 0;
  double load = 0;
  for (const auto& [meter, reading] : readings_) {
    if (now - reading.at > kReadingLasts) continue;
    sum += reading.load;
    load = std::max({load, reading.load, sum / cores_});
  }
  if (load > kRelief * limit_) strained_at_ = now;
  if (load > limit_ && !shedding_.exchange(true)) {
    warn_(absl::StrCat("overloaded: frames take ", std::lround(100 * load),
                       "% of the time (--shed-above), so refits and trials are put off"));
  } else if ((readings_.empty() || now - strained_at_ >= kReliefLasts) &&
             shedding_.exchange(false)) {
    warn_("no longer overloaded: refits and trials go on");
  }
}

}  // namespace mhics
