#include "mhics/server/host/archetypes/records.h"

#include <chrono>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/envelope.h"

namespace mhics {
namespace {

// Keys of Table::kMeta. The last two are followed by an archetype's name.
constexpr const char* kSpawnDefaultsKey = "spawn";
constexpr const char* kSpawnModelKey = "spawn/";
constexpr const char* kRolloutKey = "spawn-rollout/";

// Padded, so that the order of keys is the order of versions.
std::string VersionKey(uint64_t version) {
  return absl::StrCat(absl::Dec(version, absl::kZeroPad20));
}

absl::StatusOr<ArchetypeRecord> ParseArchetype(const Row& row) {
  v1::StoredArchetype stored;
  RETURN_IF_ERROR(ParseRecord(row.key, row.value, stored));
  if (stored.freed()) return ArchetypeRecord{stored.version()};
  auto archetype = ArchetypeFromProto(stored.archetype());
  if (!archetype.ok()) return absl::DataLossError(archetype.status().message());
  return ArchetypeRecord{stored.version(), *std::move(archetype), stored.applied(),
                         stored.tracked()};
}

}  // namespace

// A predecessor has none of its own, so this and DecodeBrainRecord go one level deep.
// NOLINTNEXTLINE(misc-no-recursion)
void ToStored(const VersionedBrain& brain, v1::StoredBrain& stored) {
  stored.set_archetype_version(brain.version->id);
  stored.set_state(EncodeBrain(brain.brain));
  EncodeCarryover(brain.carryover, stored);
}

// NOLINTNEXTLINE(misc-no-recursion)
void EncodeCarryover(const Carryover& carryover, v1::StoredBrain& stored) {
  for (const StrandedAction& stranded : carryover.stranded) {
    v1::StoredAction& action = *stored.mutable_carryover()->add_stranded();
    action.set_archetype_version(stranded.version->id);
    action.set_action(stranded.ref.action);
    if (stranded.ref.target) action.set_target(*stranded.ref.target);
  }
  if (carryover.resting) stored.mutable_carryover()->set_resting(true);
  if (carryover.predecessor == nullptr) return;
  ToStored(*carryover.predecessor, *stored.mutable_carryover()->mutable_predecessor());
  stored.mutable_carryover()->set_may_replay(carryover.may_replay);
}

uint64_t UnixSeconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::ceil<std::chrono::seconds>(now).count();
}

BrainRecord ToRecord(v1::StoredBrain& stored) {
  return {stored.archetype_version(), std::move(*stored.mutable_state()),
          stored.carryover().SerializeAsString()};
}

size_t AppendRecord(Table table, const std::string& key,
                    const google::protobuf::MessageLite& message, std::vector<Change>& changes) {
  std::string record = Seal(key, message.SerializeAsString());
  const size_t bytes = key.size() + record.size();
  changes.push_back({table, key, std::move(record)});
  return bytes;
}

absl::Status ParseRecord(std::string_view key, std::string_view record,
                         google::protobuf::MessageLite& message) {
  ASSIGN_OR_RETURN(const std::string_view payload, Unseal(key, record));
  if (!message.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return absl::DataLossError("the record cannot be parsed");
  }
  return absl::OkStatus();
}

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
  if (record.archetype != nullptr) {
    *stored.mutable_archetype() = ArchetypeToProto(*record.archetype);
    stored.set_applied(record.applied);
    stored.set_tracked(record.tracked);
  } else {
    stored.set_freed(true);
  }
  AppendRecord(Table::kArchetypes, VersionKey(record.version), stored, changes);
}

void AppendArchetypeRemoval(uint64_t version, std::vector<Change>& changes) {
  changes.push_back({Table::kArchetypes, VersionKey(version)});
}

v1::StoredSummary EncodeSummary(const ArchetypeVersion& version, const Brain& brain,
                                const Carryover& carryover, uint64_t used_at) {
  const BrainSummary summary = Summarize("", version.id, brain);
  v1::StoredSummary line;
  line.set_archetype_version(version.id);
  line.set_rule_count(summary.rule_count);
  if (summary.last_time) line.set_last_time(*summary.last_time);
  line.set_used_at(used_at);
  for (const Carryover* at = &carryover;; at = &at->predecessor->carryover) {
    for (const StrandedAction& action : at->stranded) line.add_other_versions(action.version->id);
    if (at->predecessor == nullptr) return line;
    line.add_other_versions(at->predecessor->version->id);
  }
}

size_t AppendBrain(const std::string& id, const VersionedBrain& brain, std::vector<Change>& changes,
                   uint64_t used_at) {
  v1::StoredBrain stored;
  ToStored(brain, stored);
  const size_t bytes = AppendRecord(Table::kBrains, id, stored, changes);
  return bytes + AppendRecord(Table::kSummaries, id,
                              EncodeSummary(*brain.version, brain.brain, brain.carryover, used_at),
                              changes);
}

void AppendBrainRemoval(const std::string& id, std::vector<Change>& changes) {
  changes.push_back({Table::kBrains, id});
  changes.push_back({Table::kSummaries, id});
}

