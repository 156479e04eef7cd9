#include "mhics/engine/internal/state/prefetch.h"

#include <algorithm>
#include <cstddef>
#include <span>

namespace mhics::internal {
namespace {

constexpr size_t kCacheLine = 64;
// Of one array. Little of a larger one is read in a frame.
constexpr size_t kMaxPrefetched = 4096;
// Of a queue: about what one round of credit takes from it.
constexpr size_t kQueueFront = 320;

void PrefetchBytes(const void* first, size_t size) {
  if (size == 0) return;
  size = std::min(size, kMaxPrefetched);
  const char* const bytes = static_cast<const char*>(first);
  for (size_t offset = 0; offset < size; offset += kCacheLine) __builtin_prefetch(bytes + offset);
  __builtin_prefetch(bytes + size - 1);
  // GCC drops calls to a function that only prefetches.
  asm volatile("");
}

void PrefetchBetween(const void* first, const void* end) {
  PrefetchBytes(first, static_cast<const char*>(end) - static_cast<const char*>(first));
}

template <typename... Array>
void PrefetchArrays(const Array&... arrays) {
  (PrefetchBytes(arrays.data(), std::span(arrays).size_bytes()), ...);
}

template <typename... T>
void PrefetchFronts(const Fifo<T>&... queues) {
  (PrefetchBytes(queues.items().data(), std::min(kQueueFront, queues.items().size_bytes())), ...);
}

template <typename... T>
void PrefetchBacks(const Fifo<T>&... queues) {
  (__builtin_prefetch(queues.items().data() + queues.size()), ...);
}

}  // namespace

void PrefetchForQuietFrame(const void* brain_state) {
  PrefetchBytes(brain_state, offsetof(BrainState, npc.credit.tick_perceptions));
}

void PrefetchForBusyFrame(const BrainState& brain) {
  const OpenCredit& credit = brain.npc.credit;
  PrefetchBetween(&credit.tick_perceptions, &brain + 1);
  if (!brain.inherited) PrefetchArrays(brain.learned.motivations, brain.learned.noise_seeds);
}

void PrefetchForSave(const BrainState& brain) {
  PrefetchBetween(&brain, &brain + 1);
  if (brain.inherited) return;
  PrefetchArrays(brain.learned.motivations, brain.learned.logs, brain.learned.noise_seeds);
  const OpenCredit& credit = brain.npc.credit;
  PrefetchArrays(credit.errors.items(), credit.choices.items(), credit.prior_errors.items(),
                 credit.perceptions.items(), credit.shares.items());
  PrefetchCritics(brain.learned, credit);
  PrefetchRules(brain.learned);
}

void PrefetchMember(const void* npc_state) {
  PrefetchBytes(npc_state, offsetof(NpcState, credit.errors));
}

void PrefetchMembersTotals(const OpenCredit& credit) {
  PrefetchArrays(credit.claimed, credit.stint.own_totals);
}

void PrefetchRules(const Knowledge& knowledge) {
  for (const MotivationKnowledge& known : knowledge.motivations) {
    PrefetchArrays(known.rules.conditions().bits(), known.rules.kinds(), known.rules.votes(),
                   known.fits);
  }
}

void PrefetchCritics(const Knowledge& knowledge, const OpenCredit& credit) {
  PrefetchArrays(credit.trace);
  PrefetchBacks(credit.errors, credit.choices, credit.prior_errors, credit.perceptions,
                credit.shares);
  for (const MotivationKnowledge& known : knowledge.motivations)
    PrefetchArrays(known.critic.values);
}

void PrefetchOldestChoices(const OpenCredit& credit) {
  PrefetchArrays(credit.errors.items());
  PrefetchFronts(credit.choices, credit.prior_errors, credit.perceptions, credit.shares);
}

}  // namespace mhics::internal
