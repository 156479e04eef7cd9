#ifndef MHICS_SERVER_HOST_BRAIN_WRITER_H_
#define MHICS_SERVER_HOST_BRAIN_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/archetypes/import_path.h"
#include "mhics/server/host/host.h"

namespace mhics {

// The right to change some brains and their records. While it lasts, there is no other, and none of
// these brains is loaded or evicted. `ids` must outlive it.
class EditLock {
 public:
  EditLock(Host& host, std::span<const std::string> ids);
  ~EditLock() { loader_.Enqueue(loader_.id_locks().EndEdit()); }

  // Null if only the store knows about the id at this position.
  const std::shared_ptr<Resident>& resident(size_t position) const {
    return pins_[position].resident();
  }

 private:
  Loader& loader_;
  const MutexLock lock_;
  std::vector<Pin> pins_;
};

// Replaces and deletes a host's brains while frames go on. It has no state, and any thread may call
// it.
class BrainWriter {
 public:
  explicit BrainWriter(Host& host) : host_(host) {}

  // Puts `brains` in place, migrated to their latest versions, and deletes those of `removals`: all
  // or nothing, on disk before any frame sees it. Streams keep their NPCs, unless the archetype is
  // another; one that is removed carries on with a new brain. When `restoring`, a mode or an
  // exploration that an operator has set stays.
  //
  // If an NPC's next frame is not later than its last, the game is replaying, and the brain goes on
  // exactly; so it does if the game had not passed the brain's own time. Otherwise that frame is a
  // reset, which stops what the old brain was running.
  //
  // `progress` is told the number of brains prepared so far, and returns false to cancel.
  absl::Status Replace(std::vector<EncodedBrain> brains, std::span<const std::string> removals,
                       const std::function<bool(size_t)>& progress = nullptr,
                       bool restoring = true);
  // Brings a resident into line with a commit that has replaced its record, or removed it.
  // `prepared_at` is its count of changes when that record was made. Needs the saver paused.
  void Install(const std::shared_ptr<Resident>& held, std::optional<VersionedBrain> replacement,
               bool may_replay, uint64_t prepared_at);

 private:
  Host& host_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_BRAIN_WRITER_H_
