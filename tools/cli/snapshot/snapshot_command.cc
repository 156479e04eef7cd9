// mhics snapshot and mhics backup: keep brains as they are now, and bring them back.

#include <CLI/CLI.hpp>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/backups.h"
#include "mhics/storage/rocksdb_backup.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/remote/access_flags.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/tools/cli/remote/snapshot_calls.h"
#include "mhics/tools/cli/snapshot/snapshot_text.h"

namespace mhics::cli {
namespace {

struct SnapshotFlags {
  Remote server;
  bool json = false;
  std::string name;
  std::optional<std::string> other_name;
  std::string file;
  v1::SnapshotFilter filter;
  bool overwrite = false;
  bool discard_learning = false;
  std::optional<double> min_change;
  uint32_t keep = 0;
  RestoreBackupOptions backup;
};

// Prints a call's outcome as JSON, or as `describe` words it.
template <typename Message, typename Describe>
absl::Status Print(const SnapshotFlags& options, const absl::StatusOr<Message>& outcome,
                   Describe describe) {
  if (outcome.ok()) std::cout << (options.json ? ToJson(*outcome) + "\n" : describe(*outcome));
  return outcome.status();
}

template <typename Request>
Request Narrowed(const SnapshotFlags& options) {
  Request request;
  request.set_name(options.name);
  *request.mutable_filter() = options.filter;
  return request;
}

absl::Status Create(const SnapshotFlags& options) {
  return Print(options,
               CreateSnapshot(options.server, Narrowed<v1::CreateSnapshotRequest>(options)),
               [](const v1::SnapshotInfo& info) { return "created " + DescribeSnapshot(info); });
}

absl::Status List(const SnapshotFlags& options) {
  return Print(options, ListSnapshots(options.server), SnapshotTable);
}

absl::Status Delete(const SnapshotFlags& options) {
  absl::Status status = DeleteSnapshot(options.server, options.name);
  if (status.ok()) std::cout << "deleted snapshot " << Quoted(options.name) << '\n';
  return status;
}

absl::Status Restore(const SnapshotFlags& options) {
  auto request = Narrowed<v1::RestoreSnapshotRequest>(options);
  request.set_discard_learning(options.discard_learning);
  return Print(
      options, RestoreSnapshot(options.server, request),
      [&](const v1::RestoreOutcome& outcome) { return DescribeRestore(outcome, options.server); });
}

absl::Status Diff(const SnapshotFlags& options) {
  v1::DiffSnapshotsRequest request;
  request.set_before(options.name);
  if (options.other_name) request.set_after(*options.other_name);
  *request.mutable_filter() = options.filter;
  if (options.min_change) request.set_min_change(*options.min_change);
  constexpr const char* kOpening = "{\"brains\":[";
  bool first = true;
  ASSIGN_OR_RETURN(
      const auto totals, DiffSnapshots(options.server, request, [&](const v1::BrainDiff& brain) {
        if (options.json) {
          std::cout << (std::exchange(first, false) ? kOpening : ",") << '\n' << ToJson(brain);
        } else {
          std::cout << DescribeDiff(brain);
        }
      }));
  if (options.json) {
    std::cout << (first ? kOpening : "") << "],\"totals\":" << ToJson(totals) << "}\n";
  } else {
    std::cout << DescribeTotals(totals);
  }
  return absl::OkStatus();
}

absl::Status Export(const SnapshotFlags& options) {
  const auto size = ExportSnapshot(options.server, Narrowed<v1::ExportSnapshotRequest>(options),
                                   options.file, options.overwrite);
  if (size.ok())
    std::cout << "wrote " << Printable(options.file) << ", " << SizeText(*size) << '\n';
  return size.status();
}

absl::Status Import(const SnapshotFlags& options) {
  return Print(options, ImportSnapshot(options.server, options.file, options.other_name),
               [](const v1::SnapshotInfo& info) {
                 return "imported " + DescribeSnapshot(info) +
                        "no brain changes until you restore it with 'mhics snapshot restore'\n";
               });
}

absl::Status MakeBackup(const SnapshotFlags& options) {
  v1::CreateBackupRequest request;
  request.set_keep(options.keep);
  return Print(options, CreateBackup(options.server, request),
               [](const v1::BackupInfo& info) { return "created " + DescribeBackup(info) + "\n"; });
}

absl::Status ShowBackups(const SnapshotFlags& options) {
  const std::string& folder = options.backup.backup_folder;
  if (folder.empty()) return Print(options, ListServerBackups(options.server), BackupTable);
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
    return absl::NotFoundError("there is no folder " + folder);
  }
  ASSIGN_OR_RETURN(const auto backups, ListBackups(folder));
  v1::ListBackupsResponse all;
  for (const Backup& backup : backups) *all.add_backups() = ReportBackup(backup);
  return Print(options, absl::StatusOr<v1::ListBackupsResponse>(all), BackupTable);
}

absl::Status PutBackupBack(const SnapshotFlags& options) {
  ASSIGN_OR_RETURN(const auto restored, RestoreBackup(options.backup));
  std::cout << "restored " << DescribeBackup(ReportBackup(restored.backup)) << " into "
            << Printable(options.backup.data_folder) << '\n';
  if (!restored.set_aside.empty()) {
    std::cout << "the earlier store is now " << Printable(restored.set_aside)
              << "; delete it when you no longer need it\n";
  }
  return absl::OkStatus();
}

// An empty filter would pick every brain, as a script with an unset variable would find too late.
std::string CheckText(const std::string& text) {
  if (text.empty()) return "it must not be empty";
  return IsValidUtf8(text) ? "" : "it must be UTF-8 text";
}

// Left to itself, CLI11 reads "010" as eight.
std::string AsCount(std::string& text) {
  uint32_t number = 0;
  if (!absl::SimpleAtoi(text, &number) || number == 0) {
    return Quoted(text) + " is not a whole number from 1 up";
  }
  text = absl::StrCat(number);
  return "";
}

// Builds the subcommands of one group, which share one set of options.
class Group {
 public:
  Group(CLI::App& app, const char* name, const char* help, int& exit_code)
      : group_(app.add_subcommand(name, help)->require_subcommand(1)), exit_code_(&exit_code) {}

