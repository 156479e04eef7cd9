#ifndef MHICS_CLIENT_OUTAGE_LOG_H_
#define MHICS_CLIENT_OUTAGE_LOG_H_

#include <set>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/codec/util/mutex.h"

namespace mhics::internal {

// Tells ClientOptions::log why NPCs act locally, without repeating itself. Any thread may call it.
class OutageLog {
 public:
  explicit OutageLog(LogFunction log) : log_(std::move(log)) {}

  // A stream was lost, or none could be opened.
  void RecordOutage(const absl::Status& cause);
  // `outage` is why the server did not answer a frame, or OK.
  void RecordFrame(const absl::Status& outage);
  // The server cannot serve this NPC. Only the first of each code is logged, as there may be
  // thousands.
  void RecordRefusal(std::string_view id, const absl::Status& refusal);

 private:
  void ChangeCause(const absl::Status& cause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const LogFunction log_;
  Mutex mutex_;
  absl::Status cause_ ABSL_GUARDED_BY(mutex_);
  int frames_missed_ ABSL_GUARDED_BY(mutex_) = 0;  // In a row.
  std::set<absl::StatusCode> refusals_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_OUTAGE_LOG_H_
