// Keeps other users out of stores and backups. It closes folders, as RocksDB leaves the modes of
// its files to the umask. A folder that the operator named and made may be a shared mount, so only
// the folders that mhics keeps inside it change. Any thread may call these.

#ifndef MHICS_STORAGE_PRIVATE_FOLDER_H_
#define MHICS_STORAGE_PRIVATE_FOLDER_H_

#include <filesystem>
#include <functional>
#include <string>
#include <system_error>

namespace mhics {

// As create_directories, but only the owner can enter those that it makes.
std::error_code CreatePrivateFolder(const std::filesystem::path& folder);

// Closes the stores or backups in a data or backup folder to all but their owner. Only that owner
// can, so `warn`, if set, is told of each that stays open to every user.
void RestrictToOwner(const std::filesystem::path& folder,
                     const std::function<void(const std::string&)>& warn);

}  // namespace mhics

#endif  // MHICS_STORAGE_PRIVATE_FOLDER_H_
