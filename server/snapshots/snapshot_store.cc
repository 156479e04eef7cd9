#include "mhics/server/snapshots/snapshot_store.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/archetype_spec.h"
#include "mhics/server/host/archetypes/records.h"
#include "mhics/server/host/residents/limits.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

constexpr size_t kAppendBytes = size_t{8} << 20;
constexpr size_t kScanRows = 32;
constexpr size_t kSerialDigits = 20;
// In a cluster a serial is the time in milliseconds, and then this many bits of the node.
constexpr int kNodeBits = 20;
// Entries without a name may be those of another node's draft, until they are this old.
constexpr absl::Duration kLongestDraft = absl::Hours(24);

uint64_t FirstSerialAt(absl::Time time) {
  return static_cast<uint64_t>(absl::ToUnixMillis(time)) << kNodeBits;
}

std::string SerialKey(uint64_t serial) { return absl::StrCat(absl::Dec(serial, absl::kZeroPad20)); }

absl::Status CheckName(const std::string& name) {
  if (!name.empty() && name.size() <= kMaxNameBytes && IsValidUtf8(name)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a snapshot's name must be UTF-8 text of 1 to ", kMaxNameBytes, " bytes"));
}

absl::Status Taken(const std::string& name) {
  return absl::AlreadyExistsError(absl::StrCat("there is already a snapshot named ", Quoted(name),
                                               "; delete it, or use another name"));
}

absl::Status Unreadable(const std::string& name, const absl::Status& cause) {
  return {cause.code(), absl::StrCat("cannot read snapshot ", Quoted(name), ": ", cause.message())};
}

}  // namespace

// Shared by the SnapshotStore, while the snapshot has a name, and by whoever writes or reads it.
// The last to let go erases the entries, unless they are to be kept.
struct SnapshotStore::Item {
  v1::StoredSnapshot record;
  absl::Status fault;  // If the record is unreadable; only the name is then known.
  bool keep = false;   // Changes under the SnapshotStore's lock.
};

std::shared_ptr<SnapshotStore::Item> SnapshotStore::NewItem(uint64_t serial) {
  return {new Item, [this, serial](Item* released) {
            const std::unique_ptr<Item> item(released);
            if (item->keep) return;
            const absl::Status status = store_.Erase(Table::kSnapshotEntries, SerialKey(serial));
            if (status.ok()) return;
            warn_(absl::StrCat("a snapshot's space stays in use until the next start: ",
                               status.message()));
          }};
}

absl::StatusOr<std::unique_ptr<SnapshotStore>> SnapshotStore::Open(Store& store, Warn warn,
                                                                   uint64_t node) {
  std::unique_ptr<SnapshotStore> snapshot_store(new SnapshotStore(store, std::move(warn), node));
  const MutexLock lock(snapshot_store->mutex_);
  RETURN_IF_ERROR(snapshot_store->Load());
  if (absl::Status status = snapshot_store->Sweep(); !status.ok()) {
    snapshot_store->warn_(absl::StrCat("cannot sweep unfinished snapshots: ", status.message()));
    // What is left may have any serial that was ever counted up to, but not one as high as this.
    snapshot_store->next_serial_ =
        std::max<uint64_t>(snapshot_store->next_serial_, absl::ToUnixMicros(absl::Now()));
  }
  return snapshot_store;
}

absl::Status SnapshotStore::Load() {
  ASSIGN_OR_RETURN(const auto rows,
                   store_.Scan(Table::kSnapshots, "", "", std::numeric_limits<size_t>::max()));
  const auto known = std::exchange(by_name_, {});
  for (const Row& row : rows) {
    v1::StoredSnapshot record;
    absl::Status fault = ParseRecord(row.key, row.value, record);
    const auto same = known.find(row.key);
    if (same != known.end() && same->second->record.serial() == record.serial()) {
      by_name_.insert(*same);
      continue;
    }
    if (!fault.ok()) {
      fault = Unreadable(row.key, fault);
      warn_(std::string(fault.message()));
      record.Clear();
      record.mutable_info()->set_name(row.key);
    }
    next_serial_ = std::max(next_serial_, record.serial() + 1);
    std::shared_ptr<Item>& item = by_name_[row.key] = NewItem(record.serial());
    *item = {std::move(record), std::move(fault), /*keep=*/true};
  }
  return absl::OkStatus();
}

absl::Status SnapshotStore::Refresh() {
  if (node_ == 0) return absl::OkStatus();
  const MutexLock lock(mutex_);
  return Load();
}

