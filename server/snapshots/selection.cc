#include "mhics/server/snapshots/selection.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

constexpr size_t kCountRows = 1024;

}  // namespace

absl::Status NothingPicked(const v1::SnapshotFilter& filter, const std::string& where) {
  std::vector<std::string> terms;
  if (!filter.npc().empty()) terms.push_back("the id " + Quoted(filter.npc()));
  if (!filter.prefix().empty()) terms.push_back("the prefix " + Quoted(filter.prefix()));
  if (!filter.archetype().empty()) terms.push_back("the archetype " + Quoted(filter.archetype()));
  return absl::NotFoundError(absl::StrCat(
      "there is no brain ", where, terms.empty() ? "" : " with ", absl::StrJoin(terms, " and ")));
}

absl::StatusOr<StoredSelection> StoredSelection::Open(SnapshotStore& snapshot_store,
                                                      const Catalog& catalog,
                                                      const std::string& name,
                                                      const v1::SnapshotFilter& filter) {
  ASSIGN_OR_RETURN(SnapshotStore::Reader reader, snapshot_store.Read(name, filter));
  ASSIGN_OR_RETURN(Lineage lineage, Lineage::Of(reader.record(), catalog));
  return StoredSelection(std::move(reader), std::move(lineage), filter);
}

absl::StatusOr<std::optional<v1::SnapshotEntry>> StoredSelection::Next() {
  while (true) {
    ASSIGN_OR_RETURN(auto entry, reader_.Next());
    if (entry && !lineage_.Picks(filter_.archetype(), *entry)) continue;
    picked_ |= entry.has_value();
    return entry;
  }
}

absl::Status StoredSelection::CheckPicked() const {
  return picked_ ? absl::OkStatus()
                 : NothingPicked(filter_, "in snapshot " + Quoted(info().name()));
}

LiveSelection::LiveSelection(Host& host, const v1::SnapshotFilter& filter)
    : host_(&host),
      filter_{.prefix = filter.prefix(), .archetype = filter.archetype(), .id = filter.npc()} {}

absl::StatusOr<std::optional<v1::SnapshotEntry>> LiveSelection::Next() {
  if (!filter_.archetype.empty() && host_->catalog().Latest(filter_.archetype) == nullptr) {
    return std::nullopt;  // An imported snapshot may be of such an archetype.
  }
  while (page_.damaged.empty() && taken_ == page_.brains.size()) {
    if (!more_) return std::nullopt;
    absl::StatusOr<CapturedBrains> page = BrainReader(*host_).Capture(filter_, page_.next);
    more_ = page.ok() && !page->next.empty();
    if (absl::IsNotFound(page.status())) return std::nullopt;
    if (!page.ok()) return page.status();
    page_ = *std::move(page);
    taken_ = 0;
  }
  if (!page_.damaged.empty()) {
    absl::Status damage = absl::DataLossError(page_.damaged.back().message());
    page_.damaged.pop_back();
    return damage;
  }
  EncodedBrain& brain = page_.brains[taken_++];
  v1::SnapshotEntry entry;
  entry.set_id(std::move(brain.id));
  entry.set_archetype_version(brain.archetype_version);
  entry.set_state(std::move(brain.state));
  return entry;
}

absl::StatusOr<size_t> LiveSelection::Count() const {
  if (!filter_.id.empty()) return 1;
  size_t count = 0;
  for (std::string after;;) {
    ASSIGN_OR_RETURN(const auto page, BrainReader(*host_).List(filter_, after, kCountRows));
    count += page.size();
    if (page.size() < kCountRows) return count;
    after = page.back().id;
  }
}

}  // namespace mhics
