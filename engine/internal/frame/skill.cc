#include "mhics/engine/internal/frame/skill.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace mhics::internal {
namespace {

// At a skill of 0: the share of draws that lapse, and the mean pause in game seconds.
constexpr double kMostLapses = 0.9;
constexpr double kLongestPause = 3;
constexpr double kShortestPause = 1;  // Its mean near a skill of 1.
constexpr double kSlipsInLapses = 1.0 / 3;
// The step that one outcome takes has three parts: one that lasts, one that fades as outcomes
// mount, and one that grows while they keep missing the target on one side.
constexpr double kLastingStep = 0.02;
constexpr double kFirstSteps = 0.5;
constexpr double kDriftStep = 0.5;
constexpr float kDriftRate = 0.12F;
constexpr uint32_t kWinMemory = 50;
constexpr double kEncounterSeconds = 60;  // Over which a member's skill is averaged for an outcome.

// A slip is a mistake that a player could make, and so nothing that the rules vote against.
bool MaySlipTo(const Context& context, const Candidate& candidate) {
  if (!candidate.authored || candidate.cell < 0) return false;
  float votes = 0;
  for (int m = 0; m < context.layout.motivation_count; ++m) {
    votes += context.scratch.proposals.Strength(m, candidate.cell);
  }
  return votes > -1;
}

}  // namespace

double SkillOf(const BrainState& brain, const NpcState& npc) {
  if (npc.skill) return *npc.skill;
  if (!brain.archetype->spec().difficulty_target) return 1;
  return brain.difficulty.skill;
}

void DrawLapse(double skill, Draw& draw) {
  uint64_t generator = draw.key ^ 0x6c61707365;  // Apart from the noise.
  if (skill == 1 || Uniform(NextKey(generator)) >= kMostLapses * (1 - skill)) return;
  draw.slips = Uniform(NextKey(generator)) < kSlipsInLapses;
  const double mean = kLongestPause + skill * (kShortestPause - kLongestPause);
  if (!draw.slips) draw.pause = static_cast<float>(mean * (0.5 + Uniform(NextKey(generator))));
}

void AddLapses(const Context& context, const NpcState& npc) {
  const Layout& layout = context.layout;
  for (int channel = 0; channel < layout.channel_count(); ++channel) {
    const Draw& draw = npc.draws[channel];
    if (!draw.lapses()) continue;
    const int idle = layout.IdleOn(channel);
    const auto rank = [&](const Candidate& c) {
      const uint64_t target = c.slot > 0 ? npc.targets[c.slot - 1] : 0;
      const uint64_t seed = layout.initial->noise_seeds[c.action];
      return std::tuple(c.priority, Mix(draw.key + seed + target * kGoldenRatio));
    };
    Candidate* lapse = nullptr;
    double best = 0;
    for (Candidate& candidate : context.scratch.candidates) {
      if (!layout.Conflict(idle, candidate.action)) continue;
      best = std::min(best, candidate.executable_intensity + candidate.noise);
      const bool eligible = draw.slips ? MaySlipTo(context, candidate) : candidate.action == idle;
      if (eligible && (lapse == nullptr || rank(candidate) > rank(*lapse))) lapse = &candidate;
    }
    if (lapse != nullptr) lapse->noise = best - 1 - lapse->executable_intensity;
  }
}

void NoteOutcome(const Context& context, const Observation& observation, BrainState& brain,
                 NpcState& npc) {
  if (npc.skill || npc.watching) return npc.encounter_skill.reset();
  const float present = brain.difficulty.skill;
  const double elapsed = context.now - std::exchange(npc.skill_averaged_at, context.now);
  const double weight = npc.member && elapsed >= 0 ? std::min(1.0, elapsed / kEncounterSeconds) : 1;
  const float before = npc.encounter_skill.value_or(present);
  npc.encounter_skill = static_cast<float>(before + weight * (present - before));
  if (!observation.won) return;
  const Encounter encounter = {*std::exchange(npc.encounter_skill, std::nullopt), *observation.won};
  if (Experience* experience = context.experience()) experience->Add(encounter);
  if (context.lane == nullptr)
    Steer(context.spec.difficulty_target.value_or(0), encounter, brain.difficulty);
}

// The step starts from the skill that was played, not from the present one. A thousand encounters
// that overlap then move it no further than one does, and so cannot make it swing.
void Steer(double target, Encounter encounter, Difficulty& difficulty) {
  const double miss = target - (encounter.won ? 1 : 0);
  const double step = kLastingStep + kFirstSteps / (difficulty.outcomes + 4.0) +
                      kDriftStep * difficulty.drift * difficulty.drift;
  difficulty.skill = static_cast<float>(std::clamp(encounter.skill + step * miss, 0.0, 1.0));
  difficulty.drift += kDriftRate * (static_cast<float>(miss) - difficulty.drift);
  difficulty.outcomes += difficulty.outcomes < UINT32_MAX ? 1 : 0;
  difficulty.wins.Add(encounter.won ? 1 : 0, kWinMemory);
}

}  // namespace mhics::internal
