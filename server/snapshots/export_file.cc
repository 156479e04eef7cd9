// Snapshots to and from export files. The first record is a SnapshotFileHeader, and each later one
// a SnapshotEntry.

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/server/snapshots/pacer.h"
#include "mhics/server/snapshots/selection.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/storage/record_file.h"

namespace mhics {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;
// Keeps a page of a listing within the limit on a message.
constexpr size_t kMaxInfoBytes = 3500;

v1::SnapshotFileHeader HeaderOf(StoredSelection& selection, const v1::SnapshotFilter& narrowing) {
  v1::SnapshotFileHeader header;
  const v1::SnapshotInfo& original = selection.info();
  v1::SnapshotInfo& info = *header.mutable_info();
  info.set_name(original.name());
  info.set_kind(original.kind());
  info.set_created_unix_ms(original.created_unix_ms());
  info.set_reason(original.reason());
  if (original.has_filter()) {
    v1::SnapshotFilter& filter = *info.mutable_filter() = original.filter();
    filter.MergeFrom(narrowing);
    // Both prefixes fit the brains in the file, so the longer one implies the other.
    if (original.filter().prefix().size() > filter.prefix().size()) {
      filter.set_prefix(original.filter().prefix());
    }
  }
  selection.lineage().WriteVersions(*header.mutable_archetypes());
  return header;
}

absl::Status Malformed(const char* why) {
  return absl::DataLossError(absl::StrCat("the file is damaged: ", why));
}

// Checks a file's records and drafts a snapshot of them. Its archetypes stay with the snapshot, so
// the catalog does not change either until it is restored.
class Importer {
 public:
  Importer(SnapshotStore& snapshot_store, const Host& host, std::optional<std::string> name)
      : snapshot_store_(snapshot_store),
        catalog_(host.catalog()),
        name_(std::move(name)),
        file_(host.limits().max_import_record_size) {}

  absl::Status Feed(std::string_view bytes) {
    file_.Feed(bytes);
    while (true) {
      ASSIGN_OR_RETURN(const std::optional<std::string_view> record, file_.Next());
      if (!record) return absl::OkStatus();
      RETURN_IF_ERROR(work_ ? AddEntry(*record, *work_) : Begin(*record));
      RETURN_IF_ERROR(pacer_.Step(0));
    }
  }

  absl::StatusOr<v1::SnapshotInfo> Finish() {
    RETURN_IF_ERROR(file_.Finish());
    if (!work_ || last_id_.empty()) return Malformed("it has no brains");
    return work_->draft.Publish();
  }

 private:
  struct Work {
    SnapshotStore::Draft draft;
    Lineage lineage;
  };

  absl::Status Begin(std::string_view bytes) {
    v1::SnapshotFileHeader header;
    if (!header.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
        header.info().ByteSizeLong() > kMaxInfoBytes) {
      return Malformed("its header makes no sense");
    }
    const v1::SnapshotInfo& original = header.info();
    ASSIGN_OR_RETURN(auto draft, snapshot_store_.Begin(name_.value_or(original.name()),
                                                       v1::SnapshotInfo::KIND_IMPORTED));
    v1::SnapshotInfo& info = *draft.record().mutable_info();
    info.set_created_unix_ms(original.created_unix_ms());
    info.set_reason(original.reason());
    if (original.has_filter()) *info.mutable_filter() = original.filter();
    *draft.record().mutable_archetypes() = header.archetypes();
    ASSIGN_OR_RETURN(Lineage lineage, Lineage::Of(draft.record(), catalog_));
    work_.emplace(Work{std::move(draft), std::move(lineage)});
    return absl::OkStatus();
  }

  absl::Status AddEntry(std::string_view bytes, Work& work) {
    v1::SnapshotEntry entry;
    if (!entry.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
        !CheckNpcId(entry.id()).ok() || entry.id() <= last_id_) {
      return Malformed("its ids are not valid, or not in order");
    }
    last_id_ = entry.id();
    if (entry.has_state()) RETURN_IF_ERROR(work.lineage.Check(entry));
    return work.draft.Add(entry);
  }

  SnapshotStore& snapshot_store_;
  const Catalog& catalog_;
  const std::optional<std::string> name_;
  const Proceed always_;
  Pacer pacer_{always_};
  RecordFileReader file_;
  std::optional<Work> work_;
  std::string last_id_;
};

}  // namespace

absl::Status Snapshots::Export(
    const v1::ExportSnapshotRequest& request,
    const std::function<bool(const v1::ExportSnapshotResponse&)>& write) {
  ASSIGN_OR_RETURN(auto selection, StoredSelection::Open(*snapshot_store_, host_.catalog(),
                                                         request.name(), request.filter()));
  const Proceed always;
  Pacer pacer(always);
  RecordFileWriter file;
  file.Add(HeaderOf(selection, request.filter()).SerializeAsString());
  for (bool more = true; more;) {
    ASSIGN_OR_RETURN(const std::optional<v1::SnapshotEntry> entry, selection.Next());
    more = entry.has_value();
    if (entry) {
      file.Add(entry->SerializeAsString());
    } else {
      RETURN_IF_ERROR(selection.CheckPicked());
      file.Finish();
    }
    while (file.pending() >= (more ? kChunkBytes : 1)) {
      v1::ExportSnapshotResponse piece;
      piece.set_chunk(file.Take(kChunkBytes));
      piece.mutable_progress()->set_share_done(selection.share_read());
      if (!write(piece)) return absl::CancelledError("the export was cancelled");
    }
    pacer.Step(0).IgnoreError();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::SnapshotInfo> Snapshots::Import(
    const std::function<bool(v1::ImportSnapshotRequest&)>& read) {
  v1::ImportSnapshotRequest piece;
  bool more = read(piece);
  Importer importer(*snapshot_store_, host_,
                    piece.has_name() ? std::optional(piece.name()) : std::nullopt);
  absl::Status status;
  while (more) {
    status = importer.Feed(piece.chunk());
    more = status.ok() && read(piece);
  }
  absl::StatusOr<v1::SnapshotInfo> info = status.ok() ? importer.Finish() : status;
  if (info.ok()) return info;
  return absl::Status(info.status().code(),
                      absl::StrCat(info.status().message(), "; nothing was imported"));
}

}  // namespace mhics
