#include "mhics/server/cluster/claimer.h"

#include <pthread.h>

#include <utility>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

Wish WishOf(Resident& resident) {
  const std::lock_guard lock(resident.mutex);
  return resident.tenure->wish;
}

void AddWanted(const std::string& id, uint64_t epoch, const Wish& wish, v1::YieldCall& call) {
  v1::WantedBrain& brain = *call.add_brains();
  brain.set_id(id);
  brain.set_epoch(epoch);
  brain.set_take_over(wish.take_over);
  brain.set_as_shared(wish.as_shared);
  brain.set_client(wish.client);
  brain.set_sequence(wish.sequence);
}

template <typename Entries>
std::vector<std::string_view> PinnedIds(const Entries& entries) {
  std::vector<std::string_view> ids;
  ids.reserve(entries.size());
  for (const auto& entry : entries) ids.emplace_back(entry.pin.resident()->id);
  return ids;
}

}  // namespace

Claimer::Claimer(Custodian& custodian, Claims& claims, Peers& peers, uint64_t incarnation,
                 Clock::duration patience, ClusterStats& stats)
    : custodian_(custodian),
      claims_(claims),
      peers_(peers),
      incarnation_(incarnation),
      patience_(patience),
      stats_(stats),
      thread_([this] { Run(); }) {}

void Claimer::Enqueue(std::deque<Pin> cold) {
  if (cold.empty()) return;
  const Clock::time_point deadline = Clock::now() + patience_;
  std::deque<Wanted> request;
  for (Pin& pin : cold) request.push_back({std::move(pin), deadline});
  const std::lock_guard lock(mutex_);
  requests_.push_back(std::move(request));
  wake_.notify_one();
}

void Claimer::Refuse() {
  const std::lock_guard lock(mutex_);
  refusing_ = true;
}

