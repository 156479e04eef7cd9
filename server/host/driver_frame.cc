// A Driver's frames. Their NPCs are divided into tasks, which lanes take as they come free, a
// thread to a lane. All NPCs of one brain are in one task and in the frame's order, so the reply is
// the same for any number of lanes.

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <utility>

#include "mhics/codec/wire/lasting_input.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/server/host/driver.h"

namespace mhics {
namespace {

// Fewer are done sooner than a thread is woken.
constexpr int kLeastNpcsForALane = 128;
constexpr int kLeastNpcsInATask = 8;

// How many NPCs ahead of the one deciding each part of their memory is asked for.
constexpr int kResidentLookahead = 8;
constexpr int kFarLookahead = 4;
constexpr int kNearLookahead = 2;

ObservationBuilder Copy(const Observation& seen) {
  ObservationBuilder copy;
  copy.Begin(seen.time);
  for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
    copy.Perceive(static_cast<int>(seen.perceptions.keys[i]), seen.perceptions.values[i]);
  }
  for (size_t i = 0; i < seen.signals.keys.size(); ++i) {
    const uint32_t key = seen.signals.keys[i];
    copy.Signal(static_cast<int>(key / kSignalFields),
                static_cast<SignalField>(key % kSignalFields), seen.signals.values[i]);
  }
  const Readings& described = seen.target_perceptions;
  for (size_t target = 0, i = 0; target < seen.targets.size(); ++target) {
    copy.AddTarget(seen.targets[target]);
    for (const size_t end = i + seen.target_sizes[target]; i < end; ++i) {
      copy.PerceiveTarget(static_cast<int>(described.keys[i]), described.values[i]);
    }
  }
  for (const ActionRef& action : seen.unavailable) copy.Unavailable(action);
  for (const ActionRef& action : seen.finished) copy.Finished(action);
  for (const ActionRef& action : seen.refused) copy.Refused(action);
  for (const TimedAction& action : seen.running) copy.Running(action);
  for (const TimedAction& action : seen.ended) copy.Ended(action);
  if (seen.reset) copy.Reset();
  if (seen.resume) copy.Resume();
  return copy;
}

void PrefetchResident(const Resident& resident) {
  __builtin_prefetch(&resident.mutex, /*rw=*/1);
  __builtin_prefetch(&resident.changes, /*rw=*/1);
  __builtin_prefetch(&resident.carryover.predecessor);
}

void PrefetchBrain(Resident& resident, Lookahead step) {
  const std::unique_lock lock(resident.mutex, std::try_to_lock);
  if (lock.owns_lock() && resident.brain) resident.brain->Prefetch(step);
}

}  // namespace

void Driver::Decide(const v1::PackedFrame& frame, FrameWork& work, v1::PackedReply& reply) {
  reply.Clear();
  work.BeginFrame();
  if (const absl::Status status = reader_.Open(frame); !status.ok()) {
    work.CountError(status);
    *reply.mutable_error() = ErrorToProto(status);
    return;
  }
  stream_.set_frames(++frames_);
  const std::shared_ptr<FrameTap> tap = stream_.tap();
  if (tap != nullptr && tap != last_tap_.lock()) {
    last_tap_ = tap;
    ++recordings_;
  }
  tapped_.resize(tap != nullptr ? reader_.size() : 0);

  const int lanes = std::clamp(reader_.size() / kLeastNpcsForALane, 1, host_.pool_.threads());
  Enlist();
  if (lanes > 1) GroupByBrain();
  Divide(lanes);
  RunTasks(lanes, work);
  Answer(work, reply);

  if (tap == nullptr) return;
  TappedFrame tapped{.time = frame.time()};
  for (std::optional<TappedNpc>& npc : std::exchange(tapped_, {})) {
    if (npc) tapped.npcs.push_back(*std::move(npc));
  }
  tap->Push(std::move(tapped));
}

void Driver::Enlist() {
  outcomes_.clear();
  outcomes_.resize(reader_.size());
  turns_.clear();
  has_members_ = false;
  for (int npc = 0; npc < reader_.size(); ++npc) {
    Seat* seat = Find(reader_.handle(npc));
    if (seat == nullptr) {
      outcomes_[npc].status =
          absl::NotFoundError("this handle was detached or never issued on this stream");
    } else if (std::exchange(seat->last_frame, frames_) == frames_) {
      outcomes_[npc].status = RepeatedNpcError();
    } else {
      has_members_ |= seat->shared != nullptr;
      turns_.push_back({seat, seat->shared != nullptr ? seat->shared : seat->resident.get(), npc});
    }
  }
}

// A shared brain may also be driven as an NPC itself, so all turns are sorted.
void Driver::GroupByBrain() {
  if (!has_members_) return;
  std::ranges::sort(turns_, [](const Turn& a, const Turn& b) {
    return a.brain == b.brain ? a.npc < b.npc : std::less()(a.brain, b.brain);
  });
}

