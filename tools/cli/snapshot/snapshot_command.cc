// mhics snapshot: keeps brains as they are now, and brings them back.

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"
#include "mhics/tools/cli/snapshot/snapshot_text.h"

namespace mhics::cli {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

struct SnapshotFlags : RemoteFlags {
  std::string name;
  std::optional<std::string> other_name;
  std::string file;
  v1::SnapshotFilter filter;
  bool overwrite = false;
  bool discard_learning = false;
  std::optional<double> min_change;
};

template <typename Request>
Request Narrowed(const SnapshotFlags& flags) {
  Request request;
  request.set_name(flags.name);
  *request.mutable_filter() = flags.filter;
  return request;
}

absl::Status Create(const SnapshotFlags& flags) {
  const auto request = Narrowed<v1::CreateSnapshotRequest>(flags);
  return Print(
      flags,
      Await(flags.server, &Stub::CreateSnapshot, request, &v1::CreateSnapshotResponse::snapshot),
      [](const v1::SnapshotInfo& info) { return "created " + DescribeSnapshot(info); });
}

absl::Status PrintSnapshots(const SnapshotFlags& flags) {
  return Print(flags, AllPages(flags.server, &Stub::ListSnapshots), SnapshotTable);
}

absl::Status Delete(const SnapshotFlags& flags) {
  v1::DeleteSnapshotRequest request;
  request.set_name(flags.name);
  return Print(flags, Call(flags.server, &Stub::DeleteSnapshot, request),
               [&](const auto&) { return "deleted snapshot " + Quoted(flags.name) + "\n"; });
}

absl::Status Restore(const SnapshotFlags& flags) {
  auto request = Narrowed<v1::RestoreSnapshotRequest>(flags);
  request.set_discard_learning(flags.discard_learning);
  return Print(
      flags,
      Await(flags.server, &Stub::RestoreSnapshot, request, &v1::RestoreSnapshotResponse::outcome),
      [&](const v1::RestoreOutcome& outcome) {
        return DescribeRestore(outcome) + RestoreLine(flags, outcome.undo().name());
      });
}

absl::Status Diff(const SnapshotFlags& flags) {
  v1::DiffSnapshotsRequest request;
  request.set_before(flags.name);
  if (flags.other_name) request.set_after(*flags.other_name);
  *request.mutable_filter() = flags.filter;
  if (flags.min_change) request.set_min_change(*flags.min_change);
  constexpr const char* kOpening = "{\"brains\":[";
  bool first = true;
  v1::DiffTotals totals;
  const auto show = [&](const v1::DiffSnapshotsResponse& response, Progress& progress) {
    totals = response.totals();
    if (!response.has_brain()) return absl::OkStatus();
    progress.Wipe();
    if (flags.json) std::cout << (std::exchange(first, false) ? kOpening : ",") << '\n';
    std::cout << (flags.json ? ToJson(response.brain()) : DescribeDiff(response.brain()));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Follow(flags.server, &Stub::DiffSnapshots, request, show));
  if (flags.json) {
    std::cout << (first ? kOpening : "") << "],\"totals\":" << ToJson(totals) << "}\n";
  } else {
    std::cout << DescribeTotals(totals);
  }
  return absl::OkStatus();
}

absl::Status Export(const SnapshotFlags& flags) {
  WholeFile out;
  RETURN_IF_ERROR(out.Open(flags.file, flags.overwrite));
  uint64_t size = 0;
  const auto write = [&](const v1::ExportSnapshotResponse& response, Progress&) {
    size += response.chunk().size();
    return out.Write(response.chunk());
  };
  RETURN_IF_ERROR(Follow(flags.server, &Stub::ExportSnapshot,
                         Narrowed<v1::ExportSnapshotRequest>(flags), write));
  RETURN_IF_ERROR(out.Commit());
  std::cout << "wrote " << Printable(flags.file) << ", " << SizeText(size) << '\n';
  return absl::OkStatus();
}

absl::StatusOr<v1::SnapshotInfo> SendFile(const Remote& server, const std::string& file,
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
  for (bool open = true; open && in;) {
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
    open = call->Write(request);
    sent += static_cast<double>(chunk.size());
    if (!no_size && sent < size) progress.Show(sent / size);
  }
  call->WritesDone();
  const absl::Status status = FromGrpc(call->Finish());
  if (status.ok()) return response.snapshot();
  return absl::Status(status.code(), absl::StrCat("cannot import ", file, ": ", status.message()));
}

absl::Status Import(const SnapshotFlags& flags) {
  return Print(flags, SendFile(flags.server, flags.file, flags.other_name),
               [](const v1::SnapshotInfo& info) {
                 return "imported " + DescribeSnapshot(info) +
                        "no brain changes until you restore it with 'mhics snapshot restore'\n";
               });
}

}  // namespace

void AddSnapshotCommands(CLI::App& app, int& exit_code) {
  CommandGroup<SnapshotFlags> group(
      *app.add_subcommand("snapshot", "Keep brains as they are now, and bring them back"),
      exit_code);
  SnapshotFlags& flags = group.flags();
  CLI::App& create = group.Add("create", "Take a snapshot, of all brains unless narrowed", Create);
  group.Add("list", "List snapshots, oldest first", PrintSnapshots);
  CLI::App& erase = group.Add("delete", "Delete a snapshot", Delete);
  CLI::App& restore =
      group.Add("restore", "Put brains back as a snapshot has them, all or none", Restore);
  CLI::App& diff =
      group.Add("diff", "Show how rules differ between snapshots, or from the live brains", Diff);
  CLI::App& write = group.AddBare("export", "Write a snapshot to one file", Export);
  CLI::App& read = group.Add("import", "Add an exported file as a snapshot", Import);

  for (CLI::App* command : {&create, &erase, &restore, &write}) {
    AddText(*command, "NAME", flags.name, "The snapshot's name")->required();
  }
  for (CLI::App* command : {&create, &restore, &diff, &write}) {
    AddText(*command, "--npc", *flags.filter.mutable_npc(), "Only the brain with this id");
    AddText(*command, "--prefix", *flags.filter.mutable_prefix(), "Only ids that start with this");
    AddText(*command, "--archetype", *flags.filter.mutable_archetype(),
            "Only brains of this archetype");
  }
  restore.add_flag("--discard-learning", flags.discard_learning,
                   "Go on even if imported brains lose learning in this server's archetype");

  AddText(diff, "A", flags.name, "The snapshot to compare from")->required();
  AddText(diff, "B", flags.other_name, "The snapshot to compare to; left out, the live brains");
  diff.add_option("--min-change", flags.min_change,
                  "Show strengths that moved by more than this share; 0.1 if left out")
      ->type_name("SHARE");

  write.add_option("FILE", flags.file, "The file to write")->required();
  write.add_flag("--overwrite", flags.overwrite, kOverwriteHelp);
  AddRemoteFlags(write, flags.server);

  read.add_option("FILE", flags.file, "The file to read")->required();
  AddText(read, "--name", flags.other_name, "Its name here; left out, the one in the file");
}

}  // namespace mhics::cli
