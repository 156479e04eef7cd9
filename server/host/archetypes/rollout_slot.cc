#include "mhics/server/host/archetypes/rollout_slot.h"

namespace mhics {

void RunningRollout::Count(const std::string& owner, Brain& brain, Member* member,
                           const Activity& activity) {
  const MutexLock lock(mutex_);
  const uint64_t before = evidence_.candidates + evidence_.incumbents;
  rollout_.Count(brain, member, activity, evidence_);
  if (member != nullptr && evidence_.candidates + evidence_.incumbents != before) {
    shared_brains_.insert(owner);
  }
}

v1::RolloutEvidence RunningRollout::Evidence() const {
  v1::RolloutEvidence proto;
  proto.set_id(rollout_.id());
  proto.set_archetype_version(candidate_.version->id);
  const MutexLock lock(mutex_);
  proto.set_candidates(evidence_.candidates);
  proto.set_incumbents(evidence_.incumbents);
  for (const AbTest& test : evidence_.tests) {
    proto.mutable_buckets()->Add(test.numbers().begin(), test.numbers().end());
  }
  proto.mutable_shared_brains()->Assign(shared_brains_.begin(), shared_brains_.end());
  return proto;
}

std::shared_ptr<RunningRollout> RolloutSlot::Running(const ArchetypeVersion& version) {
  const MutexLock lock(mutex_);
  if (!stored_ || (running_ != nullptr && running_->candidate_.version->id >= version.id)) {
    return running_;
  }
  VersionedBrain candidate = *stored_;
  Upgrade(version.latest(), candidate);
  const auto before =
      std::exchange(running_, std::make_shared<RunningRollout>(record_, std::move(candidate)));
  if (before != nullptr) {
    const MutexLock old_lock(before->mutex_);
    const MutexLock new_lock(running_->mutex_);
    running_->shared_brains_ = before->shared_brains_;
  }
  return running_;
}

v1::StoredRollout RolloutSlot::record() const {
  const MutexLock lock(mutex_);
  return record_;
}

void RolloutSlot::Set(v1::StoredRollout record, std::optional<VersionedBrain> candidate) {
  const MutexLock lock(mutex_);
  if (!candidate || record.id() != running_id_) running_ = nullptr;
  running_id_ = candidate ? record.id() : 0;
  stored_ = std::move(candidate);
  record_ = std::move(record);
  record_.clear_candidate();
}

}  // namespace mhics
