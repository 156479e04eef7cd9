#include "mhics/server/host/persistence/id_locks.h"

#include <algorithm>
#include <utility>

namespace mhics {

bool IdLocks::BeginLoad(Pin& pin) {
  const std::string& id = pin.resident()->id();
  const MutexLock lock(mutex_);
  if (editing_.contains(id)) {
    put_off_.push_back(std::move(pin));
    return false;
  }
  loading_.insert(id);
  return true;
}

void IdLocks::EndLoad(std::string_view id) {
  const MutexLock lock(mutex_);
  // A failed load and its retry can overlap, and each must take out its own text.
  const auto [first, last] = loading_.equal_range(id);
  loading_.erase(
      std::find_if(first, last, [&](std::string_view of) { return of.data() == id.data(); }));
  load_ended_.Signal();
}

void IdLocks::BeginEdit(std::span<const std::string> ids) {
  std::unordered_set<std::string_view> editing(ids.begin(), ids.end());
  const MutexLock lock(mutex_);
  editing_.swap(editing);
  const auto edited = [this](std::string_view id) {
    mutex_.AssertHeld();
    return editing_.contains(id);
  };
  while (std::ranges::any_of(loading_, edited)) load_ended_.Wait(mutex_);
}

std::deque<Pin> IdLocks::EndEdit() {
  const MutexLock lock(mutex_);
  editing_.clear();
  return std::exchange(put_off_, {});
}

}  // namespace mhics
