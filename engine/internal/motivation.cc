#include "mhics/engine/internal/motivation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mhics::internal {

double ScoreMotivationValue(double own, double rival) {
  return 0.5 + std::atan((rival - own) / std::max(std::abs(own), 1.0)) / std::numbers::pi;
}

double MotivationValue(const MotivationSpec& motivation, const Drive& drive) {
  if (motivation.signal == Signal::kNeed) return drive.own.value_or(0.5);
  return ScoreMotivationValue(drive.own.value_or(0), drive.rival.value_or(0));
}

double PersonalityFactor(const BrainState& brain, const NpcState& npc, int motivation) {
  const double usual = brain.archetype->spec().motivations[motivation].personality;
  return npc.drives[motivation].personality.value_or(
      brain.npc.drives[motivation].personality.value_or(usual));
}

double MotivationalIntensity(const BrainState& brain, const NpcState& npc, int motivation) {
  return PersonalityFactor(brain, npc, motivation) *
         MotivationValue(brain.archetype->spec().motivations[motivation], npc.drives[motivation]);
}

double Shortfall(const MotivationSpec& motivation, const Drive& drive) {
  if (motivation.signal == Signal::kNeed) return MotivationValue(motivation, drive);
  return drive.rival.value_or(0) - drive.own.value_or(0);
}

SignalChange ReceiveSignals(const Readings& signals, std::span<Drive> drives,
                            std::vector<MotivationActivity>& activity) {
  SignalChange change;
  for (size_t i = 0; i < signals.keys.size(); ++i) {
    const uint32_t motivation = signals.keys[i] / kSignalFields;
    const auto field = static_cast<SignalField>(signals.keys[i] % kSignalFields);
    const double value = signals.values[i];
    Drive& drive = drives[motivation];
    if (field == SignalField::kPersonality) {
      change.personality |= drive.personality != value;
      drive.personality = value;
      continue;
    }
    std::optional<double>& last = field == SignalField::kRival ? drive.rival : drive.own;
    if (last) {
      activity[motivation].reward += field == SignalField::kOwn ? value - *last : *last - value;
    } else {
      change.baseline = true;
    }
    last = value;
  }
  return change;
}

}  // namespace mhics::internal