absl::Status SnapshotStore::Sweep() {
  std::set<uint64_t> named;
  for (const auto& entry : by_name_) named.insert(entry.second->record.serial());
  // Any entries could belong to a snapshot whose record is unreadable.
  const bool all_known = !named.contains(0);
  for (uint64_t serial = 0;; ++serial) {
    const auto rows = store_.Scan(Table::kSnapshotEntries, "", SerialKey(serial), 1);
    if (!rows.ok() || rows->empty()) return rows.status();
    if (!absl::SimpleAtoi(rows->front().key.substr(0, kSerialDigits), &serial)) {
      return absl::DataLossError("an entry's key is damaged");
    }
    next_serial_ = std::max(next_serial_, serial + 1);
    if (named.contains(serial) || !all_known) continue;
    if (node_ != 0 && serial > FirstSerialAt(absl::Now() - kLongestDraft)) continue;
    RETURN_IF_ERROR(store_.Erase(Table::kSnapshotEntries, SerialKey(serial)));
  }
}

void SnapshotStore::AdvanceSerial() {
  if (node_ == 0) return;
  constexpr uint64_t kNodes = uint64_t{1} << kNodeBits;
  const uint64_t least = std::max(next_serial_, FirstSerialAt(absl::Now()));
  next_serial_ = (least / kNodes + 1) * kNodes + node_ % kNodes;
}

SnapshotStore::Draft SnapshotStore::NewDraft(const std::string& name, v1::SnapshotInfo::Kind kind) {
  Draft draft(*this, NewItem(next_serial_));
  draft.record().set_serial(next_serial_++);
  v1::SnapshotInfo& info = *draft.record().mutable_info();
  info.set_name(name);
  info.set_kind(kind);
  info.set_created_unix_ms(absl::ToUnixMillis(absl::Now()));
  return draft;
}

absl::StatusOr<SnapshotStore::Draft> SnapshotStore::Begin(const std::string& name,
                                                          v1::SnapshotInfo::Kind kind) {
  RETURN_IF_ERROR(CheckName(name));
  RETURN_IF_ERROR(Refresh());
  const MutexLock lock(mutex_);
  if (by_name_.contains(name)) return Taken(name);
  AdvanceSerial();
  return NewDraft(name, kind);
}

SnapshotStore::Draft SnapshotStore::BeginUnnamed(std::string_view stem,
                                                 v1::SnapshotInfo::Kind kind) {
  const std::string start =
      std::string(stem) + absl::FormatTime("-%Y%m%d-%H%M%S-", absl::Now(), absl::UTCTimeZone());
  const MutexLock lock(mutex_);
  AdvanceSerial();
  while (by_name_.contains(absl::StrCat(start, next_serial_))) ++next_serial_;
  return NewDraft(absl::StrCat(start, next_serial_), kind);
}

absl::Status SnapshotStore::Draft::Add(const v1::SnapshotEntry& entry) {
  v1::SnapshotInfo& info = *record_.mutable_info();
  if (entry.has_state()) {
    info.set_brain_count(info.brain_count() + 1);
    info.set_size_bytes(info.size_bytes() + entry.state().size());
    versions_.insert(entry.archetype_version());
  } else {
    info.set_absent_count(info.absent_count() + 1);
  }
  Row& row = rows_.emplace_back();
  row.key = SerialKey(record_.serial()) + entry.id();
  row.value = Seal(row.key, entry.SerializeAsString());
  row_bytes_ += row.key.size() + row.value.size();
  return row_bytes_ >= kAppendBytes ? Flush() : absl::OkStatus();
}

absl::Status SnapshotStore::Draft::Flush() {
  row_bytes_ = 0;
  const absl::Status status =
      snapshot_store_->store_.Append(Table::kSnapshotEntries, std::exchange(rows_, {}));
  if (status.ok()) return absl::OkStatus();
  return {status.code(), absl::StrCat("cannot write the snapshot: ", status.message())};
}

absl::StatusOr<v1::SnapshotInfo> SnapshotStore::Draft::Publish() {
  RETURN_IF_ERROR(Flush());
  record_.mutable_archetype_versions()->Assign(versions_.begin(), versions_.end());
  const std::string& name = record_.info().name();
  const MutexLock lock(snapshot_store_->mutex_);
  if (snapshot_store_->by_name_.contains(name)) return Taken(name);
  // A commit that fails may still have happened, so the entries are left for the next start to
  // sweep or keep.
  item_->keep = true;
  const absl::Status status = snapshot_store_->store_.Commit(
      std::array{Change{Table::kSnapshots, name, Seal(name, record_.SerializeAsString())}});
  if (absl::IsAlreadyExists(status)) {  // By another node.
    item_->keep = false;
    return Taken(name);
  }
  if (!status.ok()) return status;
  item_->record = record_;
  snapshot_store_->by_name_[name] = item_;
  return record_.info();
}

absl::Status SnapshotStore::Missing(const std::string& name) const {
  RETURN_IF_ERROR(CheckName(name));
  std::vector<std::string> names;
  names.reserve(by_name_.size());
  for (const auto& entry : by_name_) names.push_back(entry.first);
  return absl::NotFoundError(UnknownName("snapshot", name, names));
}

