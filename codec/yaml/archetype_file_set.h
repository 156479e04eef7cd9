// Archetype files that are read together, so that each finds its base among the others.

#ifndef MHICS_CODEC_YAML_ARCHETYPE_FILE_SET_H_
#define MHICS_CODEC_YAML_ARCHETYPE_FILE_SET_H_

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/codec/file_limits.h"
#include "mhics/codec/yaml_tree.h"
#include "mhics/engine/archetype.h"

namespace mhics::internal {

// Reads each file once, as one may be a pipe. For one thread.
class ArchetypeFileSet {
 public:
  struct File {
    std::string path;
    std::filesystem::path folder;  // Canonical.
    bool added = false;            // By the caller, rather than found beside such a file.
    std::string name;              // Read once a base is looked for. Empty if it cannot be.
    absl::StatusOr<std::string> bytes;
    // These two are set by Resolve.
    absl::StatusOr<std::shared_ptr<const Archetype>> archetype = nullptr;
    File* base = nullptr;
  };

  explicit ArchetypeFileSet(const FileLimits& limits) : limits_(limits) {}

  // Add all files before the first Resolve. The reference lasts as long as the set.
  File& Add(const std::string& path);

  // Sets the archetypes of `file` and its bases, and leaves its merged nodes in `tree`, which is
  // new. A base is looked for among the added files of the same folder, then among all added
  // files, and then in the rest of the folder.
  absl::Status Resolve(File& file, YamlTree& tree);

 private:
  void AddRestOfFolder(const File& file);
  // Parses `file` into `tree`. Null if it has no base.
  absl::StatusOr<File*> ParseAndFindBase(const File& file, YamlTree& tree);
  absl::StatusOr<File*> FindBase(const File& child, const std::string& name);
  void ResolveBases(File& first);
  absl::Status Finish(File& file, File* base, YamlTree& tree);

  FileLimits limits_;
  std::deque<File> files_;
  size_t named_ = 0;  // How many of the files have been parsed for their names.
  std::map<std::filesystem::path, File*> by_path_;
  std::set<std::filesystem::path> listed_;  // Folders.
};

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_ARCHETYPE_FILE_SET_H_
