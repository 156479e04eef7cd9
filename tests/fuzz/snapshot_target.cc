// The input is a snapshot's export file. It is imported into a host, exported again and restored.

#include <algorithm>
#include <memory>
#include <span>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/server/host/brain_reader.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/storage/record_file.h"
#include "mhics/tests/fuzz/game.h"
#include "mhics/tests/fuzz/target.h"
#include "mhics/tests/server/faulty_store.h"

namespace mhics::fuzz {
namespace {

std::string SealedFile(const std::vector<std::string>& records) {
  RecordFileWriter file;
  for (const std::string& record : records) file.Add(record);
  file.Finish();
  return file.Take(file.pending());
}

// The host below serves only the first sample, so the others arrive as strangers.
std::vector<std::string> SnapshotSeeds() {
  std::vector<std::string> seeds;
  for (const auto& archetype : SampleArchetypes()) {
    ArchetypeSpec renamed = archetype->spec();
    renamed.actions.at(0).was = std::exchange(renamed.actions.at(0).name, "toil");
    std::vector versions = {archetype};
    for (const int frames : {5, 60}) {
      v1::SnapshotFileHeader header;
      header.mutable_info()->set_name("seed");
      std::vector<std::string> records(1);
      v1::SnapshotEntry entry;
      entry.set_id("absent");
      records.push_back(entry.SerializeAsString());
      for (size_t i = 0; i < versions.size(); ++i) {
        v1::StoredArchetype& stored = *header.add_archetypes();
        stored.set_version(i + 1);
        *stored.mutable_archetype() = ArchetypeToProto(*versions[i]);
        entry.set_id(absl::StrCat("npc-", i));
        entry.set_archetype_version(i + 1);
        entry.set_state(EncodeBrain(PlayedBrain(versions[i], frames)));
        records.push_back(entry.SerializeAsString());
      }
      records.front() = header.SerializeAsString();
      seeds.push_back(SealedFile(records));
      versions.push_back(Require(Archetype::Create(renamed), "an action may be renamed"));
    }
  }
  return seeds;
}

void MutateSnapshot(std::string& bytes, Mutator& mutator) {
  RecordFileReader file;
  file.Feed(bytes);
  std::vector<std::string> records;
  for (auto next = file.Next(); next.ok() && next->has_value(); next = file.Next()) {
    records.emplace_back(**next);
  }
  if (records.empty() || mutator.OneIn(20)) return mutator.MutateBytes(bytes);
  const size_t at = mutator.Below(records.size());
  if (mutator.OneIn(20)) {
    records.push_back(records[at]);
  } else if (mutator.OneIn(20)) {
    records.erase(records.begin() + static_cast<ptrdiff_t>(at));
  } else if (at == 0 || mutator.OneIn(3)) {
    mutator.MutateMessage(records.front(), v1::SnapshotFileHeader::default_instance());
  } else {
    mutator.MutateMessage(records[at], v1::SnapshotEntry::default_instance());
  }
  bytes = SealedFile(records);
}

absl::StatusOr<v1::SnapshotInfo> ImportFile(Snapshots& snapshots, std::string_view bytes,
                                            const std::string& name) {
  return snapshots.Import([&](v1::ImportSnapshotRequest& piece) {
    piece.set_name(name);
    piece.set_chunk(std::string(bytes.substr(0, 1000)));
    bytes.remove_prefix(piece.chunk().size());
    return !piece.chunk().empty();
  });
}

std::string ExportFile(Snapshots& snapshots, const std::string& name) {
  v1::ExportSnapshotRequest request;
  request.set_name(name);
  std::string bytes;
  const auto write = [&](const v1::ExportSnapshotResponse& piece) {
    bytes += piece.chunk();
    return true;
  };
  Require(snapshots.Export(request, write), "an imported snapshot can be exported");
  return bytes;
}

bool RunSnapshot(std::string_view bytes) {
  test::FaultyStore store;
  const std::unique_ptr<Host> host =
      Require(Host::Open(store, std::span(SampleArchetypes()).first(1), {.load_threads = 1}),
              "a host opens");
  const std::unique_ptr<Snapshots> snapshots =
      Require(Snapshots::Open(store, *host, [](const std::string&) {}), "a snapshot store opens");
  const absl::StatusOr<v1::SnapshotInfo> info = ImportFile(*snapshots, bytes, "first");
  if (!info.ok()) {
    for (const Table table : {Table::kSnapshots, Table::kSnapshotEntries}) {
      Require(store.Scan(table, "", "", 1)->empty(), "a refused file leaves nothing behind");
    }
    return false;
  }
  const v1::SnapshotInfo second =
      Require(ImportFile(*snapshots, ExportFile(*snapshots, "first"), "second"),
              "an export can be imported");
  Require(second.brain_count() == info->brain_count() && second.size_bytes() == info->size_bytes(),
          "an export holds every brain");

  v1::RestoreSnapshotRequest restore;
  restore.set_name("first");
  restore.set_discard_learning(true);
  Require(snapshots->Restore(restore, nullptr), "an imported snapshot can be restored");
  const std::vector<BrainSummary> restored = Require(
      BrainReader(*host).List({}, "", info->brain_count() + 1), "restored brains are listed");
  Require(restored.size() == info->brain_count(), "every brain is restored");
  for (const BrainSummary& summary : restored) {
    RequirePlayableBrain(
        Require(BrainReader(*host).Inspect(summary.id), "a restored brain loads").brain,
        /*frames=*/3);
  }
  return true;
}

}  // namespace

Target SnapshotTarget() { return {"snapshot", SnapshotSeeds, MutateSnapshot, RunSnapshot}; }

}  // namespace mhics::fuzz
