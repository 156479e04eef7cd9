#include "mhics/client/outage_log.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics::internal {
namespace {

// A late frame now and then is normal, and so are a few before the first connection.
constexpr int kFramesInOutage = 20;

}  // namespace

void OutageLog::RecordOutage(const absl::Status& cause) {
  const MutexLock lock(mutex_);
  ChangeCause(cause);
}

void OutageLog::RecordFrame(const absl::Status& outage) {
  const MutexLock lock(mutex_);
  if (outage.ok()) {
    frames_missed_ = 0;
    ChangeCause(outage);
  } else if (frames_missed_ < kFramesInOutage && ++frames_missed_ == kFramesInOutage) {
    ChangeCause(outage);
  }
}

void OutageLog::RecordRefusal(std::string_view id, const absl::Status& refusal) {
  const MutexLock lock(mutex_);
  if (!log_ || !refusals_.insert(refusal.code()).second) return;
  log_(absl::StrCat("NPC ", Quoted(id), " acts locally and learns nothing, as may others: ",
                    Printable(std::string(refusal.message()))));
}

void OutageLog::ChangeCause(const absl::Status& cause) {
  if (!log_ || std::exchange(cause_, cause) == cause) return;
  log_(cause.ok() ? "the server answers frames again"
                  : absl::StrCat("NPCs act locally and learn nothing: ",
                                 Printable(std::string(cause.message()))));
}

}  // namespace mhics::internal
