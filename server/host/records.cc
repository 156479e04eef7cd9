#include "mhics/server/host/records.h"

#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/storage/envelope.h"
#include "mhics/v1/store.pb.h"

namespace mhics {
namespace {

size_t Append(Table table, const std::string& key, const google::protobuf::MessageLite& message,
              std::vector<Change>& changes) {
  std::string record = Seal(key, message.SerializeAsString());
  const size_t bytes = key.size() + record.size();
  changes.push_back({table, key, std::move(record)});
  return bytes;
}

absl::Status Parse(std::string_view key, std::string_view record,
                   google::protobuf::MessageLite& message) {
  const absl::StatusOr<std::string_view> payload = Unseal(key, record);
  if (!payload.ok()) return payload.status();
  if (!message.ParseFromArray(payload->data(), static_cast<int>(payload->size()))) {
    return absl::DataLossError("the record cannot be parsed");
  }
  return absl::OkStatus();
}

absl::StatusOr<ArchetypeRecord> ParseArchetype(const Row& row) {
  v1::StoredArchetype stored;
  if (absl::Status status = Parse(row.key, row.value, stored); !status.ok()) return status;
  auto archetype = ArchetypeFromProto(stored.archetype());
  if (!archetype.ok()) return absl::DataLossError(archetype.status().message());
  return ArchetypeRecord{stored.version(), *std::move(archetype)};
}

}  // namespace

BrainSummary Summarize(std::string_view id, uint64_t archetype_version, const Brain& brain) {
  BrainSummary summary{.id = std::string(id),
                       .archetype_version = archetype_version,
                       .last_time = brain.last_time()};
  const int motivations = static_cast<int>(brain.archetype()->spec().motivations.size());
  for (int m = 0; m < motivations; ++m) summary.rule_count += brain.rule_count(m);
  return summary;
}

void AppendArchetype(const ArchetypeRecord& record, std::vector<Change>& changes) {
  v1::StoredArchetype stored;
  stored.set_version(record.version);
  *stored.mutable_archetype() = ArchetypeToProto(*record.archetype);
  // Padded, so that the order of keys is the order of versions.
  const std::string key = absl::StrCat(absl::Dec(record.version, absl::kZeroPad20));
  Append(Table::kArchetypes, key, stored, changes);
}

size_t AppendBrain(const std::string& id, uint64_t archetype_version, const Brain& brain,
                   std::vector<Change>& changes) {
  v1::StoredBrain stored;
  stored.set_archetype_version(archetype_version);
  stored.set_state(EncodeBrain(brain));

  const BrainSummary summary = Summarize(id, archetype_version, brain);
  v1::StoredSummary line;
  line.set_archetype_version(archetype_version);
  line.set_rule_count(summary.rule_count);
  if (summary.last_time) line.set_last_time(*summary.last_time);

  const size_t bytes = Append(Table::kBrains, id, stored, changes);
  return bytes + Append(Table::kSummaries, id, line, changes);
}

absl::StatusOr<std::vector<ArchetypeRecord>> ReadArchetypes(Store& store) {
  const auto rows = store.Scan(Table::kArchetypes, "", "", std::numeric_limits<size_t>::max());
  if (!rows.ok()) return rows.status();
  std::vector<ArchetypeRecord> records;
  for (const Row& row : *rows) {
    absl::StatusOr<ArchetypeRecord> record = ParseArchetype(row);
    // With a version missing, brains would be migrated along the wrong path.
    if (record.ok() && record->version != records.size() + 1) {
      record = absl::DataLossError("it is missing");
    }
    if (!record.ok()) {
      return absl::Status(record.status().code(),
                          absl::StrCat("cannot read stored archetype version ", records.size() + 1,
                                       ": ", record.status().message()));
    }
    records.push_back(*std::move(record));
  }
  return records;
}

absl::StatusOr<std::optional<BrainRecord>> ReadBrainRecord(Store& store, std::string_view id) {
  const auto found = store.Get(Table::kBrains, id);
  if (!found.ok()) return found.status();
  const std::optional<std::string>& record = *found;
  if (!record) return std::nullopt;
  v1::StoredBrain stored;
  if (absl::Status status = Parse(id, *record, stored); !status.ok()) return status;
  return BrainRecord{stored.archetype_version(), std::move(*stored.mutable_state())};
}

absl::StatusOr<std::vector<BrainSummary>> ReadSummaries(Store& store, std::string_view prefix,
                                                        std::string_view from, size_t limit) {
  const auto rows = store.Scan(Table::kSummaries, prefix, from, limit);
  if (!rows.ok()) return rows.status();
  std::vector<BrainSummary> summaries;
  for (const Row& row : *rows) {
    v1::StoredSummary line;
    BrainSummary& summary = summaries.emplace_back();
    summary.id = row.key;
    summary.fault = Parse(row.key, row.value, line);
    if (!summary.fault.ok()) continue;
    summary.archetype_version = line.archetype_version();
    summary.rule_count = static_cast<int>(line.rule_count());
    if (line.has_last_time()) summary.last_time = line.last_time();
  }
  return summaries;
}

}  // namespace mhics
