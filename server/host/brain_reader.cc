#include "mhics/server/host/brain_reader.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/server/host/archetypes/rollout_slot.h"

namespace mhics {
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
    std::optional<BrainSummary>& row = rows[resident->id()];
    const MutexLock lock(resident->mutex());
    if (!resident->guest()) row = resident->Summary();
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

constexpr size_t kPageBrains = 512;
constexpr size_t kPageBytes = size_t{4} << 20;

// Unset if the brain has gone since it was listed.
absl::StatusOr<std::optional<BrainRecord>> CaptureOne(const ResidentTable& table, Store& store,
                                                      const std::string& id) {
  if (const std::shared_ptr<Resident> resident = table.Find(id)) {
    MutexLock lock(resident->mutex());
    if (resident->brain() && !resident->guest()) {
      const VersionedBrain copy = resident->CopyBrain();
      lock.Unlock();
      return BrainRecord{copy.version->id, EncodeBrain(copy.brain)};
    }
  }
  auto record = ReadBrainRecord(store, id);
  if (!record.ok()) return UnreadableBrain(id, record.status());
  return record;
}

}  // namespace

absl::StatusOr<v1::Explanation> InspectedBrain::Explain() const {
  if (remote_decision != nullptr) return *remote_decision;
  return ExplainByName(brain, member ? &*member : nullptr);
}

absl::StatusOr<std::vector<BrainSummary>> BrainReader::List(const BrainFilter& filter,
                                                            std::string_view after, size_t limit,
                                                            bool ask_other_nodes) {
  if (!filter.archetype.empty()) RETURN_IF_ERROR(host_.catalog().Named(filter.archetype).status());
  host_.idle_members().Expire();
  const auto picked = [&](const BrainSummary& summary) {
    const ArchetypeVersion* version = host_.catalog().Find(summary.archetype_version);
    const uint64_t used_at = summary.used_at > 0 ? summary.used_at : host_.unknown_used_at();
    if (filter.unused_since && (used_at > *filter.unused_since || summary.attached ||
                                summary.members > 0 || !summary.fault.ok())) {
      return false;
    }
    return (filter.id.empty() || summary.id == filter.id) &&
           summary.id.starts_with(filter.prefix) &&
           (filter.archetype.empty() ||
            (version != nullptr && version->archetype->name() == filter.archetype));
  };
  ClusterLink* const others = ask_other_nodes ? host_.cluster() : nullptr;
  std::vector<BrainSummary> page;
  std::string last(after);
  while (page.size() < limit) {
    // An id comes first among those that start with it.
    ASSIGN_OR_RETURN(auto rows, filter.id.empty()
                                    ? ScanMerged(host_.table(), host_.store(), others,
                                                 filter.prefix, last + '\0', kScanRows)
                                    : ScanMerged(host_.table(), host_.store(), others, filter.id,
                                                 last + '\0', 1));
    for (auto& row : rows) {
      last = row.first;
      std::optional<BrainSummary>& summary = row.second;
      if (!summary || !picked(*summary) || page.size() == limit) continue;
      summary->fault.Update(host_.loader().damaged().Fault(summary->id));
      page.push_back(*std::move(summary));
    }
    if (rows.size() < kScanRows) break;
  }
  return page;
}

absl::StatusOr<InspectedBrain> BrainReader::Inspect(std::string_view id) {
  ASSIGN_OR_RETURN(InspectedBrain found, InspectAnywhere(id));
  const ArchetypeVersion& version = *host_.catalog().Find(found.summary.archetype_version);
  if (const auto running = version.rollout->Running(version);
      running != nullptr && running->candidate().version == &version) {
    running->rollout().LendAgain(found.brain);
  }
  return found;
}

absl::StatusOr<InspectedBrain> BrainReader::InspectAnywhere(std::string_view id) {
  if (host_.cluster() == nullptr || !CheckNpcId(id).ok()) return InspectHere(id);
  auto remote = host_.cluster()->Inspect(id);
  if (remote.ok() && *remote) return **std::move(remote);
  absl::StatusOr<InspectedBrain> here = InspectHere(id);
  // Brains in memory can be looked at while the database is away.
  if (remote.ok() || (here.ok() && here->summary.resident)) return here;
  return remote.status();
}

absl::StatusOr<InspectedBrain> BrainReader::InspectHere(std::string_view id) {
  RETURN_IF_ERROR(CheckNpcId(id));
  if (const std::shared_ptr<Resident> resident = host_.table().Find(id)) {
    const NpcLock lock(*resident);
    const Resident& owner = lock.owner();
    owner.AssertHeld();
    if (owner.brain() && !resident->guest()) {
      InspectedBrain inspected{*owner.Summary(), *owner.brain()};
      if (resident->membership() == nullptr) return inspected;
      Membership copy = *resident->membership();
      if (owner.CatchUp(copy)) inspected.member = std::move(copy.member);
      return inspected;
    }
  }
  ASSIGN_OR_RETURN(std::optional<VersionedBrain> stored,
                   host_.catalog().ReadBrain(host_.store(), id));
  if (!stored) return NoBrain(id);
  return InspectedBrain{Summarize(id, stored->version->id, stored->brain),
                        std::move(stored->brain)};
}

absl::Status BrainReader::NoBrain(std::string_view id) const {
  if (const std::shared_ptr<Resident> resident = host_.table().Find(id)) {
    const MutexLock lock(resident->mutex());
    if (resident->membership() != nullptr) {
      return absl::FailedPreconditionError(
          absl::StrCat(Quoted(id), " has no brain of its own: it is a member of ",
                       Quoted(resident->membership()->shared->id())));
    }
  }
  return absl::NotFoundError(absl::StrCat("no brain has the id ", Quoted(id)));
}

absl::Status BrainReader::Gather(const BrainFilter& filter) {
  if (!filter.id.empty()) return Gather({&filter.id, 1});
  return host_.cluster() != nullptr ? host_.cluster()->Gather({}, filter.prefix) : absl::OkStatus();
}

absl::Status BrainReader::Gather(std::span<const std::string> ids) {
  return host_.cluster() != nullptr ? host_.cluster()->Gather(ids, std::nullopt) : absl::OkStatus();
}

absl::StatusOr<CapturedBrains> BrainReader::Capture(const BrainFilter& filter,
                                                    std::string_view after) {
  ASSIGN_OR_RETURN(const auto summaries, List(filter, after, kPageBrains));
  if (summaries.empty() && !filter.id.empty() && after.empty()) return NoBrain(filter.id);
  CapturedBrains page;
  size_t bytes = 0;
  size_t taken = 0;
  while (taken < summaries.size() && bytes < kPageBytes) {
    const std::string& id = summaries[taken++].id;
    auto captured = CaptureOne(host_.table(), host_.store(), id);
    if (absl::IsDataLoss(captured.status())) {
      page.damaged.push_back(captured.status());
    } else if (!captured.ok()) {
      return captured.status();
    } else if (std::optional<BrainRecord>& record = *captured; record) {
      bytes += record->state.size();
      page.brains.push_back({id, record->archetype_version, std::move(record->state)});
    }
  }
  if (taken < summaries.size() || taken == kPageBrains) page.next = summaries[taken - 1].id;
  return page;
}

}  // namespace mhics
