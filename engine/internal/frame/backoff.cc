#include "mhics/engine/internal/frame/backoff.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal {
namespace {

constexpr double kShortestWait = 1;
constexpr int kMostRefusals = 7;  // The wait is then 32 s.
constexpr double kFailureMemory = 60;

Backoff& BackoffOf(const ActionRef& ref, NpcState& npc) {
  const auto found = std::ranges::find(npc.backoffs, ref, &Backoff::ref);
  return found != npc.backoffs.end() ? *found : npc.backoffs.emplace_back(Backoff{ref});
}

}  // namespace

void BackOffAfterRefusal(const Context& context, const ActionRef& ref, NpcState& npc) {
  if (!context.layout.traits.backs_off) return;
  Backoff& backoff = BackoffOf(ref, npc);
  backoff.refusals = std::min(backoff.refusals + 1, kMostRefusals);
  backoff.until =
      context.now + (backoff.refusals > 1 ? std::ldexp(kShortestWait, backoff.refusals - 2) : 0);
}

void Pause(const Context& context, const ActionRef& ref, NpcState& npc) {
  double& until = BackoffOf(ref, npc).until;
  until = std::max(until, context.now + kShortestWait);
}

void ForgetFailures(const ActionRef& ref, NpcState& npc) {
  std::erase_if(npc.backoffs, [&](const Backoff& backoff) {
    return Lists({&backoff.ref, 1}, ref);
  });
}

void AgeFailures(const Context& context, NpcState& npc) {
  absl::InlinedVector<int, 4> refused;
  std::erase_if(npc.backoffs, [&](const Backoff& backoff) {
    if (Reached(context.now, backoff.until + kFailureMemory)) return true;
    if (npc.SlotOf(backoff.ref) >= 0) return false;
    if (backoff.refusals > 0) refused.push_back(backoff.ref.action);
    return true;
  });
  // A crowd that leaves together is one more failure, not one each.
  std::ranges::sort(refused);
  refused.erase(std::unique(refused.begin(), refused.end()), refused.end());
  for (const int action : refused) BackOffAfterRefusal(context, {action}, npc);
}

}  // namespace mhics::internal
