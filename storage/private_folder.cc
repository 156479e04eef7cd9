#include "mhics/storage/private_folder.h"

#include <sys/stat.h>

#include <cerrno>

namespace mhics {
namespace {

namespace fs = std::filesystem;

bool HoldsBrains(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code ignored;
  if (name == "store" || name.starts_with("store-replaced-")) return true;
  if (name == "node") return fs::exists(folder / "store", ignored);
  // The backup engine's names are too common to go by alone.
  return (name == "meta" || name == "private" || name == "shared_checksum") &&
         fs::exists(folder.parent_path() / "shared_checksum", ignored);
}

}  // namespace

std::error_code CreatePrivateFolder(const fs::path& folder) {
  std::error_code error;
  fs::path made;
  for (const fs::path& name : folder) {
    made /= name;
    if (fs::is_directory(made, error) || mkdir(made.c_str(), S_IRWXU) == 0) continue;
    const int cause = errno == EEXIST ? ENOTDIR : errno;
    // Another process may have made it meanwhile.
    if (!fs::is_directory(made, error)) return {cause, std::generic_category()};
  }
  return {};
}

void RestrictToOwner(const fs::path& folder, const std::function<void(const std::string&)>& warn) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_directory(ignored) || !HoldsBrains(*entry)) continue;
    fs::permissions(*entry, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                    ignored);
    // A group may be how this process gets in, as with Kubernetes' fsGroup.
    const fs::perms left = fs::status(*entry, ignored).permissions() & fs::perms::others_exec;
    if (left == fs::perms::none || !warn) continue;
    warn("every user can read " + entry->path().string() +
         ", and this one cannot change that; have its owner run chmod o= on it");
  }
}

}  // namespace mhics
