#ifndef MHICS_TESTS_SUPPORT_TEMP_DIR_H_
#define MHICS_TESTS_SUPPORT_TEMP_DIR_H_

#include <string>
#include <string_view>

namespace mhics::test {

// A new empty folder, removed with all that it holds on destruction. Any thread may call it.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string Path(std::string_view name) const;

  // Writes a file, making the folders above it, and returns its path.
  std::string Write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

// Throws if the file cannot be read.
std::string ReadFile(const std::string& path);

}  // namespace mhics::test

#endif  // MHICS_TESTS_SUPPORT_TEMP_DIR_H_
