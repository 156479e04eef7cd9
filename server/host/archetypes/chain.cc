#include "mhics/server/host/archetypes/chain.h"

#include <algorithm>
#include <functional>

#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

// These bound what a load reads, and the space of a brain in play.
constexpr float kMostDeltas = 120;
constexpr float kMostDeltasOverFirst = 5;
constexpr float kDeltasOverFirstAtLast = 0.5;

// No id has this byte, as they are UTF-8.
std::string DeltaPrefix(std::string_view id) { return std::string(id) + '\xff'; }

std::string DeltaKey(std::string_view id, size_t number) {
  return DeltaPrefix(id) + static_cast<char>(number);
}

absl::StatusOr<std::vector<Row>> ReadDeltas(Store& store, std::string_view id) {
  return store.Scan(Table::kDeltas, DeltaPrefix(id), "", static_cast<size_t>(kMostDeltas));
}

void RemoveDeltas(std::string_view id, size_t count, std::vector<Change>& changes) {
  for (size_t number = 0; number < count; ++number) {
    changes.push_back({Table::kDeltas, DeltaKey(id, number)});
  }
}

}  // namespace

size_t Chain::Append(const std::string& id, const ArchetypeVersion& version, const Brain& brain,
                     const Carryover& carryover, bool last, std::vector<Change>& changes) {
  const float most = last ? kDeltasOverFirstAtLast : room_ * kMostDeltasOverFirst;
  const bool anew = last_checksum_.empty() || deltas_ >= room_ * kMostDeltas ||
                    static_cast<float>(delta_bytes_) > most * static_cast<float>(first_bytes_);
  if (anew) {
    // Brains that come into play together would otherwise all start anew in the same round.
    room_ = room_ > 0 ? 1 : static_cast<float>(std::hash<std::string>()(id) % 100 + 1) / 100;
    AppendRemoval(id, changes);
    removes_rows_ = true;
    pieces_ = {};
    last_checksum_.clear();
  }
  v1::StoredBrain stored;
  const bool differs = EncodeDelta(brain, version.id, pieces_, *stored.mutable_delta());
  if (!differs && version.id == version_ && carryover.empty() && !had_carryover_) return 0;
  stored.set_archetype_version(version.id);
  EncodeCarryover(carryover, stored);
  stored.set_follows(last_checksum_);
  const size_t bytes = anew ? AppendRecord(Table::kBrains, id, stored, changes)
                            : AppendRecord(Table::kDeltas, DeltaKey(id, deltas_), stored, changes);
  Link(changes.back().value.value_or(""), stored);
  rows_ = std::max(rows_, deltas_);
  return bytes;
}

void Chain::Link(std::string_view record, const v1::StoredBrain& stored) {
  const bool first = last_checksum_.empty();
  if (first) first_bytes_ = record.size();
  delta_bytes_ = first ? 0 : delta_bytes_ + record.size();
  deltas_ = first ? 0 : deltas_ + 1;
  last_checksum_ = record.substr(record.size() - kChecksumBytes);
  version_ = stored.archetype_version();
  had_carryover_ = stored.has_carryover();
}

void Chain::Settle(bool committed) {
  if (!committed) last_checksum_.clear();
  if (committed && std::exchange(removes_rows_, false)) rows_ = 0;
}

void Chain::AppendRemoval(const std::string& id, std::vector<Change>& changes) const {
  RemoveDeltas(id, rows_, changes);
}

absl::StatusOr<std::optional<BrainRecord>> ReadBrainRecord(Store& store, std::string_view id,
                                                           Chain* chain) {
  ASSIGN_OR_RETURN(std::optional<std::string> first, store.Get(Table::kBrains, id));
  std::vector<v1::StoredBrain> stored(1);
  std::vector<Row> deltas;
  // The brain may come into play and start anew between the reads.
  for (bool settled = false; !settled;) {
    if (!first) return std::nullopt;
    RETURN_IF_ERROR(ParseRecord(id, *first, stored.front()));
    if (!stored.front().has_delta()) return ToRecord(stored.front());
    ASSIGN_OR_RETURN(deltas, ReadDeltas(store, id));
    if (chain != nullptr) break;
    ASSIGN_OR_RETURN(std::optional<std::string> again, store.Get(Table::kBrains, id));
    settled = std::exchange(first, again) == again;
  }
  Chain read;
  read.Link(first.value_or(""), stored.front());
  for (const Row& row : deltas) {
    v1::StoredBrain next;
    RETURN_IF_ERROR(ParseRecord(row.key, row.value, next));
    if (row.key != DeltaKey(id, read.deltas_)) return absl::DataLossError("a delta is missing");
    // The rest are left from a first record that was lost.
    if (next.follows() != read.last_checksum_) break;
    read.Link(row.value, next);
    stored.push_back(std::move(next));
  }
  BrainPieces pieces;
  for (const v1::StoredBrain& link : stored) RETURN_IF_ERROR(pieces.Apply(link.delta()));
  ASSIGN_OR_RETURN(*stored.back().mutable_state(), pieces.Assemble());
  if (chain != nullptr) {
    read.pieces_ = pieces.Index();
    read.room_ = 1;
    read.rows_ = static_cast<uint16_t>(deltas.size());
    *chain = std::move(read);
  }
  return ToRecord(stored.back());
}

absl::Status AppendDeltaRemoval(Store& store, const std::string& id, std::vector<Change>& changes) {
  const absl::StatusOr<std::vector<Row>> deltas = ReadDeltas(store, id);
  if (absl::IsDataLoss(deltas.status())) {
    RemoveDeltas(id, static_cast<size_t>(kMostDeltas), changes);
    return absl::OkStatus();
  }
  if (!deltas.ok()) return deltas.status();
  for (const Row& row : *deltas) changes.push_back({Table::kDeltas, row.key});
  return absl::OkStatus();
}

}  // namespace mhics
