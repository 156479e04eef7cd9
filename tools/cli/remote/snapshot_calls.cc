#include "mhics/tools/cli/remote/snapshot_calls.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/progress.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/tools/cli/remote/admin_stub.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::cli {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

}  // namespace

absl::StatusOr<v1::SnapshotInfo> CreateSnapshot(const Remote& server,
                                                const v1::CreateSnapshotRequest& request) {
  return Await(server, &Stub::CreateSnapshot, request, &v1::CreateSnapshotResponse::snapshot);
}

absl::StatusOr<v1::ListSnapshotsResponse> ListSnapshots(const Remote& server) {
  return AllPages(server, &Stub::ListSnapshots);
}

absl::Status DeleteSnapshot(const Remote& server, const std::string& name) {
  v1::DeleteSnapshotRequest request;
  request.set_name(name);
  return Call(server, &Stub::DeleteSnapshot, request).status();
}

absl::StatusOr<v1::RestoreOutcome> RestoreSnapshot(const Remote& server,
                                                   const v1::RestoreSnapshotRequest& request) {
  return Await(server, &Stub::RestoreSnapshot, request, &v1::RestoreSnapshotResponse::outcome);
}

absl::StatusOr<v1::DiffTotals> DiffSnapshots(
    const Remote& server, const v1::DiffSnapshotsRequest& request,
    const std::function<void(const v1::BrainDiff&)>& show) {
  v1::DiffTotals totals;
  RETURN_IF_ERROR(Follow(server, &Stub::DiffSnapshots, request,
                         [&](const v1::DiffSnapshotsResponse& response, Progress& progress) {
                           totals = response.totals();
                           if (response.has_brain()) {
                             progress.Wipe();
                             show(response.brain());
                           }
                           return absl::OkStatus();
                         }));
  return totals;
}

absl::StatusOr<uint64_t> ExportSnapshot(const Remote& server,
                                        const v1::ExportSnapshotRequest& request,
                                        const std::string& file, bool overwrite) {
  WholeFile out;
  uint64_t size = 0;
  absl::Status status = out.Open(file, overwrite);
  if (status.ok()) {
    status = Follow(server, &Stub::ExportSnapshot, request,
                    [&](const v1::ExportSnapshotResponse& response, Progress&) {
                      size += response.chunk().size();
                      return out.Write(response.chunk());
                    });
  }
  if (status.ok()) status = out.Commit();
  if (!status.ok()) return status;
  return size;
}

absl::StatusOr<v1::SnapshotInfo> ImportSnapshot(const Remote& server, const std::string& file,
                                                const std::optional<std::string>& name) {
  std::ifstream in(file, std::ios::binary);
  if (!in) return absl::ErrnoToStatus(errno, "cannot read " + file);
  std::error_code no_size;  // Such as for a pipe.
  const auto size = static_cast<double>(std::filesystem::file_size(file, no_size));
  ASSIGN_OR_RETURN(const auto admin, AdminChannel::Connect(server));

  Stub stub(admin.channel());
  grpc::ClientContext context;
  v1::ImportSnapshotResponse response;
  const auto call = stub.ImportSnapshot(&context, &response);
  v1::ImportSnapshotRequest request;
  if (name) request.set_name(*name);
  Progress progress;
  double sent = 0;
  for (bool heard = true; heard && in;) {
    std::string& chunk = *request.mutable_chunk();
    chunk.resize(kChunkBytes);
    in.read(chunk.data(), kChunkBytes);
    if (in.bad()) {
      const absl::Status unread = absl::ErrnoToStatus(errno, "cannot read " + file);
      context.TryCancel();
      call->Finish();
      return unread;
    }
    chunk.resize(in.gcount());
    heard = call->Write(request);
    sent += static_cast<double>(chunk.size());
    if (!no_size && sent < size) progress.Show(sent / size);
  }
  call->WritesDone();
  const absl::Status status = FromGrpc(call->Finish());
  if (status.ok()) return response.snapshot();
  return absl::Status(status.code(), absl::StrCat("cannot import ", file, ": ", status.message()));
}

absl::StatusOr<v1::BackupInfo> CreateBackup(const Remote& server,
                                            const v1::CreateBackupRequest& request) {
  return Await(server, &Stub::CreateBackup, request, &v1::CreateBackupResponse::backup);
}

absl::StatusOr<v1::ListBackupsResponse> ListServerBackups(const Remote& server) {
  return AllPages(server, &Stub::ListBackups);
}

}  // namespace mhics::cli
