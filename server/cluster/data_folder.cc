#include "mhics/server/cluster/data_folder.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "mhics/server/cluster/working_store.h"
#include "mhics/storage/private_folder.h"
#include "mhics/storage/rocksdb_store.h"

namespace mhics {
namespace {

std::string NodeFolder(const std::string& data) { return std::filesystem::path(data) / "node"; }

// One that cannot be looked at counts, so that opening it says why.
bool HasStore(const std::filesystem::path& folder) {
  std::error_code error;
  return std::filesystem::exists(folder / "store", error) || error;
}

// A node that never reached its database has not.
bool HasJoined(const std::string& data) {
  std::error_code ignored;
  if (!std::filesystem::exists(NodeFolder(data), ignored) || !HasStore(NodeFolder(data)))
    return false;
  const auto local = OpenRocksDbStoreToRead(NodeFolder(data));
  if (!local.ok()) return true;
  const absl::StatusOr<v1::StoredNode> last = WorkingStore::LastRun(**local);
  return !last.ok() || !last->cluster().empty();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSingleStore(
    const std::string& data, const std::function<void(const std::string&)>& warn) {
  if (!HasJoined(data)) return OpenRocksDbStore(data, warn);
  return absl::FailedPreconditionError(absl::StrCat(
      data, " is a cluster node's folder; give --cluster, or give --data another folder",
      HasStore(data) ? ". To serve its brains as they were before it joined, without what they "
                       "have learned since, delete the folder 'node' in it"
                     : ""));
}

absl::StatusOr<std::unique_ptr<Store>> OpenWorkingStore(
    const std::string& data, UploadOptions& upload,
    const std::function<void(const std::string&)>& warn) {
  if (data.empty()) return absl::InvalidArgumentError("the data folder's name is empty");
  RestrictToOwner(data, warn);
  if (HasStore(data)) upload.data_folder = data;
  auto store = OpenRocksDbStore(NodeFolder(data), warn);
  if (!absl::IsDataLoss(store.status())) return store;
  // A working store has no backup, and nothing to salvage but its last few seconds.
  const std::string message(store.status().message());
  return absl::DataLossError(
      absl::StrCat(message.substr(0, message.rfind("; use ")),
                   "; delete that folder, and the node goes on from the brains in the database"));
}

}  // namespace mhics
