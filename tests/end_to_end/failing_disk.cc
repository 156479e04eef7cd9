// For LD_PRELOAD. While the file that MHICS_FAULT_FILE names says "full", "broken" or "unsynced",
// writes to files in a folder named store fail as on such a disk.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

// The first letter of the fault, or 0.
char FaultOf(int descriptor) {
  static const char* const kFaultFile = std::getenv("MHICS_FAULT_FILE");
  std::array<char, 64> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  if (readlink(link.data(), path.data(), path.size() - 1) < 0 ||
      std::strstr(path.data(), "/store/") == nullptr) {
    return 0;
  }
  const int file = open(kFaultFile, O_RDONLY | O_CLOEXEC);
  char fault = 0;
  if (file < 0) return 0;
  if (read(file, &fault, 1) != 1) fault = 0;
  close(file);
  return fault;
}

int FailWith(int error) {
  errno = error;
  return -1;
}

int Sync(int call, int descriptor) {
  const char fault = FaultOf(descriptor);
  return fault == 'b' || fault == 'u' ? FailWith(EIO) : static_cast<int>(syscall(call, descriptor));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  const char fault = FaultOf(descriptor);
  if (fault == 'b') return FailWith(EIO);
  // A disk that fills takes a part of the write, which leaves a torn record.
  constexpr size_t kLeastPart = 32;
  if (fault == 'f' && size < 2 * kLeastPart) return FailWith(ENOSPC);
  return syscall(SYS_write, descriptor, bytes, fault == 'f' ? size / 2 : size);
}

int fsync(int descriptor) { return Sync(SYS_fsync, descriptor); }

int fdatasync(int descriptor) { return Sync(SYS_fdatasync, descriptor); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
