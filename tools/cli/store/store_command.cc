// mhics store: checks, salvages and uploads a data folder that no server has open.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/data_folder.h"
#include "mhics/server/cluster/node.h"
#include "mhics/server/snapshots/store_check.h"
#include "mhics/storage/postgres/conninfo.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/words.h"

namespace mhics::cli {
namespace {

struct StoreFlags {
  std::string data = "mhics-data";
  std::string to;
  std::string cluster;
  bool discard_learning = false;
};

void PrintFinding(const std::string& line) { std::cout << Printable(line) << '\n'; }

// Returns the number of faults.
absl::StatusOr<size_t> PrintVerdict(const std::string& data) {
  ASSIGN_OR_RETURN(const auto store, OpenRocksDbStoreToRead(data));
  size_t faults = 0;
  ASSIGN_OR_RETURN(const auto sound, VerifyStore(*store, [&faults](const std::string& fault) {
                     ++faults;
                     PrintFinding(fault);
                   }));
  PrintFinding(absl::StrCat("Sound in ", data, ": ", Count(sound.brains, "brain"), ", ",
                            Count(sound.archetype_versions, "archetype version"), ", ",
                            Count(sound.snapshots, "snapshot")));
  return faults;
}

absl::Status VerifyFolder(const StoreFlags& flags) {
  const absl::StatusOr<size_t> faults = PrintVerdict(flags.data);
  if (!faults.ok() || *faults == 0) return faults.status();
  return absl::DataLossError(absl::StrCat(
      "found ", Count(*faults, "fault"),
      ". Restore a damaged brain from a snapshot or delete it; after a damaged file, run 'mhics "
      "store salvage'"));
}

absl::Status CopyFolder(const StoreFlags& flags) {
  auto from = OpenRocksDbStoreToRead(flags.data);
  if (absl::IsDataLoss(from.status())) {
    from = OpenRocksDbStoreToRead(flags.data, DamagedLog::kStopThere);
    if (absl::IsDataLoss(from.status())) {
      return absl::DataLossError(
          absl::StrCat(from.status().message(), ". Salvage cannot open it either"));
    }
    PrintFinding(
        "The write-ahead log is damaged or missing: what was saved after the damage is left out");
  }
  if (!from.ok()) return from.status();
  const auto to = OpenRocksDbStore(flags.to);
  return to.ok() ? SalvageStore(**from, **to, PrintFinding) : to.status();
}

absl::Status SalvageFolder(const StoreFlags& flags) {
  std::error_code error;
  if (std::filesystem::exists(flags.to, error) && !std::filesystem::is_empty(flags.to, error)) {
    return absl::AlreadyExistsError(flags.to + " is not empty; give --to a new folder");
  }
  RETURN_IF_ERROR(CopyFolder(flags));
  return PrintVerdict(flags.to).status();
}

// As a node that serves nobody, so that the other nodes load the brains at once.
absl::Status UploadFolder(const StoreFlags& flags) {
  sql::RequireTlsOffLoopback(flags.cluster);
  RETURN_IF_ERROR(OpenRocksDbStoreToRead(flags.data).status());
  ClusterOptions options = {
      .conninfo = flags.cluster,
      .address = "store upload",
      .upload = {.requested = true, .discard_learning = flags.discard_learning}};
  ASSIGN_OR_RETURN(const auto local, OpenWorkingStore(flags.data, options.upload, PrintFinding));
  ASSIGN_OR_RETURN(const auto node, Node::Join(*local, options, PrintFinding));
  const auto host = node->OpenHost({}, {});
  absl::Status status = host.ok() ? node->Drain() : host.status();
  node->Close();
  return status;
}

}  // namespace

void AddStoreCommands(CLI::App& app, int& exit_code) {
  CLI::App* group =
      app.add_subcommand("store", "Check, salvage or upload a data folder, with no server");
  group->require_subcommand(1);
  const auto flags = std::make_shared<StoreFlags>();
  const auto add = [&](const char* name, const char* help, absl::Status (*run)(const StoreFlags&)) {
    CLI::App* command = group->add_subcommand(name, help);
    command->add_option("--data", flags->data, "The data folder, whose store is not changed")
        ->type_name("DIR")
        ->capture_default_str();
    return command->callback([flags, run, &exit_code] { exit_code = ExitCode(run(*flags)); });
  };
  add("verify", "Read every brain, archetype and snapshot, and name what is damaged", VerifyFolder);
  add("salvage", "Copy all that can be read into a new data folder", SalvageFolder)
      ->add_option("--to", flags->to, "The new data folder")
      ->type_name("DIR")
      ->required();
  CLI::App* upload = add("upload", "Copy a single server's data into a cluster", UploadFolder);
  upload->add_flag("--discard-learning", flags->discard_learning,
                   "Accept archetypes that differ so that brains lose some of what they learned");
  upload->add_option("--cluster", flags->cluster, "The PostgreSQL database, as for 'mhics serve'")
      ->type_name("CONNINFO")
      ->envname("MHICS_CLUSTER")
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; })
      ->required();
}

}  // namespace mhics::cli
