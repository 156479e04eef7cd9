#ifndef MHICS_CLIENT_QUIET_SPELL_H_
#define MHICS_CLIENT_QUIET_SPELL_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"
#include "mhics/client/frame_data.h"
#include "mhics/engine/observation.h"

namespace mhics::internal {

// The time for which a brain has said that an NPC's frames need not reach it, if they repeat the
// last one. For one thread.
class QuietSpell {
 public:
  // After a brain has answered `facts`, which it saw as `seen`. `ms` is as QuietMilliseconds.
  void Begin(EncodedFacts facts, const Observation& seen, uint32_t ms, const Decision& decision) {
    const bool has_events =
        !seen.finished.empty() || !seen.refused.empty() || seen.reset || seen.watch || seen.won;
    last_time_ = seen.time;
    until_ = seen.time + ms / 1000.0;
    left_out_ = false;
    repeatable_ = ms > 0 && !has_events;
    const uint64_t hash = Hash(facts);
    had_news_ |= std::exchange(hash_, hash) != hash;
    if (!repeatable_) return;
    running_.assign(decision.actions.begin(), decision.actions.end());
    for (ChosenAction& chosen : running_) chosen.started = false;
  }

  // Whether the input has changed or the server has woken the NPC, since NoteRulesFetched.
  bool had_news() const { return had_news_; }
  void NoteRulesFetched() { had_news_ = false; }

  // The next frame must reach the brain.
  void Break(bool woken) {
    repeatable_ = false;
    had_news_ |= woken;
  }

  // The same for another brain than the last, which has had none of the frames.
  void End() {
    Break(/*woken=*/true);
    left_out_ = false;
  }

  bool Covers(EncodedFacts facts, double time) const {
    return repeatable_ && time >= last_time_ && time < until_ && Hash(facts) == hash_;
  }

  // Answers a frame that it covers.
  void Repeat(double time, Decision& decision) {
    last_time_ = time;
    left_out_ = true;
    decision.stopped.clear();
    decision.actions.assign(running_.begin(), running_.end());
  }

  double until() const { return until_; }
  // For Observation::still_until.
  std::optional<double> left_out_until() const {
    return left_out_ ? std::optional(last_time_) : std::nullopt;
  }

 private:
  static uint64_t Hash(EncodedFacts facts) {
    return absl::HashOf(absl::string_view(facts.data(), facts.size()));
  }

  uint64_t hash_ = 0;
  double last_time_ = 0;
  double until_ = 0;
  bool repeatable_ = false;
  bool left_out_ = false;
  bool had_news_ = true;
  absl::InlinedVector<ChosenAction, 3> running_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_QUIET_SPELL_H_
