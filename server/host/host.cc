#include "mhics/server/host/host.h"

#include <deque>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/named_frame.h"
#include "mhics/codec/text.h"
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

// Needs the resident's lock.
BrainSummary SummarizeResident(const Resident& resident, const Brain& brain) {
  BrainSummary summary = Summarize(resident.id, resident.version->id, brain);
  summary.resident = true;
  summary.attached = resident.claim != nullptr;
  return summary;
}

// The next ids of memory and the store together. An id that has no brain yet is unset.
using MergedRows = std::map<std::string, std::optional<BrainSummary>>;

absl::StatusOr<MergedRows> ScanMerged(const ResidentTable& table, Store& store,
                                      std::string_view prefix, std::string_view from) {
  // Memory first: a brain that is saved and evicted in between then shows up in the store.
  MergedRows rows;
  for (const std::shared_ptr<Resident>& resident : table.Scan(prefix, from, kScanRows)) {
    std::optional<BrainSummary>& row = rows[resident->id];
    const std::lock_guard lock(resident->mutex);
    const std::optional<Brain>& brain = resident->brain;
    if (brain) row = SummarizeResident(*resident, *brain);
  }
  auto stored = ReadSummaries(store, prefix, from, kScanRows);
  if (!stored.ok()) return stored.status();
  for (BrainSummary& summary : *stored) {
    std::optional<BrainSummary>& row = rows[summary.id];
    if (!row) row = std::move(summary);
  }
  // Past this many, one source may have ids that were not scanned.
  while (rows.size() > kScanRows) rows.erase(std::prev(rows.end()));
  return rows;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Host>> Host::Open(
    Store& store, std::span<const std::shared_ptr<const Archetype>> archetypes,
    HostOptions options) {
  if (absl::Status status = EnsureStoreFormat(store); !status.ok()) return status;
  auto catalog = Catalog::Open(store, archetypes, options.discard_learning);
  if (!catalog.ok()) return catalog.status();
  return std::unique_ptr<Host>(new Host(store, *std::move(catalog), std::move(options)));
}

Host::Host(Store& store, std::unique_ptr<Catalog> catalog, HostOptions options)
    : store_(store),
      catalog_(std::move(catalog)),
      options_(std::move(options)),
      table_(options_.memory_budget, stats_),
      saver_(store, table_, stats_,
             std::chrono::duration_cast<Saver::Clock::duration>(options_.save_interval),
             options_.warn),
      loader_(options_.load_threads, [this](Resident& resident) { Load(resident); }) {}

std::vector<Pin> Host::Reserve(std::span<const std::string_view> ids) {
  std::vector<Pin> pins(ids.size());
  std::deque<Pin> cold;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!CheckNpcId(ids[i]).ok()) continue;
    Pin to_load;
    pins[i] = table_.Acquire(ids[i], to_load);
    if (to_load.resident() != nullptr) cold.push_back(std::move(to_load));
  }
  loader_.Enqueue(std::move(cold));
  return pins;
}

void Host::Load(Resident& resident) {
  auto read = catalog_->ReadBrain(store_, resident.id);
  if (!read.ok()) {
    table_.Forget(resident);
    ++stats_.load_failures;
    options_.warn(std::string(read.status().message()));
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
    const auto admitted = Admit(resident, claim->version->archetype->name(), claim->seed);
    if (!admitted.ok()) resident.Revoke(admitted.status(), stats_);
  }
}

absl::StatusOr<const ArchetypeVersion*> Host::VersionFor(const Resident& resident,
                                                         std::string_view name) const {
  if (resident.state == Resident::State::kFailed) return resident.fault;
  if (!resident.brain) return catalog_->ForNewBrain(name);
  const absl::Status same = CheckSameArchetype(resident.version->archetype->name(), name);
  if (!same.ok()) return same;
  return resident.version;
}

absl::StatusOr<const ArchetypeVersion*> Host::Admit(Resident& resident, std::string_view name,
                                                    uint64_t seed) {
  auto version = VersionFor(resident, name);
  if (version.ok() && !resident.brain) {
    Adopt(resident, {*version, Brain((*version)->archetype, seed, resident.id)});
  }
  return version;
}

void Host::Adopt(Resident& resident, VersionedBrain new_brain) {
  resident.SetBrain(std::move(new_brain), stats_);
  ++resident.changes;
  ++stats_.created;
}

void Host::Save(Residents residents, Saver::Done done) {
  saver_.SaveNow(std::move(residents), std::move(done));
}

absl::Status Host::SaveAll() {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> saved = outcome->get_future();
  Save(table_.Scan("", "", std::numeric_limits<size_t>::max()),
       [outcome](const absl::Status& status) { outcome->set_value(status); });
  return saved.get();
}

absl::StatusOr<std::vector<BrainSummary>> Host::List(const BrainFilter& filter,
                                                     std::string_view after, size_t limit) {
  if (!filter.archetype.empty() && catalog_->Latest(filter.archetype) == nullptr) {
    return catalog_->ForNewBrain(filter.archetype).status();
  }
  const auto picked = [&](const BrainSummary& summary) {
    const ArchetypeVersion* version = catalog_->Find(summary.archetype_version);
    return filter.archetype.empty() ||
           (version != nullptr && version->archetype->name() == filter.archetype);
  };
  std::vector<BrainSummary> page;
  std::string last(after);
  while (page.size() < limit) {
    auto rows = ScanMerged(table_, store_, filter.prefix, last + '\0');
    if (!rows.ok()) return rows.status();
    for (auto& row : *rows) {
      last = row.first;
      std::optional<BrainSummary>& summary = row.second;
      if (summary && picked(*summary) && page.size() < limit) page.push_back(*std::move(summary));
    }
    if (rows->size() < kScanRows) break;
  }
  return page;
}

absl::StatusOr<InspectedBrain> Host::Inspect(std::string_view id) {
  if (absl::Status status = CheckNpcId(id); !status.ok()) return status;
  if (const std::shared_ptr<Resident> resident = table_.Find(id)) {
    const std::lock_guard lock(resident->mutex);
    const std::optional<Brain>& brain = resident->brain;
    if (brain) return InspectedBrain{SummarizeResident(*resident, *brain), *brain};
  }
  auto read = catalog_->ReadBrain(store_, id);
  if (!read.ok()) return read.status();
  std::optional<VersionedBrain>& stored = *read;
  if (!stored) return absl::NotFoundError(absl::StrCat("no brain has the id ", Quoted(id)));
  return InspectedBrain{Summarize(id, stored->version->id, stored->brain),
                        std::move(stored->brain)};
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
