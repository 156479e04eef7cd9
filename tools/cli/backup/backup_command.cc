// mhics backup: copies a server's whole store, and puts it back.

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/backups.h"
#include "mhics/storage/rocksdb_backup.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/decimal_option.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

struct BackupFlags : RemoteFlags {
  uint32_t keep = 0;
  RestoreBackupOptions backup;
};

std::string DescribeBackup(const v1::BackupInfo& info) {
  return absl::StrCat("backup ", info.id(), " (", TimeText(info.created_unix_ms()), ", ",
                      SizeText(info.size_bytes()), ")");
}

std::string BackupTable(const v1::ListBackupsResponse& all) {
  TextTable table({{"ID", kRight}, {"CREATED"}, {"SIZE", kRight}});
  for (const v1::BackupInfo& info : all.backups()) {
    table.AddRow(
        {absl::StrCat(info.id()), TimeText(info.created_unix_ms()), SizeText(info.size_bytes())});
  }
  return table.Text();
}

absl::Status MakeBackup(const BackupFlags& flags) {
  v1::CreateBackupRequest request;
  request.set_keep(flags.keep);
  return Print(flags,
               Await(flags.server, &Stub::CreateBackup, request, &v1::CreateBackupResponse::backup),
               [](const v1::BackupInfo& info) { return "created " + DescribeBackup(info) + "\n"; });
}

absl::Status ShowBackups(const BackupFlags& flags) {
  const std::string& folder = flags.backup.backup_folder;
  if (folder.empty()) return Print(flags, AllPages(flags.server, &Stub::ListBackups), BackupTable);
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
    return absl::NotFoundError("there is no folder " + folder);
  }
  ASSIGN_OR_RETURN(const auto backups, ListBackups(folder));
  v1::ListBackupsResponse all;
  for (const Backup& backup : backups) *all.add_backups() = ReportBackup(backup);
  return Print(flags, absl::StatusOr<v1::ListBackupsResponse>(all), BackupTable);
}

absl::Status PutBackupBack(const BackupFlags& flags) {
  ASSIGN_OR_RETURN(const auto restored, RestoreBackup(flags.backup));
  std::cout << "restored " << DescribeBackup(ReportBackup(restored.backup)) << " into "
            << Printable(flags.backup.data_folder) << '\n';
  if (!restored.set_aside.empty()) {
    std::cout << "the earlier store is now " << Printable(restored.set_aside)
              << "; delete it when you no longer need it\n";
  }
  return absl::OkStatus();
}

void AddCount(CLI::App& command, const char* flag, auto& count, const char* help) {
  command.add_option(flag, count, help)
      ->type_name("N")
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check([](const std::string& text) {
        return text == "0" ? "must be a whole number from 1 up" : "";
      });
}

}  // namespace

void AddBackupCommands(CLI::App& app, int& exit_code) {
  CommandGroup<BackupFlags> group(
      *app.add_subcommand("backup", "Back up a server's whole store, and restore it"), exit_code);
  RestoreBackupOptions& backup = group.flags().backup;
  CLI::App& create =
      group.Add("create", "Back up a running server into its --backup-dir", MakeBackup);
  AddCount(create, "--keep", group.flags().keep, "Then delete all but the newest N backups");

  CLI::App& list = group.Add("list", "List backups, oldest first", ShowBackups);
  list.add_option("--backup-dir", backup.backup_folder, "Read this folder, and ask no server")
      ->type_name("DIR")
      ->excludes("--server");

  CLI::App& restore = group.AddBare(
      "restore", "Put a backup into a data folder that no server has open", PutBackupBack);
  restore.add_option("--backup-dir", backup.backup_folder, "The folder of backups")
      ->type_name("DIR")
      ->required();
  restore.add_option("--data", backup.data_folder, "The data folder to fill")
      ->type_name("DIR")
      ->required();
  AddCount(restore, "--id", backup.id, "The backup; left out, the newest");
  restore.add_flag("--replace", backup.replace,
                   "Set aside a store that the data folder already has");
}

}  // namespace mhics::cli
