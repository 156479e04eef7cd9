#include "mhics/server/host/frames/frame_scheduler.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <numeric>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/blackboard_proto.h"
#include "mhics/codec/wire/lasting_input.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/last_input.h"
#include "mhics/engine/population/crowd.h"

namespace mhics {
namespace {

// Fewer are done sooner than a thread is woken.
constexpr int kLeastNpcsPerWorker = 128;
constexpr int kLeastNpcsInATask = 8;
constexpr int kMostLeaders = 64;

// How many NPCs ahead of the one deciding each part of their memory is asked for.
constexpr int kSlotLookahead = 12;
constexpr int kFarLookahead = 5;
constexpr int kNearLookahead = 2;

// Needs the NpcLock.
void Bury(Resident& member) ABSL_EXCLUSIVE_LOCKS_REQUIRED(member.mutex()) {
  member.Leave(/*settle=*/false);
  member.Revoke(absl::OkStatus());
}

}  // namespace

void FrameScheduler::Decide(const v1::PackedFrame& frame, FrameRunner& runner,
                            v1::PackedReply& reply, bool shedding) {
  const int workers = std::clamp(frame.handles_size() / kLeastNpcsPerWorker, 1, pool_.threads());
  pool_.Rouse(workers);
  reply.Clear();
  runner.BeginFrame(log_, shedding);
  if (const absl::Status status = reader_.Open(frame); !status.ok()) {
    runner.CountError(status);
    *reply.mutable_error() = ErrorToProto(status);
    return;
  }
  stream_.set_frames(++frames_);
  const std::shared_ptr<Recording> recording = stream_.recording();
  if (recording != nullptr && recording != last_recording_.lock()) {
    last_recording_ = recording;
    ++recordings_;
    handles_.WakeAll(/*only_members=*/false);
  }
  // A recording is of every frame.
  leaves_out_ = frame.leaves_out() && recording == nullptr;
  if (const uint64_t now = stats_.species_disturbed;
      std::exchange(species_disturbed_, now) != now) {
    handles_.WakeAll(/*only_members=*/true);
  }
  recorded_.resize(recording != nullptr ? reader_.size() : 0);

  ResolveHandles();
  BeginWorkers(workers, shedding);
  if (workers > 1 && has_members_) {
    GroupByBrain();
    RunCrowds(workers, runner);
  }
  Divide(workers);
  RunTasks(queue_.empty() ? 1 : workers, runner);
  for (int number = 1; number < workers; ++number) runner.AddTally(*workers_[number].runner);
  WriteReply(runner, reply);
  reply.set_shedding(shedding);
  if (frame.leaves_out()) {
    for (const Outcome& outcome : outcomes_) reply.add_quiet_ms(outcome.quiet_ms);
    handles_.TakeWoken(kMaxWoken, *reply.mutable_woken());
  }

  if (recording == nullptr) return;
  RecordedFrame recorded{.time = frame.time()};
  for (std::optional<RecordedNpc>& npc : std::exchange(recorded_, {})) {
    if (npc) recorded.npcs.push_back(*std::move(npc));
  }
  recording->Push(std::move(recorded));
}

void FrameScheduler::ResolveHandles() {
  outcomes_.clear();
  outcomes_.resize(reader_.size());
  queue_.clear();
  has_members_ = false;
  for (int npc = 0; npc < reader_.size(); ++npc) {
    HandleSlot* slot = handles_.Find(reader_.handle(npc));
    if (slot == nullptr) {
      outcomes_[npc].status =
          absl::NotFoundError("this handle was detached or never issued on this stream");
    } else if (std::exchange(slot->last_frame, frames_) == frames_) {
      outcomes_[npc].status = RepeatedNpcError();
    } else {
      has_members_ |= slot->shared != nullptr;
      queue_.push_back(
          {slot, slot->shared != nullptr ? slot->shared : slot->resident.get(), npc, slot->lane});
    }
  }
}

// A shared brain may also be driven as an NPC itself, so the whole queue is sorted.
void FrameScheduler::GroupByBrain() {
  const auto precedes = [](const QueuedNpc& a, const QueuedNpc& b) {
    return a.brain == b.brain ? a.npc < b.npc : std::less()(a.brain, b.brain);
  };
  if (!std::ranges::is_sorted(queue_, precedes)) std::ranges::sort(queue_, precedes);
}

// Answers the members of each brain that would be more than one worker's share, if they have lanes,
// and takes them off the queue.
void FrameScheduler::RunCrowds(int workers, FrameRunner& runner) {
  const int share = std::max(reader_.size() / (2 * workers), 2 * kLeastNpcsPerWorker);
  for (int begin = 0, end = 0; begin < std::ssize(queue_); begin = end) {
    bool all_members = true;
    for (; end < std::ssize(queue_) && queue_[end].brain == queue_[begin].brain; ++end) {
      all_members &= queue_[end].slot->shared != nullptr;
    }
    if (end - begin < share || !all_members) continue;
    // The first member whose frame is not still brings the brain to this frame's time.
    int answered = 0;
    for (const int most = std::min(end - begin - 1, kMostLeaders); answered < most;) {
      RunTask(begin + answered, begin + answered + 1, /*worker=*/0, runner);
      ++answered;
      if (RunLanes(begin + answered, end, workers, runner)) answered = end - begin;
    }
    queue_.erase(queue_.begin() + begin, queue_.begin() + begin + answered);
    end -= answered;
  }
}

bool FrameScheduler::RunLanes(int begin, int end, int workers, FrameRunner& runner) {
  NpcLock first(*queue_[begin].slot->resident);
  const std::shared_ptr<Resident> shared = first.shared();
  first.Unlock();
  if (shared.get() != queue_[begin].brain) return false;
  const MutexLock lock(shared->mutex());
  shared->Upgrade();
  const double time = reader_.observation(queue_[begin].npc).time;
  if (!shared->brain() || !DecidesInLanes(*shared->brain(), time)) return false;

  // Few tasks, each of several lanes in the frame's order, as memory is read fastest in that.
  const int tasks = std::min(workers, kLanes);
  by_lane_.assign(queue_.begin() + begin, queue_.begin() + end);
  task_starts_.assign(tasks + 1, 0);
  task_starts_[0] = begin;
  for (const QueuedNpc& queued : by_lane_) ++task_starts_[queued.lane % tasks + 1];
  std::partial_sum(task_starts_.begin(), task_starts_.end(), task_starts_.begin());
  std::array<int, kLanes> next = {};
  std::copy_n(task_starts_.begin(), tasks, next.begin());
  for (const QueuedNpc& queued : by_lane_) queue_[next[queued.lane % tasks]++] = queued;

  crowd_ = shared;
  RunTasks(workers, runner);
  crowd_ = nullptr;
  shared->MarkChanged();
  for (const Worker& worker : workers_) {
    for (const Death& death : worker.deaths) {
      if (death.shared != shared) continue;
      Resident& dead = *death.slot->resident;
      const MutexLock member_lock(dead.mutex());
      if (dead.claim() == &death.slot->claim) Bury(dead);
    }
  }
  return true;
}

// Tasks shrink towards the end, so that the workers finish together.
void FrameScheduler::Divide(int workers) {
  const int count = static_cast<int>(queue_.size());
  task_starts_.assign(1, 0);
  for (int end = 0; end < count;) {
    const int size =
        workers == 1 ? count : std::max((count - end) / (2 * workers), kLeastNpcsInATask);
    end = std::min(end + size, count);
    while (end < count && queue_[end].brain == queue_[end - 1].brain) ++end;
    task_starts_.push_back(end);
  }
}

void FrameScheduler::BeginWorkers(int workers, bool shedding) {
  if (std::ssize(workers_) < workers) workers_.resize(workers);
  for (int number = 0; number < workers; ++number) {
    Worker& worker = workers_[number];
    worker.actions.clear();
    if (number == 0) continue;
    if (worker.runner == nullptr) worker.runner = std::make_unique<FrameRunner>();
    worker.runner->BeginFrame(log_, shedding);
  }
}

void FrameScheduler::RunTasks(int workers, FrameRunner& runner) {
  std::atomic<size_t> next = 0;
  pool_.Run(workers, [&](int number) {
    for (size_t task = next++; task + 1 < task_starts_.size(); task = next++) {
      RunTask(task_starts_[task], task_starts_[task + 1], number,
              number == 0 ? runner : *workers_[number].runner);
    }
  });
}

void FrameScheduler::RunTask(int begin, int end, int worker, FrameRunner& runner) {
  // Starts early, to prefetch the first NPCs. That gains nothing if there is only one.
  const int first = end - begin > 1 ? begin - kFarLookahead : begin;
  for (int at = first; at < end; ++at) {
    const auto ahead = [&](int distance) {
      const int next = at + distance;
      return next >= begin && next < end ? queue_[next].slot : nullptr;
    };
    if (const HandleSlot* slot = ahead(kSlotLookahead)) {
      __builtin_prefetch(slot);
      __builtin_prefetch(&slot->claim);
    }
    if (const HandleSlot* slot = ahead(kFarLookahead)) {
      slot->resident->Prefetch();
      slot->whereabouts.Prefetch();
      if (const Membership* membership = slot->membership) {
        __builtin_prefetch(membership);
        __builtin_prefetch(&membership->replacements);
      }
      __builtin_prefetch(&outcomes_[queue_[at + kFarLookahead].npc], /*rw=*/1);
    }
    if (const HandleSlot* slot = ahead(kNearLookahead); slot && slot->whereabouts.busy) {
      slot->resident->PrefetchBrain();
    }
    if (at < begin) continue;
    Outcome& outcome = outcomes_[queue_[at].npc];
    outcome.worker = worker;
    outcome.status = DecideOne(queue_[at], runner, outcome);
  }
}

// Changes nothing of the scheduler but this NPC's slot, outcome and worker.
absl::Status FrameScheduler::DecideOne(const QueuedNpc& queued, FrameRunner& runner,
                                       Outcome& outcome) {
  Resident& resident = *queued.slot->resident;
  if (crowd_ == nullptr) {
    const NpcLock lock(resident);
    return DecideLocked(queued, resident, lock.shared(), runner, outcome);
  }
  // For as long as its claim holds, it is a member of the brain that it joined.
  const MutexLock lock(resident.mutex());
  return DecideLocked(queued, resident, crowd_, runner, outcome);
}

absl::Status FrameScheduler::DecideLocked(const QueuedNpc& queued, Resident& resident,
                                          const std::shared_ptr<Resident>& shared,
                                          FrameRunner& runner, Outcome& outcome) {
  HandleSlot& slot = *queued.slot;
  Worker& worker = workers_[outcome.worker];
  if (resident.claim() != &slot.claim) return slot.claim.lost;
  outcome.loading = !resident.brain() && shared == nullptr;
  if (outcome.loading) return absl::OkStatus();
  const NpcInput input{slot.claim.version, reader_.observation(queued.npc),
                       reader_.died(queued.npc), reader_.blackboard(queued.npc), leaves_out_};
  RETURN_IF_ERROR(CheckTargets(input.observation.targets.size(), limits_));
  RETURN_IF_ERROR(runner.Decide(resident, input, worker.translations, crowd_ != nullptr));

  outcome.quiet_ms = runner.quiet_ms();
  if (outcome.quiet_ms > 0) slot.claim.wake_list = &handles_.wake_list();
  const Resident& owner = shared != nullptr ? *shared : resident;
  owner.AssertHeld();
  const Member* member = shared != nullptr ? &resident.membership()->member : nullptr;
  slot.membership = resident.membership();
  slot.whereabouts = member != nullptr ? member->whereabouts() : owner.brain()->whereabouts();
  if (input.blackboard != nullptr) slot.wants_blackboard = true;
  if (slot.wants_blackboard && (input.blackboard != nullptr || runner.activity().progressed) &&
      owner.brain() && HasBlackboard(*owner.brain()->archetype())) {
    const Brain& brain = *owner.brain();
    outcome.blackboard = std::make_unique<v1::Blackboard>(
        BlackboardToProto(BlackboardOf(brain, member), *brain.archetype()));
    outcome.blackboard->set_npc(queued.npc);
  }
  if (!recorded_.empty()) {
    RecordedNpc& recorded = recorded_[queued.npc].emplace(RecordedNpc{
        resident.id(), shared != nullptr ? shared->id() : "", input.version, {}, input.died});
    // Translating the input to its own version copies it, and cannot fail, as the brain took it.
    std::vector<int> none;
    worker.translations.Find(*input.version, *input.version)
        ->Forward(input.observation, recorded.observation, none)
        .IgnoreError();
    // A brain of a later version remembers in names that the recording does not use.
    if (std::exchange(slot.last_recording, recordings_) != recordings_ && owner.brain() &&
        owner.version() == input.version) {
      recorded.lasting = LastingInput(*owner.brain(), member);
    }
  }
  if (input.died && shared != nullptr) {
    if (crowd_ == nullptr) Bury(resident);  // Otherwise once the lanes are done.
    worker.deaths.push_back({&slot, shared});
  }

  outcome.first_action = static_cast<uint32_t>(worker.actions.size());
  ListActions(runner.decision(), worker.actions);
  outcome.actions = static_cast<uint32_t>(worker.actions.size()) - outcome.first_action;
  return absl::OkStatus();
}

void FrameScheduler::WriteReply(FrameRunner& runner, v1::PackedReply& reply) {
  for (const Outcome& outcome : outcomes_) {
    if (!outcome.status.ok()) {
      runner.CountError(outcome.status);
      AppendError(outcome.status, reply);
    } else if (outcome.loading) {
      runner.CountLoading();
      AppendLoading(reply);
    } else {
      AppendActions(std::span(workers_[outcome.worker].actions)
                        .subspan(outcome.first_action, outcome.actions),
                    reply);
      if (outcome.blackboard != nullptr) *reply.add_blackboards() = *outcome.blackboard;
    }
  }

  std::vector<Death> deaths;
  for (Worker& worker : workers_) {
    deaths.insert(deaths.end(), worker.deaths.begin(), worker.deaths.end());
    worker.deaths.clear();
  }
  // The order in which slots come free decides the handles that are issued next.
  std::ranges::sort(deaths, {}, [](const Death& death) { return death.slot->position; });
  for (const Death& death : deaths) handles_.FreeDead(*death.slot, death.shared);
}

}  // namespace mhics
