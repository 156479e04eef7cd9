#include "mhics/server/host/persistence/saver.h"

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <future>
#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/engine/population/trials.h"
#include "mhics/server/host/archetypes/records.h"

namespace mhics {
namespace {

constexpr size_t kCommitBytes = size_t{4} << 20;
constexpr std::chrono::seconds kRetryDelay(1);

// Whether the store should learn that a brain is still in use, or until when it was, even if it has
// not changed.
bool NeedsTouch(const Resident& resident, uint64_t used_at, uint64_t stored)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex()) {
  const double lag = resident.in_play() ? UseLag(resident.version()->archetype->spec()) : 0;
  return static_cast<double>(used_at) > static_cast<double>(stored) + lag;
}

// The brains of one commit.
class Group {
 public:
  // With `whole`, every brain is AppendBrain's. A `periodic` save passes over those at rest.
  Group(bool whole, bool periodic) : whole_(whole), periodic_(periodic) {}

  // Does nothing if the brain is saved already.
  void Add(Resident& resident, ResidentTable& table, const Announce& announce) {
    MutexLock lock(resident.mutex());
    if (!resident.brain()) return;
    if (resident.guest()) {
      resident.Measure();
      resident.MarkSaved(resident.changes());
      lock.Unlock();
      return table.Review(resident);
    }
    const uint64_t used_at = resident.used_at();
    LastSave& last = resident.last_save();
    const bool touches = periodic_ && NeedsTouch(resident, used_at, last.used_at);
    const bool rests =
        periodic_ && resident.unsaved() && resident.RestsSince(resident.saved_changes());
    if (!touches && (!resident.unsaved() || (rests && last.resting))) return;
    if (!resident.unsaved()) resident.MarkRested();  // Or it could be evicted during the commit.
    const std::vector<std::string> news = TakeTrialNews(*resident.brain());
    marks_.push_back({&resident, resident.changes(), resident.epoch()});
    last.resting = rests;
    Carryover carryover = resident.carryover();
    carryover.resting |= rests;
    const Save save = {resident.id(), *resident.version(), carryover, used_at,
                       /*leaves=*/!periodic_ && !resident.in_play()};
    resident.Measure();
    last.used_at = used_at;
    // Encoding a whole brain or a crowd's takes longer than a frame should wait.
    if (whole_) {
      Brain copy = *resident.brain();
      lock.Unlock();
      bytes_ +=
          AppendBrain(save.id, {&save.version, std::move(copy), carryover}, changes_, used_at);
    } else if (resident.members() > 0) {
      const Brain copy = *resident.brain();
      Chain chain = std::exchange(last.chain, {});  // Others may measure it meanwhile.
      lock.Unlock();
      AddDelta(save, copy, chain);
      lock.Lock();
      resident.last_save().chain = std::move(chain);
      lock.Unlock();
    } else {
      AddDelta(save, *resident.brain(), last.chain);
      lock.Unlock();
    }
    for (const std::string& event : news) announce("Trials", resident.id(), event);
  }

  bool full() const { return bytes_ >= kCommitBytes; }
  const std::vector<CopyMark>& marks() const { return marks_; }
  const std::vector<Change>& changes() const { return changes_; }

  void MarkSaved(ResidentTable& table, HostStats& stats) const {
    stats.saved += marks_.size();
    stats.saved_bytes += bytes_;
    for (const CopyMark& mark : marks_) {
      {
        const MutexLock lock(mark.resident->mutex());
        if (mark.resident->epoch() == mark.epoch) mark.resident->MarkSaved(mark.changes);
        if (!whole_) mark.resident->last_save().chain.Settle(/*committed=*/true);
      }
      table.Review(*mark.resident);
    }
  }

  void MarkFailed() const {
    for (const CopyMark& mark : marks_) {
      const MutexLock lock(mark.resident->mutex());
      LastSave& last = mark.resident->last_save();
      last.chain.Settle(/*committed=*/false);
      last.resting = false;
    }
  }