absl::StatusOr<SnapshotStore::Reader> SnapshotStore::Read(const std::string& name,
                                                          const v1::SnapshotFilter& filter) {
  RETURN_IF_ERROR(Refresh());
  const MutexLock lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return Missing(name);
  if (!found->second->fault.ok()) return found->second->fault;
  return Reader(store_, /*shared=*/node_ != 0, found->second, filter);
}

SnapshotStore::Reader::Reader(Store& store, bool shared, std::shared_ptr<Item> item,
                              const v1::SnapshotFilter& filter)
    : store_(&store),
      shared_(shared),
      item_(std::move(item)),
      npc_(filter.npc()),
      prefix_(SerialKey(record().serial()) + filter.prefix()),
      from_(SerialKey(record().serial()) + filter.npc()) {}

const v1::StoredSnapshot& SnapshotStore::Reader::record() const { return item_->record; }

double SnapshotStore::Reader::share_read() const {
  const uint64_t size = record().info().brain_count() + record().info().absent_count();
  return static_cast<double>(read_) / static_cast<double>(std::max<uint64_t>(size, 1));
}

// A snapshot loses its name before any of its entries.
absl::Status SnapshotStore::Reader::CheckStillThere() const {
  if (!shared_) return absl::OkStatus();
  const std::string& name = record().info().name();
  const auto found = store_->Get(Table::kSnapshots, name);
  if (!found.ok()) return Unreadable(name, found.status());
  v1::StoredSnapshot now;
  if (*found && ParseRecord(name, **found, now).ok() && now.serial() == record().serial()) {
    return absl::OkStatus();
  }
  return Unreadable(name, absl::AbortedError("it was deleted meanwhile"));
}

absl::StatusOr<std::optional<v1::SnapshotEntry>> SnapshotStore::Reader::Next() {
  const v1::SnapshotInfo& info = record().info();
  if (rows_.empty()) {
    auto rows = store_->Scan(Table::kSnapshotEntries, prefix_, from_, npc_.empty() ? kScanRows : 1);
    if (!rows.ok()) return Unreadable(info.name(), rows.status());
    RETURN_IF_ERROR(CheckStillThere());
    if (rows->empty()) {
      const bool all = npc_.empty() && prefix_.size() == kSerialDigits;
      if (!all || read_ == info.brain_count() + info.absent_count()) return std::nullopt;
      return Unreadable(info.name(), absl::DataLossError("some of its brains are missing"));
    }
    from_ = rows->back().key + '\0';
    rows_.assign(std::make_move_iterator(rows->begin()), std::make_move_iterator(rows->end()));
  }
  const Row row = std::move(rows_.front());
  rows_.pop_front();
  if (!npc_.empty() && row.key.substr(kSerialDigits) != npc_) return std::nullopt;
  v1::SnapshotEntry entry;
  if (absl::Status status = ParseRecord(row.key, row.value, entry); !status.ok())
    return Unreadable(info.name(), status);
  ++read_;
  return entry;
}

v1::ListSnapshotsResponse SnapshotStore::List(const v1::ListSnapshotsRequest& request) const {
  v1::ListSnapshotsResponse page;
  const MutexLock lock(mutex_);
  for (auto at = by_name_.lower_bound(request.page_token()); at != by_name_.end(); ++at) {
    if (page.snapshots_size() == PageSize(request.page_size())) {
      page.set_next_page_token(at->first);
      break;
    }
    *page.add_snapshots() = at->second->record.info();
  }
  return page;
}

std::vector<v1::SnapshotInfo> SnapshotStore::OfKind(
    std::optional<v1::SnapshotInfo::Kind> kind) const {
  std::map<uint64_t, const v1::SnapshotInfo*> by_serial;
  const MutexLock lock(mutex_);
  for (const auto& entry : by_name_) {
    const v1::StoredSnapshot& record = entry.second->record;
    if (!kind || record.info().kind() == kind) by_serial[record.serial()] = &record.info();
  }
  std::vector<v1::SnapshotInfo> infos;
  infos.reserve(by_serial.size());
  for (const auto& entry : by_serial) infos.push_back(*entry.second);
  return infos;
}

absl::Status SnapshotStore::Delete(const std::string& name) {
  RETURN_IF_ERROR(Refresh());
  std::shared_ptr<Item> item;  // Outlives the lock, as it may erase the entries.
  const MutexLock lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return Missing(name);
  RETURN_IF_ERROR(store_.Commit(std::array{Change{Table::kSnapshots, name, std::nullopt}}));
  item = std::move(found->second);
  item->keep = false;
  by_name_.erase(found);
  return absl::OkStatus();
}

}  // namespace mhics
