#include "mhics/server/host/host.h"

#include <deque>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/storage/envelope.h"

namespace mhics {

// Shared by the loading residents that someone waits for; the last to let go makes the call.
class LoadWaiter {
 public:
  explicit LoadWaiter(std::function<void()> done) : done_(std::move(done)) {}
  LoadWaiter(const LoadWaiter&) = delete;
  LoadWaiter& operator=(const LoadWaiter&) = delete;
  ~LoadWaiter() { done_(); }

 private:
  std::function<void()> done_;
};

namespace {

// Bounds the time for which a listing holds the table's lock.
constexpr size_t kScanRows = 1024;

// The next ids of memory and the store together. An id that has no brain yet is unset.
using MergedRows = std::map<std::string, std::optional<BrainSummary>>;

absl::StatusOr<MergedRows> ScanMerged(const ResidentTable& table, Store& store, ClusterLink* others,
                                      std::string_view prefix, std::string_view from,
                                      size_t limit) {
  // Memory first: a brain that is saved and evicted in between then shows up in the store.
  MergedRows rows;
  for (const std::shared_ptr<Resident>& resident : table.Scan(prefix, from, limit)) {
    std::optional<BrainSummary>& row = rows[resident->id];
    const std::lock_guard lock(resident->mutex);
    const std::optional<Brain>& brain = resident->brain;
    if (brain && !resident->guest()) row = SummarizeResident(*resident, *brain);
  }
  if (others != nullptr) {
    ASSIGN_OR_RETURN(auto surveyed, others->Survey(prefix, from, limit));
    for (BrainSummary& summary : surveyed) rows[summary.id].emplace(summary);
  }
  ASSIGN_OR_RETURN(auto stored, ReadSummaries(store, prefix, from, limit));
  for (BrainSummary& summary : stored) {
    std::optional<BrainSummary>& row = rows[summary.id];
    if (!row) row = std::move(summary);
  }
  // Past this many, one source may have ids that were not scanned.
  while (rows.size() > limit) rows.erase(std::prev(rows.end()));
  return rows;
}

// Needs the resident's lock.
void NoteWish(const Wish& wish, Resident& resident) {
  if (resident.tenure == nullptr) resident.tenure = std::make_unique<Tenure>();
  Wish& all = resident.tenure->wish;
  all.as_shared |= wish.as_shared;
  if (wish.as_shared || (all.take_over && !wish.take_over)) return;
  all = {wish.take_over, all.as_shared, wish.client, wish.sequence};
}

}  // namespace

BrainSummary SummarizeResident(const Resident& resident, const Brain& brain) {
  BrainSummary summary = Summarize(resident.id, resident.version->id, brain);
  summary.resident = true;
  summary.attached = resident.claim != nullptr;
  summary.members = resident.members;
  return summary;
}

absl::StatusOr<v1::Explanation> InspectedBrain::Explain() const {
  if (remote_decision != nullptr) return *remote_decision;
  return ExplainByName(brain, member ? &*member : nullptr);
}

absl::StatusOr<std::unique_ptr<Host>> Host::Open(
    Store& store, std::span<const std::shared_ptr<const Archetype>> archetypes,
    HostOptions options) {
  RETURN_IF_ERROR(EnsureStoreFormat(store));
  ASSIGN_OR_RETURN(auto catalog, Catalog::Open(store, archetypes));
  std::unique_ptr<Host> host(new Host(store, std::move(catalog), std::move(options)));
  RETURN_IF_ERROR(host->spawner_.Read(store, host->catalog()));
  return host;
}

Host::Host(Store& store, std::unique_ptr<Catalog> catalog, HostOptions options)
    : store_(store),
      catalog_(std::move(catalog)),
      options_(std::move(options)),
      streams_(cluster() != nullptr ? cluster()->incarnation() * Streams::kIdsOfANode : 0),
      table_(options_.memory_budget, options_.limits.max_resident_npcs, stats_, cluster()),
      idle_members_(options_.member_lifetime, options_.max_unary_members),
      saver_(store, cluster(), table_, stats_,
             std::chrono::duration_cast<Saver::Clock::duration>(options_.save_interval),
             options_.warn),
      loader_(cluster() != nullptr ? 0 : options_.load_threads,
              [this](Pin pin) { Load(std::move(pin)); }) {}

std::vector<Pin> Host::Reserve(std::span<const std::string_view> ids,
                               std::span<const Wish> wishes) {
  std::vector<Pin> pins(ids.size());
  std::deque<Pin> cold;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty() || !CheckNpcId(ids[i]).ok()) continue;
    Pin to_load;
    pins[i] = table_.Acquire(ids[i], to_load);
    if (to_load.resident() != nullptr) cold.push_back(std::move(to_load));
    if (cluster() == nullptr) continue;
    const std::lock_guard lock(pins[i].resident()->mutex);
    NoteWish(wishes.empty() ? Wish() : wishes[i], *pins[i].resident());
  }
  StartLoads(std::move(cold));
  return pins;
}

