#ifndef MHICS_SERVER_HOST_PERSISTENCE_ID_LOCKS_H_
#define MHICS_SERVER_HOST_PERSISTENCE_ID_LOCKS_H_

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/residents/resident_table.h"

namespace mhics {

// Keeps the load of a brain apart from an edit of its stored record, so that neither works on a
// record that the other has overtaken. Any thread may call it, but only one may edit at a time. The
// ids' text must outlive the locks.
class IdLocks {
 public:
  // Never waits, as other brains need the thread: if the id is being edited, it takes the pin, for
  // EndEdit to give back, and returns false.
  bool BeginLoad(Pin& pin);
  void EndLoad(std::string_view id);

  // Waits for these ids' loads to end.
  void BeginEdit(std::span<const std::string> ids);
  // Returns the loads that were put off.
  std::deque<Pin> EndEdit();

  // Held for the whole of an edit, and while the spawn settings change.
  Mutex& edit_mutex() { return edit_mutex_; }

 private:
  Mutex edit_mutex_;
  Mutex mutex_;
  CondVar load_ended_;
  std::unordered_multiset<std::string_view> loading_ ABSL_GUARDED_BY(mutex_);
  std::unordered_set<std::string_view> editing_ ABSL_GUARDED_BY(mutex_);
  std::deque<Pin> put_off_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_PERSISTENCE_ID_LOCKS_H_
