// Says what is wrong with a data folder, and the way forward.

#include <filesystem>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "mhics/storage/rocksdb_internal.h"

namespace mhics::internal {
namespace {

bool Has(const std::filesystem::path& folder, const char* name) {
  std::error_code ignored;
  return std::filesystem::exists(folder / name, ignored);
}

}  // namespace

absl::Status CheckDataFolder(const std::string& data_folder) {
  if (data_folder.empty()) return absl::InvalidArgumentError("the data folder's name is empty");
  std::error_code ignored;
  if (std::filesystem::exists(StoreFolder(data_folder), ignored)) return absl::OkStatus();
  // A new store in either would look as if every brain were lost.
  if (Has(data_folder, "CURRENT")) {
    return absl::InvalidArgumentError(data_folder +
                                      " is a store itself; the data folder is the one above it");
  }
  if (Has(data_folder, "shared_checksum")) {
    return absl::InvalidArgumentError(
        data_folder + " holds backups; make a data folder from one with 'mhics backup restore'");
  }
  return absl::OkStatus();
}

absl::Status OpenFailure(const std::string& data_folder, const rocksdb::Status& status) {
  const std::string cause = status.ToString();
  std::error_code error;
  const std::filesystem::path folder = StoreFolder(data_folder);
  if (!Has(folder, "CURRENT") && HoldsData(folder, error)) {
    return absl::DataLossError(
        absl::StrCat("the store in ", data_folder,
                     " is damaged (its CURRENT file is missing); use 'mhics backup restore'"));
  }
  if (status.IsCorruption() || status.IsInvalidArgument()) {
    return absl::DataLossError(absl::StrCat(
        "the store in ", data_folder, " is damaged (", cause,
        "); use 'mhics backup restore', or copy what is sound with 'mhics store salvage'"));
  }
  return absl::UnavailableError(
      absl::StrCat("cannot open the store in ", data_folder, ": ", cause));
}

}  // namespace mhics::internal