// NOLINTNEXTLINE(misc-no-recursion)
absl::StatusOr<VersionedBrain> DecodeBrainRecord(const BrainRecord& record,
                                                 const ArchetypeVersion& version) {
  ASSIGN_OR_RETURN(Brain decoded, DecodeBrain(record.state, version.archetype));
  VersionedBrain brain{&version, std::move(decoded)};

  const auto damaged = [] { return absl::DataLossError("what its game is running is unreadable"); };
  v1::StoredCarryover stored;
  if (!stored.ParseFromString(record.carryover)) return damaged();
  for (const v1::StoredAction& action : stored.stranded()) {
    const ArchetypeVersion* of = version.Earlier(action.archetype_version());
    if (of == nullptr || action.action() >= of->archetype->spec().actions.size()) return damaged();
    brain.carryover.stranded.push_back({of, {.action = static_cast<int>(action.action())}});
    if (action.has_target()) brain.carryover.stranded.back().ref.target = action.target();
  }
  brain.carryover.resting = stored.resting();
  if (!stored.has_predecessor()) return brain;
  const BrainRecord earlier = ToRecord(*stored.mutable_predecessor());
  const ArchetypeVersion* of = version.latest().Earlier(earlier.archetype_version);
  if (of == nullptr) return damaged();
  absl::StatusOr<VersionedBrain> predecessor = DecodeBrainRecord(earlier, *of);
  if (!predecessor.ok()) return damaged();
  brain.carryover.predecessor = std::make_shared<const VersionedBrain>(*std::move(predecessor));
  brain.carryover.may_replay = stored.may_replay();
  return brain;
}

v1::StoredSpawnModel EncodeSpawnModel(const VersionedBrain& model,
                                      const std::string& promoted_from) {
  v1::StoredSpawnModel stored;
  ToStored(model, *stored.mutable_model());
  stored.set_promoted_from(promoted_from);
  return stored;
}

void AppendSpawnModel(const VersionedBrain& model, const std::string& promoted_from,
                      std::vector<Change>& changes) {
  AppendRecord(Table::kMeta, kSpawnModelKey + model.version->archetype->name(),
               EncodeSpawnModel(model, promoted_from), changes);
}

void AppendRollout(const v1::StoredRollout& rollout, std::vector<Change>& changes) {
  AppendRecord(Table::kMeta, kRolloutKey + rollout.report().archetype(), rollout, changes);
}

void AppendSpawnDefaults(std::optional<Mode> mode, std::vector<Change>& changes) {
  v1::StoredSpawnDefaults stored;
  if (mode) stored.set_mode(static_cast<uint32_t>(*mode));
  AppendRecord(Table::kMeta, kSpawnDefaultsKey, stored, changes);
}

bool IsSpawnKey(std::string_view key) { return key.starts_with(kSpawnDefaultsKey); }

absl::StatusOr<SpawnRecords> ReadSpawns(Store& store) {
  ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kMeta, kSpawnDefaultsKey, "",
                                               std::numeric_limits<size_t>::max()));
  SpawnRecords records;
  for (const Row& row : rows) {
    if (row.key == kSpawnDefaultsKey) {
      v1::StoredSpawnDefaults stored;
      RETURN_IF_ERROR(ParseRecord(row.key, row.value, stored));
      if (stored.mode() > static_cast<uint32_t>(Mode::kFrozen)) {
        return absl::DataLossError("the mode is unknown");
      }
      if (stored.has_mode()) records.default_mode = static_cast<Mode>(stored.mode());
    } else if (row.key.starts_with(kSpawnModelKey)) {
      v1::StoredSpawnModel stored;
      RETURN_IF_ERROR(ParseRecord(row.key, row.value, stored));
      records.models.push_back({ToRecord(*stored.mutable_model()), stored.promoted_from()});
    } else if (row.key.starts_with(kRolloutKey)) {
      RETURN_IF_ERROR(ParseRecord(row.key, row.value, records.rollouts.emplace_back()));
    }
  }
  return records;
}

absl::StatusOr<std::vector<ArchetypeRecord>> ReadArchetypes(Store& store, uint64_t known) {
  ASSIGN_OR_RETURN(const auto rows,
                   store.Scan(Table::kArchetypes, "", known == 0 ? "" : VersionKey(known + 1),
                              std::numeric_limits<size_t>::max()));
  std::vector<ArchetypeRecord> records;
  for (const Row& row : rows) {
    const uint64_t expected = known + records.size() + 1;
    absl::StatusOr<ArchetypeRecord> record = ParseArchetype(row);
    // With a version missing, brains would be migrated along the wrong path.
    if (record.ok() && record->version != expected) {
      record = absl::DataLossError("it is missing");
    }
    if (!record.ok()) {
      return absl::Status(record.status().code(),
                          absl::StrCat("cannot read stored archetype version ", expected, ": ",
                                       record.status().message()));
    }
    records.push_back(*std::move(record));
  }
  return records;
}

absl::StatusOr<BrainRecord> ParseBrainRecord(std::string_view id, std::string_view record) {
  v1::StoredBrain stored;
  RETURN_IF_ERROR(ParseRecord(id, record, stored));
  return ToRecord(stored);
}

std::string SealBrainRecord(std::string_view id, const BrainRecord& record) {
  v1::StoredBrain stored;
  stored.set_archetype_version(record.archetype_version);
  stored.set_state(record.state);
  if (!record.carryover.empty()) stored.mutable_carryover()->ParseFromString(record.carryover);
  return Seal(id, stored.SerializeAsString());
}

absl::StatusOr<std::vector<BrainSummary>> ReadSummaries(Store& store, std::string_view prefix,
                                                        std::string_view from, size_t limit) {
  ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSummaries, prefix, from, limit));
  std::vector<BrainSummary> summaries;
  for (const Row& row : rows) {
    v1::StoredSummary line;
    BrainSummary& summary = summaries.emplace_back();
    summary.id = row.key;
    summary.fault = ParseRecord(row.key, row.value, line);
    if (!summary.fault.ok()) continue;
    summary.archetype_version = line.archetype_version();
    summary.rule_count = static_cast<int>(line.rule_count());
    summary.used_at = line.used_at();
    if (line.has_last_time()) summary.last_time = line.last_time();
  }
  return summaries;
}

}  // namespace mhics