 private:
  struct Save {
    const std::string& id;
    const ArchetypeVersion& version;
    const Carryover& carryover;
    uint64_t used_at;
    bool leaves;
  };

  void AddDelta(const Save& save, const Brain& brain, Chain& chain) {
    bytes_ += chain.Append(save.id, save.version, brain, save.carryover, save.leaves, changes_);
    bytes_ +=
        AppendRecord(Table::kSummaries, save.id,
                     EncodeSummary(save.version, brain, save.carryover, save.used_at), changes_);
  }

  const bool whole_;
  const bool periodic_;
  std::vector<CopyMark> marks_;
  std::vector<Change> changes_;
  size_t bytes_ = 0;
};

bool IsSaved(const std::shared_ptr<Resident>& resident) {
  const MutexLock lock(resident->mutex());
  return !resident->unsaved() && !resident->forfeited();
}

absl::Status CheckNoneForfeited(const Residents& residents) {
  for (const std::shared_ptr<Resident>& resident : residents) {
    const MutexLock lock(resident->mutex());
    if (!resident->forfeited()) continue;
    return absl::UnavailableError(absl::StrCat("another node claimed ", Quoted(resident->id()),
                                               " before its last changes here were saved"));
  }
  return absl::OkStatus();
}

}  // namespace

double UseLag(const ArchetypeSpec& spec) {
  constexpr double kHour = 3600;
  return std::min(kHour, spec.expire_after.value_or(kMaxExpiry) / 10);
}

Saver::Saver(Store& store, ClusterLink* cluster, ResidentTable& table, HostStats& stats,
             Clock::duration interval, std::function<void(const std::string&)> warn,
             Announce announce)
    : store_(store),
      cluster_(cluster),
      table_(table),
      stats_(stats),
      slice_time_(interval / int{kSlices + kSpareSlices}),
      warn_(std::move(warn)),
      announce_(std::move(announce)),
      thread_([this] { Run(); }) {}

Saver::~Saver() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.Signal();
  thread_.join();
}

void Saver::Watch(const std::shared_ptr<Resident>& resident) {
  {
    const MutexLock lock(resident->mutex());
    if (resident->SetWatched(true)) return;
  }
  const MutexLock lock(mutex_);
  const size_t slice = watches_++ % kSlices;
  slices_[slice].push_back(resident);
  if (saved_until_[slice]) return;
  saved_until_[slice] = Clock::now();
  PublishSavedUntil();
}

void Saver::SaveNow(Residents residents, Done done) {
  std::erase_if(residents, IsSaved);
  if (residents.empty()) {
    if (done) done(absl::OkStatus());
    return;
  }
  const MutexLock lock(mutex_);
  requests_.push_back({std::move(residents), std::move(done)});
  wake_.Signal();
}

absl::Status Saver::SaveAndWait(Residents residents) {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> saved = outcome->get_future();
  SaveNow(std::move(residents),
          [outcome](const absl::Status& status) { outcome->set_value(status); });
  return saved.get();
}

void Saver::Run() {
  pthread_setname_np(pthread_self(), "mhics-saver");
  size_t slice = 0;
  Clock::time_point slice_at = Clock::now() + slice_time_;
  while (true) {
    std::vector<Request> requests;
    {
      const MutexLock lock(mutex_);
      const Clock::time_point deadline = std::min(slice_at, retry_at_);
      while (!stopping_ && requests_.empty() && wake_.WaitUntil(mutex_, deadline)) {
      }
      if (stopping_ && requests_.empty()) return;
      requests.swap(requests_);
    }
    Serve(requests);
    if (Clock::now() >= retry_at_) Retry();
    const Clock::time_point now = Clock::now();
    if (now < slice_at) continue;
    // Slices that have fallen behind share their commits, or a slow disk would stretch the round.
    const auto due = (now - slice_at) / slice_time_ + 1;
    const size_t count = std::min<size_t>(due, kSlices);
    SaveSlices(slice, count);
    slice += count;
    slice_at += due * slice_time_;
  }
}

