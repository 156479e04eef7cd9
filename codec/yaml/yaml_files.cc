#include "mhics/codec/yaml/yaml_files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics::internal {
namespace {

namespace fs = std::filesystem;

absl::Status CannotRead(const std::string& path, std::error_code error) {
  return {absl::ErrnoToStatusCode(error.value()),
          absl::StrCat(Printable(path), ": cannot be read: ", error.message())};
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& file, const FileLimits& limits) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  std::array<char, 16384> block{};
  while (stream.good() && bytes.size() <= limits.bytes) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), stream.gcount());
  }
  if (!stream.good() && !stream.eof()) return CannotRead(file, {errno, std::generic_category()});
  return bytes;
}

absl::StatusOr<std::vector<std::string>> ListFiles(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string extension = absl::AsciiStrToLower(entry->path().extension().string());
    const bool hidden = entry->path().filename().string().starts_with('.');
    std::error_code reported_on_reading;
    if ((extension == ".yaml" || extension == ".yml") && !hidden &&
        !entry->is_directory(reported_on_reading)) {
      files.push_back(entry->path().string());
    }
  }
  if (error) return CannotRead(path, error);
  if (files.empty()) {
    return absl::NotFoundError(Printable(path) + ": the folder holds no .yaml or .yml file");
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace mhics::internal
