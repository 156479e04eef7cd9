#include "mhics/engine/succession.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/internal/frame/frame.h"

namespace mhics {
namespace {

using internal::NpcState;

void Forget(NpcState& npc, int perception) {
  npc.perceptions[perception] = internal::kUnknown;
  if (!npc.numbers.empty()) npc.numbers[perception] = internal::kNoNumber;
  npc.DecideAtOnce();
}

}  // namespace

bool AtSameMoment(const Brain& a, const Brain& b) {
  const NpcState& one = a.state().npc;
  const NpcState& other = b.state().npc;
  const auto same = [](const LastSignals& x, const LastSignals& y) {
    return x.own == y.own && x.rival == y.rival;
  };
  return one.last_time == other.last_time && one.perceptions == other.perceptions &&
         a.running() == b.running() &&
         std::ranges::equal(one.last_signals, other.last_signals, same);
}

void Succeed(Brain& brain, const Brain& predecessor, Workspace& workspace) {
  internal::BrainState& state = brain.state();
  NpcState& npc = state.npc;
  internal::Scratch& scratch = workspace.scratch();
  scratch.activity.motivations.assign(npc.last_signals.size(), {});
  internal::SettleCredit(state, npc, scratch);
  npc.DropCredit();
  npc.running.clear();

  const NpcState& told = predecessor.state().npc;
  npc.perceptions = told.perceptions;
  std::copy_n(told.numbers.begin(), std::min(told.numbers.size(), told.perceptions.size()),
              npc.numbers.begin());
  npc.cooldowns = told.cooldowns;
  npc.cohort = told.cohort;
  npc.skill = told.skill;
  for (size_t m = 0; m < npc.last_signals.size(); ++m) {
    npc.last_signals[m].own = told.last_signals[m].own;
    npc.last_signals[m].rival = told.last_signals[m].rival;
  }
  npc.DecideAtOnce();
}

void CopySettings(const Brain& from, Brain& to) {
  const internal::BrainState& source = from.state();
  internal::BrainState& state = to.state();
  state.mode_override = source.mode_override;
  state.exploration_override = source.exploration_override;
  for (size_t m = 0; m < state.npc.last_signals.size(); ++m) {
    state.npc.last_signals[m].personality = source.npc.last_signals[m].personality;
  }
  state.npc.DecideAtOnce();
}

void KeepSteering(const Brain& from, Brain& to) {
  const auto keep = [&](auto setting) {
    const auto& set = from.state().*setting;
    if (set && std::exchange(to.state().*setting, set) != set) to.state().npc.DecideAtOnce();
  };
  keep(&internal::BrainState::mode_override);
  keep(&internal::BrainState::exploration_override);
}

void ForgetPerception(Brain& brain, int perception) {
  NpcState& npc = brain.state().npc;
  if (npc.perceptions[perception] != internal::kUnknown) Forget(npc, perception);
}

void ForgetPerception(Member& member, int perception) {
  if (member.state().perceptions[perception] == internal::kUnknown) return;
  Forget(member.state(), perception);
}

}  // namespace mhics
