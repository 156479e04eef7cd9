// One archetype's rollout, as frames meet it. Any thread may call these, also under a Resident's
// lock.

#ifndef MHICS_SERVER_HOST_ARCHETYPES_ROLLOUT_SLOT_H_
#define MHICS_SERVER_HOST_ARCHETYPES_ROLLOUT_SLOT_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "mhics/codec/util/mutex.h"
#include "mhics/engine/population/rollout.h"
#include "mhics/server/host/archetypes/version.h"
#include "mhics/v1/rollout.pb.h"

namespace mhics {

// A rollout in one version of its archetype, with what this server has seen of it since it started.
class RunningRollout {
 public:
  RunningRollout(const v1::StoredRollout& record, VersionedBrain candidate)
      : brain_id_(record.report().brain()),
        candidate_(std::move(candidate)),
        rollout_(record.id(), record.report().share(), StartingBrain(candidate_.brain)) {}

  const std::string& brain_id() const { return brain_id_; }
  const VersionedBrain& candidate() const { return candidate_; }
  const Rollout& rollout() const { return rollout_; }

  // As Rollout::Count. `owner` is the id of `brain`.
  void Count(const std::string& owner, Brain& brain, Member* member, const Activity& activity);
  v1::RolloutEvidence Evidence() const;

 private:
  friend class RolloutSlot;

  const std::string brain_id_;
  const VersionedBrain candidate_;
  const Rollout rollout_;
  mutable Mutex mutex_;
  RolloutEvidence evidence_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> shared_brains_ ABSL_GUARDED_BY(mutex_);
};

class RolloutSlot {
 public:
  uint64_t running_id() const { return running_id_; }  // 0 if none runs.
  // Null if none runs. It is of `version`, or of a later one. A patch starts the comparison again.
  std::shared_ptr<RunningRollout> Running(const ArchetypeVersion& version);
  // Without the candidate. Its id is 0 if there has never been a rollout.
  v1::StoredRollout record() const;

  // `candidate` is unset once it has ended. The one that is running already keeps its evidence.
  void Set(v1::StoredRollout record, std::optional<VersionedBrain> candidate);

 private:
  std::atomic<uint64_t> running_id_ = 0;
  mutable Mutex mutex_;
  v1::StoredRollout record_ ABSL_GUARDED_BY(mutex_);
  // As it was stored, so that it loses nothing to a patch that is taken back.
  std::optional<VersionedBrain> stored_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<RunningRollout> running_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_ROLLOUT_SLOT_H_