void Host::StartLoads(std::deque<Pin> cold) {
  cluster() != nullptr ? cluster()->Load(std::move(cold)) : loader_.Enqueue(std::move(cold));
}

void Host::Load(Pin pin) {
  if (!id_locks_.BeginLoad(pin)) return;
  Resident& resident = *pin.resident();
  FinishLoad(resident, catalog_->ReadBrain(store_, resident.id));
}

void Host::FinishLoad(Resident& resident, absl::StatusOr<std::optional<VersionedBrain>> read) {
  if (!read.ok()) {
    table_.Forget(resident);
    if (!absl::IsAlreadyExists(read.status())) ++stats_.load_failures;
    // A game asks again with every frame. A cluster reports its outages itself.
    if (absl::IsDataLoss(read.status()) ? damaged_.Add(resident.id, read.status())
                                        : cluster() == nullptr) {
      options_.warn(std::string(read.status().message()));
    }
  } else {
    damaged_.Remove(resident.id);
    if (std::optional<VersionedBrain>& stored = *read; stored) spawner_.Reshare(*stored);
  }
  std::vector<std::shared_ptr<LoadWaiter>> waiters;  // Outlives the lock, as it calls back.
  const std::lock_guard lock(resident.mutex);
  waiters.swap(resident.waiters);
  if (!read.ok()) {
    resident.state = Resident::State::kFailed;
    resident.fault = read.status();
  } else if (std::optional<VersionedBrain>& stored = *read; stored) {
    resident.SetBrain(*std::move(stored), stats_);
    ++stats_.loaded;
  } else {
    resident.state = Resident::State::kAbsent;
  }
  if (const Claim* claim = resident.claim; claim != nullptr) {
    const auto version = VersionFor(resident, nullptr, "", claim->version->archetype->name());
    if (version.ok()) {
      Admit(resident, nullptr, **version, claim->seed);
    } else {
      resident.Revoke(version.status(), stats_);
    }
  }
  id_locks_.EndLoad(resident.id);
}

absl::StatusOr<const ArchetypeVersion*> Host::VersionFor(const Resident& npc,
                                                         const Resident* shared,
                                                         std::string_view shared_brain,
                                                         std::string_view archetype) const {
  if (npc.state == Resident::State::kFailed) return npc.fault;
  if (npc.guest()) {
    return absl::AlreadyExistsError("another node keeps this shared brain, and can drive it alone");
  }
  if (npc.brain || npc.membership != nullptr) {
    RETURN_IF_ERROR(
        CheckSameSharedBrain(npc.brain ? "" : npc.membership->shared->id, shared_brain));
  }
  if (shared != nullptr && shared->membership != nullptr)
    return SharedBrainIsMemberError(shared->id);
  const Resident& owner = shared != nullptr ? *shared : npc;
  if (owner.state == Resident::State::kFailed) return owner.fault;
  if (!owner.brain) return catalog_->ForNewBrain(archetype);
  RETURN_IF_ERROR(CheckSameArchetype(owner.version->archetype->name(), archetype));
  return &owner.version->latest();
}

Host::Admission Host::Admit(Resident& npc, const std::shared_ptr<Resident>& shared,
                            const ArchetypeVersion& version, uint64_t seed) {
  Admission admission;
  Resident& owner = shared != nullptr ? *shared : npc;
  if (!owner.brain) {
    VersionedBrain spawned = spawner_.Spawn(version, seed, owner.id, /*shared=*/shared != nullptr);
    if (owner.orphaned()) Inherit(owner.carryover.predecessor, /*may_replay=*/true, spawned);
    owner.SetBrain(std::move(spawned), stats_);
    ++owner.changes;
    ++stats_.created;
    admission.made = &owner;
  }
  if (npc.membership != nullptr && !CatchUp(*npc.membership)) Leave(npc, /*settle=*/false);
  admission.joined = shared != nullptr && npc.membership == nullptr;
  if (admission.joined) Join(npc, shared, seed);
  return admission;
}

void Host::Undo(const Admission& admission, Resident& npc) {
  if (admission.joined) Leave(npc, /*settle=*/false);
  if (admission.made == nullptr) return;
  std::shared_ptr<const VersionedBrain> heard = admission.made->carryover.predecessor;
  admission.made->DropBrain(stats_);
  admission.made->carryover.predecessor = std::move(heard);
  --admission.made->changes;
  --stats_.created;
}

absl::Status Host::TooManyTargets(size_t count) const {
  return absl::InvalidArgumentError(
      absl::StrCat(count, " targets are more than the limit of ", limits().max_targets));
}

bool Host::StorageFailing() const {
  const auto now = std::chrono::steady_clock::now();
  const auto unsaved_for = now - std::min(now, stats_.saved_until.load());
  return stats_.saves_failing || store_.Stats().write_failing ||
         (cluster() != nullptr && cluster()->DatabaseAway()) ||
         unsaved_for > options_.save_interval + options_.overdue_after;
}

