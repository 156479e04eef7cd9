// Comparing a snapshot with another, or with the live brains.

#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/pacer.h"
#include "mhics/server/snapshots/rule_diff.h"
#include "mhics/server/snapshots/selection.h"
#include "mhics/server/snapshots/snapshots.h"

namespace mhics {
namespace {

constexpr double kDefaultMinChange = 0.1;
constexpr size_t kPartBytes = size_t{1} << 20;

// One side of a diff, which moves through its ids in order.
class Side {
 public:
  explicit Side(StoredSelection stored) : stored_(std::move(stored)) {}
  Side(Host& host, const v1::SnapshotFilter& filter)
      : catalog_(&host.catalog()), live_(std::in_place, host, filter) {}

  bool done() const { return done_; }
  const std::string& id() const { return entry_.id(); }
  double share_read() const { return stored_ ? stored_->share_read() : 0; }

  absl::Status Advance() {
    if (live_ && !std::exchange(gathered_, true)) RETURN_IF_ERROR(live_->Gather());
    ASSIGN_OR_RETURN(auto entry, stored_ ? stored_->Next() : live_->Next());
    done_ = !entry;
    if (entry) entry_ = *std::move(entry);
    return absl::OkStatus();
  }

  // Whether it would hold the brain that `other` is at, had that existed.
  bool Covers(Side& other) const {
    if (!stored_) return true;
    const v1::SnapshotFilter& filter = stored_->info().filter();
    return stored_->info().has_filter() && other.id().starts_with(filter.prefix()) &&
           (filter.npc().empty() || filter.npc() == other.id()) &&
           (filter.archetype().empty() || filter.archetype() == other.ArchetypeName());
  }

  bool has_brain() const { return entry_.has_state(); }

  std::string ArchetypeName() {
    const auto found = lineage().versions().find(entry_.archetype_version());
    return has_brain() && found != lineage().versions().end() ? found->second->name() : "";
  }

  absl::StatusOr<Brain> Decode() { return lineage().Decode(entry_); }

 private:
  Lineage& lineage() {
    if (stored_) return stored_->lineage();
    const uint64_t version = entry_.archetype_version();
    return live_lineages_.try_emplace(version, *catalog_, version).first->second;
  }

  std::optional<StoredSelection> stored_;
  const Catalog* catalog_ = nullptr;
  std::optional<LiveSelection> live_;
  std::map<uint64_t, Lineage> live_lineages_;
  v1::SnapshotEntry entry_;
  bool gathered_ = false;
  bool done_ = false;
};

class Comparison {
 public:
  Comparison(double min_change, const std::function<void(v1::BrainDiff)>& report)
      : min_change_(min_change), report_(report) {}

  // A side that is null has no brain of this id.
  absl::Status Compare(Side* before, Side* after) {
    if (before == nullptr && after == nullptr) return absl::OkStatus();
    Side& named = after != nullptr ? *after : *before;
    v1::BrainDiff diff;
    diff.set_id(named.id());
    diff.set_archetype(named.ArchetypeName());
    if (before != nullptr && after != nullptr)
      return CompareRules(*before, *after, std::move(diff));
    if (after != nullptr) {
      diff.set_kind(v1::DIFF_KIND_ADDED);
      totals_.set_added_count(totals_.added_count() + 1);
    } else {
      diff.set_kind(v1::DIFF_KIND_REMOVED);
      totals_.set_removed_count(totals_.removed_count() + 1);
    }
    report_(std::move(diff));
    return absl::OkStatus();
  }

  const v1::DiffTotals& totals() const { return totals_; }

 private:
  absl::Status CompareRules(Side& before, Side& after, v1::BrainDiff heading) {
    ASSIGN_OR_RETURN(const Brain old_brain, before.Decode());
    ASSIGN_OR_RETURN(const Brain new_brain, after.Decode());
    std::vector<v1::RuleDiff> rules = DiffRules(old_brain, new_brain, min_change_);
    if (rules.empty()) {
      totals_.set_same_count(totals_.same_count() + 1);
    } else {
      totals_.set_changed_count(totals_.changed_count() + 1);
    }
    heading.set_kind(v1::DIFF_KIND_CHANGED);
    for (auto rule = rules.begin(); rule != rules.end();) {
      v1::BrainDiff part = heading;
      for (size_t bytes = 0; bytes < kPartBytes && rule != rules.end(); ++rule) {
        bytes += rule->ByteSizeLong();
        *part.add_rules() = std::move(*rule);
      }
      report_(std::move(part));
    }
    return absl::OkStatus();
  }

  const double min_change_;
  const std::function<void(v1::BrainDiff)>& report_;
  v1::DiffTotals totals_;
};

// Compares the least id that either side is at, and moves past it.
absl::Status CompareNext(Side& before, Side& after, Comparison& comparison) {
  const bool in_before = !before.done() && (after.done() || before.id() <= after.id());
  const bool in_after = !after.done() && (before.done() || after.id() <= before.id());
  if ((in_before || before.Covers(after)) && (in_after || after.Covers(before))) {
    RETURN_IF_ERROR(comparison.Compare(in_before && before.has_brain() ? &before : nullptr,
                                       in_after && after.has_brain() ? &after : nullptr));
  }
  if (in_before) RETURN_IF_ERROR(before.Advance());
  return in_after ? after.Advance() : absl::OkStatus();
}

// Spares the reading of live brains that a narrowed snapshot never covered.
v1::SnapshotFilter WithinScope(v1::SnapshotFilter filter, const v1::SnapshotFilter& scope) {
  if (filter.npc().empty()) filter.set_npc(scope.npc());
  if (scope.prefix().starts_with(filter.prefix())) filter.set_prefix(scope.prefix());
  return filter;
}

}  // namespace

absl::StatusOr<v1::DiffTotals> Snapshots::Diff(const v1::DiffSnapshotsRequest& request,
                                               const std::function<void(v1::BrainDiff)>& report,
                                               const Proceed& proceed) {
  const double min_change = request.has_min_change() ? request.min_change() : kDefaultMinChange;
  if (!std::isfinite(min_change) || min_change < 0) {
    return absl::InvalidArgumentError("the least change to show must be a number from 0 up");
  }
  const v1::SnapshotFilter& filter = request.filter();
  ASSIGN_OR_RETURN(auto first, StoredSelection::Open(*snapshot_store_, host_.catalog(),
                                                     request.before(), filter));
  Side after(host_, WithinScope(filter, first.info().filter()));
  if (request.has_after()) {
    ASSIGN_OR_RETURN(auto second, StoredSelection::Open(*snapshot_store_, host_.catalog(),
                                                        request.after(), filter));
    after = Side(std::move(second));
  }
  Side before(std::move(first));

  Pacer pacer(proceed);
  Comparison comparison(min_change, report);
  RETURN_IF_ERROR(before.Advance());
  RETURN_IF_ERROR(after.Advance());
  while (!before.done() || !after.done()) {
    RETURN_IF_ERROR(CompareNext(before, after, comparison));
    RETURN_IF_ERROR(pacer.Step(before.share_read()));
  }
  if (comparison.totals().ByteSizeLong() == 0) return NothingPicked(filter, "to compare");
  return comparison.totals();
}

}  // namespace mhics