  SnapshotFlags& options() { return *options_; }
  CLI::App& command() { return *command_; }

  // The calls that follow describe this subcommand.
  Group& Add(const char* name, const char* help, absl::Status (*run)(const SnapshotFlags&)) {
    command_ = group_->add_subcommand(name, help);
    command_->callback([options = options_, run, exit_code = exit_code_] {
      *exit_code = ExitCode(run(*options));
    });
    return *this;
  }

  Group& Server() {
    AddRemoteFlags(*command_, options_->server);
    return *this;
  }

  Group& Json() {
    command_->add_flag("--json", options_->json, "Print JSON");
    return *this;
  }

  Group& Name(const char* label = "NAME", const char* help = "The snapshot's name") {
    Text(label, options_->name, help)->required();
    return *this;
  }

  Group& Filter() {
    v1::SnapshotFilter& filter = options_->filter;
    Text("--npc", *filter.mutable_npc(), "Only the brain with this id");
    Text("--prefix", *filter.mutable_prefix(), "Only ids that start with this");
    Text("--archetype", *filter.mutable_archetype(), "Only brains of this archetype");
    return *this;
  }

  template <typename Value>
  CLI::Option* Text(const char* flag, Value& value, const char* help) {
    return command_->add_option(flag, value, help)->check(CheckText);
  }

  template <typename Value>
  void Count(const char* flag, Value& value, const char* help) {
    command_->add_option(flag, value, help)->type_name("N")->transform(CLI::Validator(AsCount, ""));
  }

 private:
  CLI::App* group_;
  CLI::App* command_ = nullptr;
  int* exit_code_;
  std::shared_ptr<SnapshotFlags> options_ = std::make_shared<SnapshotFlags>();
};

}  // namespace

void AddSnapshotCommands(CLI::App& app, int& exit_code) {
  Group group(app, "snapshot", "Keep brains as they are now, and bring them back", exit_code);
  SnapshotFlags& options = group.options();
  group.Add("create", "Take a snapshot, of all brains unless narrowed", Create);
  group.Name().Filter().Server().Json();
  group.Add("list", "List snapshots, oldest first", List).Server().Json();
  group.Add("delete", "Delete a snapshot", Delete).Name().Server();

  group.Add("restore", "Put brains back as a snapshot has them, all or none", Restore);
  group.Name().Filter().Server().Json();
  group.command().add_flag(
      "--discard-learning", options.discard_learning,
      "Go on even if imported brains lose learning in this server's archetype");

  group.Add("diff", "Show how rules differ between snapshots, or from the live brains", Diff);
  group.Name("A", "The snapshot to compare from").Filter().Server().Json();
  group.Text("B", options.other_name, "The snapshot to compare to; left out, the live brains");
  group.command()
      .add_option("--min-change", options.min_change,
                  "Show strengths that moved by more than this share; 0.1 if left out")
      ->type_name("SHARE");

  group.Add("export", "Write a snapshot to one file", Export).Name().Filter().Server();
  group.command().add_option("FILE", options.file, "The file to write")->required();
  group.command().add_flag("--overwrite", options.overwrite, kOverwriteHelp);

  group.Add("import", "Add an exported file as a snapshot", Import).Server().Json();
  group.command().add_option("FILE", options.file, "The file to read")->required();
  group.Text("--name", options.other_name, "Its name here; left out, the one in the file");
}

void AddBackupCommands(CLI::App& app, int& exit_code) {
  Group group(app, "backup", "Back up a server's whole store, and restore it", exit_code);
  RestoreBackupOptions& backup = group.options().backup;
  const auto folder = [&](const char* flag, std::string& value, const char* help) {
    return group.command().add_option(flag, value, help)->type_name("DIR");
  };
  group.Add("create", "Back up a running server into its --backup-dir", MakeBackup).Server().Json();
  group.Count("--keep", group.options().keep, "Then delete all but the newest N backups");

  group.Add("list", "List backups, oldest first", ShowBackups).Server().Json();
  folder("--backup-dir", backup.backup_folder, "Read this folder, and ask no server")
      ->excludes("--server");

  group.Add("restore", "Put a backup into a data folder that no server has open", PutBackupBack);
  folder("--backup-dir", backup.backup_folder, "The folder of backups")->required();
  folder("--data", backup.data_folder, "The data folder to fill")->required();
  group.Count("--id", backup.id, "The backup; left out, the newest");
  group.command().add_flag("--replace", backup.replace,
                           "Set aside a store that the data folder already has");
}

}  // namespace mhics::cli
