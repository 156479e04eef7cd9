#ifndef MHICS_TOOLS_BENCH_CHILD_H_
#define MHICS_TOOLS_BENCH_CHILD_H_

#include <sys/types.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/bench/machine.h"

namespace mhics::bench {

// This program, run again as a service. It is killed on destruction, or if the thread that started
// it dies. A terminal's signals do not reach it. For one thread.
class ChildService {
 public:
  // Returns once it has said in `log_file` that it is serving.
  static absl::StatusOr<std::unique_ptr<ChildService>> Start(std::vector<std::string> arguments,
                                                             const std::string& log_file);
  // `mhics serve` on loopback, with the folder's "data" and "archetype.yaml".
  static absl::StatusOr<std::unique_ptr<ChildService>> Serve(const ScratchFolder& folder,
                                                             std::vector<std::string> flags);

  ChildService(const ChildService&) = delete;
  ChildService& operator=(const ChildService&) = delete;
  ~ChildService();

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }

  // Of all its threads so far, in the kernel too.
  double CpuSeconds() const;
  double ResidentBytes() const;
  double PeakResidentBytes() const;
  // To the disk, so far.
  double WrittenBytes() const;

  // Asks it to end, and waits until it has.
  void Stop() const;

 private:
  explicit ChildService(pid_t pid) : pid_(pid) {}

  const pid_t pid_;
  std::string address_;
  std::string metrics_address_;
};

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_CHILD_H_