void Claimer::Close() {
  {
    const std::lock_guard lock(mutex_);
    refusing_ = closing_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Claimer::Run() {
  pthread_setname_np(pthread_self(), "mhics-claimer");
  while (true) {
    std::unique_lock lock(mutex_);
    const auto has_work = [this] { return !requests_.empty() || !answers_.empty(); };
    wake_.wait(lock, [&] { return has_work() || (closing_ && lines_.empty()); });
    if (!has_work()) return;
    const std::vector<Answer> answers = std::exchange(answers_, {});
    const bool refusing = refusing_;
    Batch batch;
    while (!requests_.empty() && batch.size() < Claims::kMostClaims) {
      std::deque<Wanted>& request = requests_.front();
      batch.push_back(std::move(request.front()));
      request.pop_front();
      if (!request.empty()) requests_.push_back(std::move(request));
      requests_.pop_front();
    }
    lock.unlock();

    for (const Answer& answer : answers) Hear(answer);
    Attempt(std::move(batch), refusing);
    std::erase_if(lines_, [](const auto& entry) {
      return entry.second.waiting.empty() && entry.second.asked.empty();
    });
    size_t waiting = 0;
    for (auto& entry : lines_) {
      if (entry.second.asked.empty()) Ask(entry.second);
      waiting += entry.second.waiting.size() + entry.second.asked.size();
    }
    stats_.waiting_claims = waiting;
  }
}

void Claimer::Fail(const Wanted& wanted, const absl::Status& why) {
  if (!absl::IsAlreadyExists(why)) ++stats_.claim_failures;
  custodian_.FailLoad(*wanted.pin.resident(), why);
}

void Claimer::Attempt(Batch batch, bool refusing) {
  Batch guests;
  Batch to_claim;
  for (Wanted& wanted : batch) {
    if (!custodian_.BeginLoad(wanted.pin)) continue;
    // A request that has come since may be entitled to more.
    if (WishOf(*wanted.pin.resident()) != wanted.asked) wanted.refusal = absl::OkStatus();
    if (refusing) {
      Fail(wanted, absl::UnavailableError("this node is stopping; use another"));
    } else if (absl::IsAlreadyExists(wanted.refusal) && wanted.asked.as_shared) {
      guests.push_back(std::move(wanted));
    } else if (!wanted.refusal.ok()) {
      Fail(wanted, wanted.refusal);
    } else {
      to_claim.push_back(std::move(wanted));
    }
  }
  LoadGuests(guests);
  ClaimAndLoad(std::move(to_claim));
}

void Claimer::LoadGuests(const Batch& guests) {
  const auto rows = claims_.Look(PinnedIds(guests), Claims::States::kAll);
  for (size_t i = 0; i < guests.size(); ++i) {
    rows.ok() ? custodian_.FinishLoad(*guests[i].pin.resident(), /*epoch=*/0, (*rows)[i].state)
              : Fail(guests[i], rows.status());
  }
}

void Claimer::ClaimAndLoad(Batch batch) {
  const std::vector<std::string_view> ids = PinnedIds(batch);
  const absl::StatusOr<std::vector<uint64_t>> epochs = claims_.Claim(ids);
  const auto rows = epochs.ok() ? claims_.Look(ids, Claims::States::kOwn) : epochs.status();
  std::deque<Wanted> again;
  for (size_t i = 0; i < batch.size(); ++i) {
    Wanted& wanted = batch[i];
    if (!rows.ok()) {
      Fail(wanted, absl::UnavailableError(
                       absl::StrCat("cannot claim this NPC: ", rows.status().message())));
      continue;
    }
    const BrainRow& row = (*rows)[i];
    if ((*epochs)[i] != 0 && (*epochs)[i] == row.epoch) {
      ++stats_.claims;
      custodian_.FinishLoad(*wanted.pin.resident(), row.epoch, row.state);
    } else if (Clock::now() > wanted.deadline) {
      Fail(wanted,
           absl::UnavailableError("cannot claim this NPC: other nodes keep it busy; try again"));
    } else {
      custodian_.SuspendLoad(*wanted.pin.resident());
      wanted.epoch = row.epoch;
      const uint64_t owner = row.owner.incarnation;
      if (owner == 0 || owner == incarnation_) {
        again.push_back(std::move(wanted));
      } else {
        lines_[owner].node = row.owner;
        lines_[owner].waiting.push_back(std::move(wanted));
      }
    }
  }
  const std::lock_guard lock(mutex_);
  if (!again.empty()) requests_.push_back(std::move(again));
}

void Claimer::Ask(Line& line) {
  v1::NodeCall call;
  call.mutable_hand_over()->set_heir(incarnation_);
  for (; !line.waiting.empty() && line.asked.size() < Claims::kMostClaims;
       line.waiting.pop_front()) {
    Wanted& wanted = line.asked.emplace_back(std::move(line.waiting.front()));
    wanted.asked = WishOf(*wanted.pin.resident());
    AddWanted(wanted.pin.resident()->id, wanted.epoch, wanted.asked, *call.mutable_hand_over());
  }
  line.asking = std::async(std::launch::async, [this, node = line.node, call = std::move(call)] {
    Answer answer{node.incarnation, peers_.Call(node, call)};
    const std::lock_guard lock(mutex_);
    answers_.push_back(std::move(answer));
    wake_.notify_one();
  });
}

void Claimer::Hear(const Answer& answer) {
  Line& line = lines_.at(answer.node);
  const bool answered = answer.reply.ok() && answer.reply->has_value() &&
                        (*answer.reply)->yielded_size() == std::ssize(line.asked);
  std::deque<Wanted> again;
  for (Wanted& wanted : std::exchange(line.asked, {})) {
    absl::Status refusal = answer.reply.status();
    if (answered) {
      const v1::Yielded& yielded = (*answer.reply)->yielded(static_cast<int>(again.size()));
      refusal = FromNodeError(yielded.refusal());
      if (yielded.history_length() > 0) {
        // Past the limit on histories, it goes without.
        custodian_.host()
            .KeepHistory(wanted.pin.resident()->id, yielded.history_length())
            .IgnoreError();
      }
    }
    wanted.refusal = {refusal.code(), absl::StrCat("the node ", line.node.address,
                                                   " has this NPC: ", refusal.message())};
    again.push_back(std::move(wanted));
  }
  // The others need not ask a node whose lease has run out.
  for (; !answered && !line.waiting.empty(); line.waiting.pop_front()) {
    again.push_back(std::move(line.waiting.front()));
  }
  const std::lock_guard lock(mutex_);
  requests_.push_back(std::move(again));
}

absl::Status Claimer::RenewGuests() {
  const std::lock_guard lock(renewing_);
  Batch guests;
  for (Pin& pin : custodian_.Guests()) guests.push_back({std::move(pin)});
  const std::vector<std::string_view> ids = PinnedIds(guests);
  auto rows = claims_.Look(ids, Claims::States::kNone);
  if (!rows.ok()) return rows.status();
  std::map<uint64_t, std::pair<LiveNode, v1::NodeCall>> calls;
  for (size_t i = 0; i < ids.size(); ++i) {
    const BrainRow& row = (*rows)[i];
    if (row.owner.incarnation == 0 || row.owner.incarnation == incarnation_) continue;
    auto& [node, call] = calls[row.owner.incarnation];
    node = row.owner;
    call.mutable_hand_over()->set_heir(incarnation_);
    AddWanted(guests[i].pin.resident()->id, row.epoch, {.as_shared = true},
              *call.mutable_hand_over());
  }
  // Without an answer, the copy is only older.
  for (const auto& entry : calls)
    peers_.Call(entry.second.first, entry.second.second).IgnoreError();
  const absl::StatusOr<std::vector<uint64_t>> epochs = claims_.Claim(ids);
  rows = epochs.ok() ? claims_.Look(ids, Claims::States::kAll) : epochs.status();
  if (!rows.ok()) return rows.status();
  for (size_t i = 0; i < ids.size(); ++i) {
    const BrainRow& row = (*rows)[i];
    custodian_.RenewGuest(guests[i].pin.resident(), (*epochs)[i] == row.epoch ? row.epoch : 0,
                          row.state);
  }
  return absl::OkStatus();
}

}  // namespace mhics