void Host::ExpireMembers() {
  for (const std::shared_ptr<Resident>& npc : idle_members_.TakeExpired()) {
    NpcLock lock(*npc);
    if (npc->orphaned()) npc->carryover = {};
    const bool leaves = lock.shared() != nullptr && npc->claim == nullptr;
    if (leaves) Leave(*npc, /*settle=*/true);
    lock.Unlock();
    table_.Review(*npc);
    if (leaves) table_.Review(*lock.shared());
  }
}

void Host::Save(Residents residents, Saver::Done done) {
  saver_.SaveNow(std::move(residents), std::move(done));
}

absl::Status Host::SaveAll() {
  return SaveAndWait(table_.Scan("", "", std::numeric_limits<size_t>::max()));
}

absl::Status Host::SaveAndWait(Residents residents) {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> saved = outcome->get_future();
  Save(std::move(residents), [outcome](const absl::Status& status) { outcome->set_value(status); });
  return saved.get();
}

absl::StatusOr<std::vector<BrainSummary>> Host::List(const BrainFilter& filter,
                                                     std::string_view after, size_t limit,
                                                     bool survey) {
  if (!filter.archetype.empty()) {
    if (const auto known = catalog_->Named(filter.archetype); !known.ok()) return known.status();
  }
  ExpireMembers();
  const auto picked = [&](const BrainSummary& summary) {
    const ArchetypeVersion* version = catalog_->Find(summary.archetype_version);
    return (filter.id.empty() || summary.id == filter.id) &&
           summary.id.starts_with(filter.prefix) &&
           (filter.archetype.empty() ||
            (version != nullptr && version->archetype->name() == filter.archetype));
  };
  ClusterLink* const others = survey ? cluster() : nullptr;
  std::vector<BrainSummary> page;
  std::string last(after);
  while (page.size() < limit) {
    // An id comes first among those that start with it.
    ASSIGN_OR_RETURN(auto rows,
                     filter.id.empty()
                         ? ScanMerged(table_, store_, others, filter.prefix, last + '\0', kScanRows)
                         : ScanMerged(table_, store_, others, filter.id, last + '\0', 1));
    for (auto& row : rows) {
      last = row.first;
      std::optional<BrainSummary>& summary = row.second;
      if (!summary || !picked(*summary) || page.size() == limit) continue;
      summary->fault.Update(damaged_.Fault(summary->id));
      page.push_back(*std::move(summary));
    }
    if (rows.size() < kScanRows) break;
  }
  return page;
}

absl::StatusOr<InspectedBrain> Host::Inspect(std::string_view id) {
  if (cluster() == nullptr || !CheckNpcId(id).ok()) return InspectHere(id);
  auto remote = cluster()->Inspect(id);
  if (remote.ok() && *remote) return **std::move(remote);
  absl::StatusOr<InspectedBrain> here = InspectHere(id);
  // Brains in memory can be looked at while the database is away.
  if (remote.ok() || (here.ok() && here->summary.resident)) return here;
  return remote.status();
}

absl::StatusOr<InspectedBrain> Host::InspectHere(std::string_view id) {
  RETURN_IF_ERROR(CheckNpcId(id));
  if (const std::shared_ptr<Resident> resident = table_.Find(id)) {
    const NpcLock lock(*resident);
    const Resident& owner = lock.shared() != nullptr ? *lock.shared() : *resident;
    if (const std::optional<Brain>& brain = owner.brain; brain && !resident->guest()) {
      InspectedBrain inspected{SummarizeResident(owner, *brain), *brain};
      if (resident->membership == nullptr) return inspected;
      Membership copy = *resident->membership;
      if (CatchUp(copy)) inspected.member = std::move(copy.member);
      return inspected;
    }
  }
  ASSIGN_OR_RETURN(std::optional<VersionedBrain> stored, catalog_->ReadBrain(store_, id));
  if (!stored) return NoBrain(id);
  return InspectedBrain{Summarize(id, stored->version->id, stored->brain),
                        std::move(stored->brain)};
}

absl::Status Host::NoBrain(std::string_view id) const {
  if (const std::shared_ptr<Resident> resident = table_.Find(id)) {
    const std::lock_guard lock(resident->mutex);
    if (resident->membership != nullptr) {
      return absl::FailedPreconditionError(
          absl::StrCat(Quoted(id), " has no brain of its own: it is a member of ",
                       Quoted(resident->membership->shared->id)));
    }
  }
  return absl::NotFoundError(absl::StrCat("no brain has the id ", Quoted(id)));
}

void WhenLoaded(std::span<const Pin> pins, std::function<void()> done) {
  const auto waiter = std::make_shared<LoadWaiter>(std::move(done));
  for (const Pin& pin : pins) {
    if (pin.resident() == nullptr) continue;
    Resident& resident = *pin.resident();
    const std::lock_guard lock(resident.mutex);
    if (resident.state == Resident::State::kLoading) resident.waiters.push_back(waiter);
  }
}

}  // namespace mhics
