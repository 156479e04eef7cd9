#ifndef MHICS_SERVER_HOST_ID_LOCKS_H_
#define MHICS_SERVER_HOST_ID_LOCKS_H_

#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "mhics/server/host/resident_table.h"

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

 private:
  std::mutex mutex_;
  std::condition_variable load_ended_;
  std::unordered_multiset<std::string_view> loading_;
  std::unordered_set<std::string_view> editing_;
  std::deque<Pin> put_off_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ID_LOCKS_H_
