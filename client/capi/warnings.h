#ifndef MHICS_CLIENT_CAPI_WARNINGS_H_
#define MHICS_CLIENT_CAPI_WARNINGS_H_

#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "mhics/codec/util/mutex.h"

namespace mhics::capi {

// A client's latest warnings, until the game takes them. Thread-safe.
class Warnings {
 public:
  void Add(std::string_view line) {
    const MutexLock lock(mutex_);
    lines_.emplace_back(line);
    if (lines_.size() > kMost) lines_.pop_front();
  }

  // Empty if there is none.
  std::string Take() {
    const MutexLock lock(mutex_);
    if (lines_.empty()) return "";
    std::string line = std::move(lines_.front());
    lines_.pop_front();
    return line;
  }

 private:
  static constexpr size_t kMost = 100;

  Mutex mutex_;
  std::deque<std::string> lines_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics::capi

#endif  // MHICS_CLIENT_CAPI_WARNINGS_H_
