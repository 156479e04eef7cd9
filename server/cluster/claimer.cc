#include "mhics/server/cluster/claimer.h"

#include <pthread.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/guest_experience.h"

namespace mhics {
namespace {

ClaimRequest ClaimRequestOf(Resident& resident) {
  const MutexLock lock(resident.mutex());
  return resident.ownership().request;
}

v1::WantedBrain& AddWanted(const std::string& id, uint64_t epoch, const ClaimRequest& request,
                           v1::YieldCall& call) {
  v1::WantedBrain& brain = *call.add_brains();
  brain.set_id(id);
  brain.set_epoch(epoch);
  brain.set_take_over(request.take_over);
  brain.set_as_shared(request.as_shared);
  brain.set_client(request.client);
  brain.set_sequence(request.sequence);
  return brain;
}

template <typename Entries>
std::vector<std::string_view> PinnedIds(const Entries& entries) {
  std::vector<std::string_view> ids;
  ids.reserve(entries.size());
  for (const auto& entry : entries) ids.emplace_back(entry.pin.resident()->id());
  return ids;
}

}  // namespace

Claimer::Claimer(OwnershipManager& ownership, Claims& claims, Peers& peers, uint64_t incarnation,
                 Clock::duration timeout, ClusterStats& stats)
    : ownership_(ownership),
      loader_(ownership.host().loader()),
      claims_(claims),
      peers_(peers),
      incarnation_(incarnation),
      timeout_(timeout),
      stats_(stats),
      thread_([this] { Run(); }) {}

void Claimer::Enqueue(std::deque<Pin> cold) {
  if (cold.empty()) return;
  const Clock::time_point deadline = Clock::now() + timeout_;
  std::deque<PendingClaim> request;
  for (Pin& pin : cold) request.push_back({std::move(pin), deadline});
  const MutexLock lock(mutex_);
  requests_.push_back(std::move(request));
  wake_.Signal();
}

void Claimer::Refuse() {
  const MutexLock lock(mutex_);
  refusing_ = true;
}

void Claimer::Close() {
  {
    const MutexLock lock(mutex_);
    refusing_ = closing_ = true;
  }
  wake_.Signal();
  if (thread_.joinable()) thread_.join();
}

void Claimer::Run() {
  pthread_setname_np(pthread_self(), "mhics-claimer");
  while (true) {
    MutexLock lock(mutex_);
    while (requests_.empty() && answers_.empty()) {
      if (closing_ && queues_.empty()) return;
      wake_.Wait(mutex_);
    }
    const std::vector<Answer> answers = std::exchange(answers_, {});
    const bool refusing = refusing_;
    Batch batch;
    while (!requests_.empty() && batch.size() < Claims::kMostClaims) {
      std::deque<PendingClaim>& request = requests_.front();
      batch.push_back(std::move(request.front()));
      request.pop_front();
      if (!request.empty()) requests_.push_back(std::move(request));
      requests_.pop_front();
    }
    lock.Unlock();

    for (const Answer& answer : answers) HandleAnswer(answer);
    Attempt(std::move(batch), refusing);
    std::erase_if(queues_, [](const auto& entry) {
      return entry.second.waiting.empty() && entry.second.asked.empty();
    });
    size_t waiting = 0;
    for (auto& entry : queues_) {
      if (entry.second.asked.empty()) RequestHandOver(entry.second);
      waiting += entry.second.waiting.size() + entry.second.asked.size();
    }
    stats_.waiting_claims = waiting;
  }
}

void Claimer::Fail(const PendingClaim& pending, const absl::Status& why) {
  if (!absl::IsAlreadyExists(why)) ++stats_.claim_failures;
  loader_.Finish(*pending.pin.resident(), why);
}

void Claimer::Attempt(Batch batch, bool refusing) {
  Batch guests;
  Batch to_claim;
  for (PendingClaim& pending : batch) {
    if (!loader_.id_locks().BeginLoad(pending.pin)) continue;
    // A request that has come since may be entitled to more.
    if (ClaimRequestOf(*pending.pin.resident()) != pending.asked)
      pending.refusal = absl::OkStatus();
    if (refusing) {
      Fail(pending, absl::UnavailableError("this node is stopping; use another"));
    } else if (absl::IsAlreadyExists(pending.refusal) && pending.asked.as_shared) {
      guests.push_back(std::move(pending));
    } else if (!pending.refusal.ok()) {
      Fail(pending, pending.refusal);
    } else {
      to_claim.push_back(std::move(pending));
    }
  }
  LoadGuests(guests);
  ClaimAndLoad(std::move(to_claim));
}

void Claimer::LoadGuests(const Batch& guests) {
  const auto rows = claims_.Lookup(PinnedIds(guests), Claims::States::kAll);
  for (size_t i = 0; i < guests.size(); ++i) {
    rows.ok() ? ownership_.FinishLoad(*guests[i].pin.resident(), /*epoch=*/0, (*rows)[i].state)
              : Fail(guests[i], rows.status());
  }
}

void Claimer::ClaimAndLoad(Batch batch) {
  const std::vector<std::string_view> ids = PinnedIds(batch);
  const absl::StatusOr<std::vector<uint64_t>> epochs = claims_.Claim(ids);
  const auto rows = epochs.ok() ? claims_.Lookup(ids, Claims::States::kOwn) : epochs.status();
  std::deque<PendingClaim> again;
  for (size_t i = 0; i < batch.size(); ++i) {
    PendingClaim& pending = batch[i];
    if (!rows.ok()) {
      Fail(pending, absl::UnavailableError(
                        absl::StrCat("cannot claim this NPC: ", rows.status().message())));
      continue;
    }
    const BrainRow& row = (*rows)[i];
    if ((*epochs)[i] != 0 && (*epochs)[i] == row.epoch) {
      ++stats_.claims;
      ownership_.FinishLoad(*pending.pin.resident(), row.epoch, row.state);
    } else if (Clock::now() > pending.deadline) {
      Fail(pending,
           absl::UnavailableError("cannot claim this NPC: other nodes keep it busy; try again"));
    } else {
      loader_.id_locks().EndLoad(pending.pin.resident()->id());
      pending.epoch = row.epoch;
      const uint64_t owner = row.owner.incarnation;
      if (owner == 0 || owner == incarnation_) {
        again.push_back(std::move(pending));
      } else {
        queues_[owner].node = row.owner;
        queues_[owner].waiting.push_back(std::move(pending));
      }
    }
  }
  const MutexLock lock(mutex_);
  if (!again.empty()) requests_.push_back(std::move(again));
}

void Claimer::RequestHandOver(OwnerQueue& queue) {
  v1::NodeCall call;
  call.mutable_hand_over()->set_heir(incarnation_);
  for (; !queue.waiting.empty() && queue.asked.size() < Claims::kMostClaims;
       queue.waiting.pop_front()) {
    PendingClaim& pending = queue.asked.emplace_back(std::move(queue.waiting.front()));
    pending.asked = ClaimRequestOf(*pending.pin.resident());
    AddWanted(pending.pin.resident()->id(), pending.epoch, pending.asked,
              *call.mutable_hand_over());
  }
  queue.asking = std::async(std::launch::async, [this, node = queue.node, call = std::move(call)] {
    Answer answer{node.incarnation, peers_.Call(node, call)};
    const MutexLock lock(mutex_);
    answers_.push_back(std::move(answer));
    wake_.Signal();
  });
}

void Claimer::HandleAnswer(const Answer& answer) {
  OwnerQueue& queue = queues_.at(answer.node);
  const bool answered = answer.reply.ok() && answer.reply->has_value() &&
                        (*answer.reply)->yielded_size() == std::ssize(queue.asked);
  std::deque<PendingClaim> again;
  for (PendingClaim& pending : std::exchange(queue.asked, {})) {
    absl::Status refusal = answer.reply.status();
    if (answered) {
      const v1::Yielded& yielded = (*answer.reply)->yielded(static_cast<int>(again.size()));
      refusal = FromNodeError(yielded.refusal());
    }
    pending.refusal = {refusal.code(), absl::StrCat("the node ", queue.node.address,
                                                    " has this NPC: ", refusal.message())};
    again.push_back(std::move(pending));
  }
  // The others need not ask a node whose lease has run out.
  for (; !answered && !queue.waiting.empty(); queue.waiting.pop_front()) {
    again.push_back(std::move(queue.waiting.front()));
  }
  const MutexLock lock(mutex_);
  requests_.push_back(std::move(again));
}

absl::Status Claimer::RenewGuests(bool all) {
  const MutexLock lock(renewing_);
  Batch guests;
  for (Pin& pin : ownership_.Guests()) {
    if (all || HasExperienceToSend(*pin.resident())) guests.push_back({std::move(pin)});
  }
  if (guests.empty()) return absl::OkStatus();
  const std::vector<std::string_view> ids = PinnedIds(guests);
  ASSIGN_OR_RETURN(auto rows, claims_.Lookup(ids, Claims::States::kNone));
  std::map<uint64_t, std::vector<size_t>> by_owner;
  for (size_t i = 0; i < ids.size(); ++i) {
    const uint64_t owner = rows[i].owner.incarnation;
    if (owner != 0 && owner != incarnation_) by_owner[owner].push_back(i);
  }
  std::vector<v1::WantedBrain> undelivered(ids.size());
  for (const auto& [owner, positions] : by_owner) {
    v1::NodeCall call;
    call.mutable_hand_over()->set_heir(incarnation_);
    for (const size_t i : positions) {
      Resident& guest = *guests[i].pin.resident();
      TakeExperience(guest, AddWanted(guest.id(), rows[i].epoch, {.as_shared = true},
                                      *call.mutable_hand_over()));
    }
    const auto reply = peers_.Call(rows[positions.front()].owner, call);
    for (int k = 0; k < std::ssize(positions); ++k) {
      // An owner that fails may have learned from it first, and must not do so twice.
      if (!reply.ok() ||
          (*reply && k < (*reply)->yielded_size() && (*reply)->yielded(k).absorbed())) {
        continue;
      }
      undelivered[positions[k]] = call.hand_over().brains(k);
    }
  }
  const absl::StatusOr<std::vector<uint64_t>> epochs = claims_.Claim(ids);
  const auto now = epochs.ok() ? claims_.Lookup(ids, Claims::States::kAll) : epochs.status();
  if (!now.ok()) return now.status();
  for (size_t i = 0; i < ids.size(); ++i) {
    const BrainRow& row = (*now)[i];
    ownership_.RenewGuest(guests[i].pin.resident(), (*epochs)[i] == row.epoch ? row.epoch : 0,
                          row.state, undelivered[i]);
  }
  return absl::OkStatus();
}

}  // namespace mhics
