#ifndef MHICS_CLIENT_OUTAGE_LOG_H_
#define MHICS_CLIENT_OUTAGE_LOG_H_

#include <mutex>
#include <set>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "mhics/client/client.h"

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
  // With `mutex_` held.
  void ChangeCause(const absl::Status& cause);

  const LogFunction log_;
  std::mutex mutex_;
  absl::Status cause_;
  int frames_missed_ = 0;  // In a row.
  std::set<absl::StatusCode> refusals_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_OUTAGE_LOG_H_