// Tasks shrink towards the end, so that the lanes finish together.
void Driver::Divide(int lanes) {
  const int turns = static_cast<int>(turns_.size());
  task_starts_.assign(1, 0);
  for (int end = 0; end < turns;) {
    const int size = lanes == 1 ? turns : std::max((turns - end) / (2 * lanes), kLeastNpcsInATask);
    end = std::min(end + size, turns);
    while (end < turns && turns_[end].brain == turns_[end - 1].brain) ++end;
    task_starts_.push_back(end);
  }
}

void Driver::RunTasks(int lanes, FrameWork& work) {
  if (std::ssize(lanes_) < lanes) lanes_.resize(lanes);
  for (int number = 0; number < lanes; ++number) {
    Lane& lane = lanes_[number];
    lane.actions.clear();
    if (number == 0) continue;
    if (lane.work == nullptr) lane.work = std::make_unique<FrameWork>();
    lane.work->BeginFrame();
  }
  std::atomic<size_t> next = 0;
  host_.pool_.Run(lanes, [&](int number) {
    for (size_t task = next++; task + 1 < task_starts_.size(); task = next++) {
      RunTask(task_starts_[task], task_starts_[task + 1], number,
              number == 0 ? work : *lanes_[number].work);
    }
  });
  for (int number = 1; number < lanes; ++number) work.AddTally(*lanes_[number].work);
}

void Driver::RunTask(int begin, int end, int lane, FrameWork& work) {
  // One NPC alone has nothing to overlap its waits with.
  const int first = end - begin > 1 ? begin - kResidentLookahead : begin;
  for (int at = first; at < end; ++at) {
    const auto ahead = [&](int distance) {
      const int turn = at + distance;
      return turn >= begin && turn < end ? turns_[turn].seat->resident.get() : nullptr;
    };
    if (const Resident* resident = ahead(kResidentLookahead)) PrefetchResident(*resident);
    if (Resident* resident = ahead(kFarLookahead)) PrefetchBrain(*resident, Lookahead::kFar);
    if (Resident* resident = ahead(kNearLookahead)) PrefetchBrain(*resident, Lookahead::kNear);
    if (at < begin) continue;
    Outcome& outcome = outcomes_[turns_[at].npc];
    outcome.lane = lane;
    outcome.status = DecideOne(turns_[at], work, outcome);
  }
}

// Changes nothing of the driver but this NPC's seat, outcome and lane.
absl::Status Driver::DecideOne(const Turn& turn, FrameWork& work, Outcome& outcome) {
  Seat& seat = *turn.seat;
  Lane& lane = lanes_[outcome.lane];
  Resident& resident = *seat.resident;
  NpcLock lock(resident);
  if (resident.claim != &seat.claim) return seat.claim.lost;
  const Resident* shared = lock.shared().get();
  outcome.loading = !resident.brain && shared == nullptr;
  if (outcome.loading) return absl::OkStatus();
  const NpcInput input{seat.claim.version, reader_.observation(turn.npc), reader_.died(turn.npc)};
  absl::Status status = host_.CheckTargets(input.observation.targets.size());
  if (status.ok()) status = work.Decide(resident, input, lane.translations);
  if (!status.ok()) return status;

  if (!tapped_.empty()) {
    TappedNpc& tapped =
        tapped_[turn.npc].emplace(TappedNpc{resident.id, shared != nullptr ? shared->id : "",
                                            input.version, Copy(input.observation), input.died});
    const Resident& owner = shared != nullptr ? *shared : resident;
    const Member* member = shared != nullptr ? &resident.membership->member : nullptr;
    // A brain of a later version remembers in names that the recording does not use.
    if (std::exchange(seat.last_recording, recordings_) != recordings_ && owner.brain &&
        owner.version == input.version) {
      tapped.lasting = LastingInput(*owner.brain, member);
    }
  }
  if (input.died && shared != nullptr) {
    Leave(resident, /*settle=*/false);
    resident.Revoke(absl::OkStatus(), host_.stats_);
    lane.deaths.push_back({&seat, lock.shared()});
  }
  lock.Unlock();

  outcome.first_action = static_cast<uint32_t>(lane.actions.size());
  ListActions(work.decision(), lane.actions);
  outcome.actions = static_cast<uint32_t>(lane.actions.size()) - outcome.first_action;
  return status;
}

void Driver::Answer(FrameWork& work, v1::PackedReply& reply) {
  for (const Outcome& outcome : outcomes_) {
    if (!outcome.status.ok()) {
      work.CountError(outcome.status);
      AppendError(outcome.status, reply);
    } else if (outcome.loading) {
      work.CountLoading();
      AppendLoading(reply);
    } else {
      AppendActions(
          std::span(lanes_[outcome.lane].actions).subspan(outcome.first_action, outcome.actions),
          reply);
    }
  }

  std::vector<Death> deaths;
  for (Lane& lane : lanes_) {
    deaths.insert(deaths.end(), lane.deaths.begin(), lane.deaths.end());
    lane.deaths.clear();
  }
  // The order in which seats come free decides the handles that are issued next.
  std::ranges::sort(deaths, {}, [](const Death& death) { return death.seat->position; });
  for (const Death& death : deaths) {
    const std::shared_ptr<Resident> dead = death.seat->resident;
    Residents none;
    Vacate(*death.seat, none);
    host_.table_.Review(*dead);
    departed_.Add(death.shared);
  }
}

}  // namespace mhics
