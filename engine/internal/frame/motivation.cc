#include "mhics/engine/internal/frame/motivation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mhics/engine/internal/trials/variations.h"

namespace mhics::internal {

double ScoreMotivationValue(double own, double rival) {
  return 0.5 + std::atan((rival - own) / std::max(std::abs(own), 1.0)) / std::numbers::pi;
}

double MotivationValue(const MotivationSpec& motivation, const LastSignals& received) {
  if (motivation.signal == Signal::kNeed) return received.own.value_or(0.5);
  return ScoreMotivationValue(received.own.value_or(0), received.rival.value_or(0));
}

double PersonalityFactor(const BrainState& brain, const NpcState& npc, int motivation) {
  const double usual = std::min(
      kMaxSetting, brain.archetype->spec().motivations[motivation].personality *
                       PersonalityScale(brain.TrialsFor(npc), npc.credit.stint.unit, motivation));
  return npc.last_signals[motivation].personality.value_or(
      brain.npc.last_signals[motivation].personality.value_or(usual));
}

double MotivationalIntensity(const BrainState& brain, const NpcState& npc, int motivation) {
  return PersonalityFactor(brain, npc, motivation) *
         MotivationValue(brain.archetype->spec().motivations[motivation],
                         npc.last_signals[motivation]);
}

double Shortfall(const MotivationSpec& motivation, const LastSignals& received) {
  if (motivation.signal == Signal::kNeed) return MotivationValue(motivation, received);
  return received.rival.value_or(0) - received.own.value_or(0);
}

SignalChange ReceiveSignals(const Readings& signals, std::span<LastSignals> last_signals,
                            std::vector<MotivationActivity>& activity) {
  SignalChange change;
  for (size_t i = 0; i < signals.keys.size(); ++i) {
    const uint32_t motivation = signals.keys[i] / kSignalFields;
    const auto field = static_cast<SignalField>(signals.keys[i] % kSignalFields);
    const double value = signals.values[i];
    LastSignals& received = last_signals[motivation];
    if (field == SignalField::kPersonality) {
      change.personality |= received.personality != value;
      received.personality = value;
      continue;
    }
    std::optional<double>& last = field == SignalField::kRival ? received.rival : received.own;
    if (last) {
      activity[motivation].reward += field == SignalField::kOwn ? value - *last : *last - value;
      if (field == SignalField::kOwn) activity[motivation].own_reward += value - *last;
    } else {
      change.baseline = true;
    }
    last = value;
  }
  return change;
}

}  // namespace mhics::internal
