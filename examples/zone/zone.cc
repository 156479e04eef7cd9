#include "zone.h"

#include <algorithm>
#include <string>
#include <utility>

namespace zone {
namespace {

constexpr int kTicksPerNight = 150 * kTicksPerSecond;
constexpr double kSecondsPerShower = 90;

}  // namespace

Zone::Zone(mhics::Client client, Pace pace, uint64_t seed)
    : client_(std::move(client)),
      pace_(pace),
      dice_(seed),
      populations_{MakeWolves(dice_.Seed()), MakeVillagers(dice_.Seed()), MakeBoss(dice_.Seed())} {}

absl::Status Zone::Tick(Tactic tactic) {
  ++tick_;
  world_.night = tick_ / kTicksPerNight % 2 == 1;
  if (dice_.OnceIn(kSecondsPerShower)) world_.raining = !world_.raining;
  world_.tactic = tactic;
  for (size_t i = 0; i < populations_.size(); ++i) {
    totals_.scores[i] += populations_[i]->Tick(world_);
  }
  ++totals_.ticks;
  return pace_ == Pace::kLive ? ThinkLive() : ThinkInLockstep();
}

absl::Status Zone::ThinkLive() {
  while (client_.Poll(reply_)) {
    if (absl::Status status = Obey(); !status.ok()) return status;
  }
  // A frame that found the queue full is offered again, or the ends of its actions would be lost.
  if (!frame_unsent_) Describe();
  const absl::Status status = client_.Submit(frame_);
  frame_unsent_ = absl::IsResourceExhausted(status);
  return frame_unsent_ ? absl::OkStatus() : status;
}

absl::Status Zone::ThinkInLockstep() {
  Describe();
  if (absl::Status status = client_.Decide(frame_, reply_); !status.ok()) return status;
  return Obey();
}

void Zone::Describe() {
  frame_.Begin(static_cast<double>(tick_) / kTicksPerSecond);
  for (const auto& population : populations_) population->Describe(world_, frame_);
}

absl::Status Zone::Obey() {
  for (const mhics::Reply::Npc& answer : reply_.npcs()) {
    if (!answer.status.ok()) {
      return {answer.status.code(),
              std::string(answer.id) + ": " + std::string(answer.status.message())};
    }
    for (const auto& population : populations_) population->Obey(answer);
    ++totals_.answers;
    if (answer.local) ++totals_.local_answers;
  }
  return reply_.status();
}

Figures Zone::TakeFigures() {
  const Totals totals = std::exchange(totals_, {});
  Figures figures = {totals.scores, totals.local_answers / std::max(totals.answers, 1.0)};
  for (double& score : figures.scores) score /= std::max(totals.ticks, 1.0);
  return figures;
}

}  // namespace zone
