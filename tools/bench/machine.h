// What a benchmark needs of the machine. Linux only.

#ifndef MHICS_TOOLS_BENCH_MACHINE_H_
#define MHICS_TOOLS_BENCH_MACHINE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace mhics::bench {

// Empty if it cannot be read.
std::string FileText(const std::string& file);

// The word after the first `marker` in a finished line of `text`; empty if there is none.
std::string WordAfter(std::string_view text, std::string_view marker);

// Bytes that can be had without swapping, and within the limit of this process's container.
uint64_t AvailableMemory();

// A new folder under TMPDIR, removed with all that it holds on destruction.
class ScratchFolder {
 public:
  static absl::StatusOr<std::unique_ptr<ScratchFolder>> Make();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string Path(std::string_view name) const { return path_ / name; }
  absl::Status Write(std::string_view name, std::string_view bytes) const;
  double BytesIn(std::string_view name) const;  // Of all files in that folder.
  uint64_t FreeBytes() const;
  bool InMemory() const;  // Its files take memory, not disk.

 private:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path path_;
};

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_MACHINE_H_