void Saver::Serve(const std::vector<Request>& requests) {
  Residents all;
  std::unordered_set<const Resident*> seen;  // Many members name one brain.
  for (const Request& request : requests) {
    for (const std::shared_ptr<Resident>& resident : request.residents) {
      if (seen.insert(resident.get()).second) all.push_back(resident);
    }
  }
  const absl::Status status = Save(all, /*periodic=*/false);
  for (const Request& request : requests) {
    if (!request.done) continue;
    request.done(status.ok() && cluster_ != nullptr ? CheckNoneForfeited(request.residents)
                                                    : status);
  }
}

void Saver::SaveSlices(size_t first, size_t count) {
  const Clock::time_point began = Clock::now();
  std::vector<Residents> taken(count);
  {
    const MutexLock lock(mutex_);
    for (size_t i = 0; i < count; ++i) taken[i].swap(slices_[(first + i) % kSlices]);
  }
  Residents all;
  for (const Residents& due : taken) all.insert(all.end(), due.begin(), due.end());
  const bool saved = Save(all, /*periodic=*/true).ok();
  for (size_t i = 0; i < count; ++i) {
    PutBack((first + i) % kSlices, std::move(taken[i]),
            saved ? std::optional(began) : std::nullopt);
  }
}

void Saver::PutBack(size_t slice, Residents due, std::optional<Clock::time_point> saved_until) {
  std::erase_if(due, [](const std::shared_ptr<Resident>& resident) {
    const MutexLock lock(resident->mutex());
    const bool stays = resident->in_play() || resident->unsaved();
    resident->SetWatched(stays);
    return !stays;
  });
  const MutexLock lock(mutex_);
  due.swap(slices_[slice]);
  slices_[slice].insert(slices_[slice].end(), due.begin(), due.end());
  if (saved_until) saved_until_[slice] = slices_[slice].empty() ? std::nullopt : saved_until;
  PublishSavedUntil();
}

void Saver::PublishSavedUntil() {
  Clock::time_point earliest = Clock::time_point::max();
  for (const std::optional<Clock::time_point>& until : saved_until_) {
    if (until) earliest = std::min(earliest, *until);
  }
  stats_.saved_until = earliest;
}

void Saver::Retry() {
  const Residents residents = std::exchange(retries_, {});
  retry_at_ = Clock::time_point::max();
  retrying_.clear();
  if (Save(residents, /*periodic=*/false).ok() && stats_.saves_failing.exchange(false)) {
    warn_("brains are being saved again");
  }
}

absl::Status Saver::Save(std::span<const std::shared_ptr<Resident>> residents, bool periodic) {
  while (!residents.empty()) {
    const MutexLock lock(writing_);
    Group group(/*whole=*/cluster_ != nullptr, periodic);
    size_t taken = 0;
    while (taken < residents.size() && !group.full()) {
      group.Add(*residents[taken++], table_, announce_);
    }
    if (absl::Status status = Commit(group.marks(), group.changes()); !status.ok()) {
      group.MarkFailed();
      for (const std::shared_ptr<Resident>& resident : residents) {
        if (retrying_.insert(resident.get()).second) retries_.push_back(resident);
      }
      retry_at_ = std::min(retry_at_, Clock::now() + kRetryDelay);
      return status;
    }
    group.MarkSaved(table_, stats_);
    residents = residents.subspan(taken);
  }
  return absl::OkStatus();
}

absl::Status Saver::Commit(std::span<const CopyMark> marks, std::span<const Change> changes) {
  if (changes.empty()) return absl::OkStatus();
  const absl::Status status =
      cluster_ != nullptr ? cluster_->Save(marks, changes) : store_.Commit(changes);
  if (status.ok()) {
    ++stats_.commits;
    return absl::OkStatus();
  }
  ++stats_.commit_failures;
  const std::string message = absl::StrCat("cannot save brains: ", status.message());
  if (!stats_.saves_failing.exchange(true)) warn_(message);
  return absl::UnavailableError(message);
}

}  // namespace mhics
