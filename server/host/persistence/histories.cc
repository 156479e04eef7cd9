#include "mhics/server/host/persistence/histories.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics {

absl::Status Histories::Keep(std::string_view id, size_t length) {
  RETURN_IF_ERROR(CheckNpcId(id));
  if (length > kMaxHistoryLength) {
    return absl::InvalidArgumentError(
        absl::StrCat("a history keeps at most ", kMaxHistoryLength, " decisions, not ", length));
  }
  const MutexLock lock(mutex_);
  auto kept = histories_.find(id);
  // Its NPC has left for another node.
  if (kept != histories_.end() && in_cluster_ && table_.Find(id) != kept->second.resident()) {
    histories_.erase(std::exchange(kept, histories_.end()));
  }
  if (kept == histories_.end()) {
    if (length == 0) return absl::OkStatus();
    if (histories_.size() >= kMaxHistories) {
      return absl::ResourceExhaustedError(absl::StrCat(
          kMaxHistories, " NPCs have a history already; switch one off, such as that of ",
          Quoted(histories_.begin()->first)));
    }
    // The pin keeps the Resident, and so the history, whatever becomes of the brain.
    Pin pin = std::move(loader_.Reserve({&id, 1}).front());
    {
      const MutexLock resident_lock(pin.resident()->mutex());
      RETURN_IF_ERROR(pin.resident()->fault());
    }
    kept = histories_.emplace(id, std::move(pin)).first;
  }
  {
    Resident& resident = *kept->second.resident();
    const MutexLock resident_lock(resident.mutex());
    resident.SetHistoryLength(length);
  }
  if (length == 0) histories_.erase(kept);
  return absl::OkStatus();
}

absl::StatusOr<History> Histories::Read(std::string_view id) {
  if (const std::shared_ptr<Resident> resident = table_.Find(id)) {
    const MutexLock lock(resident->mutex());
    if (resident->history() != nullptr) return *resident->history();
  }
  return absl::FailedPreconditionError(absl::StrCat("the history of ", Quoted(id), " is off"));
}

}  // namespace mhics
