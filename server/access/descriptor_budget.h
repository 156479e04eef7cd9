#ifndef MHICS_SERVER_ACCESS_DESCRIPTOR_BUDGET_H_
#define MHICS_SERVER_ACCESS_DESCRIPTOR_BUDGET_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "mhics/server/access/log_throttle.h"

namespace mhics {

// Keeps gRPC's connections from using up the file descriptors that the store and the HTTP port
// need. Any thread may call it.
//
// The lowest descriptors are reserved, and each connection is moved above them. So the kernel does
// the counting, which gRPC could not: it does not say when it closes a connection.
class DescriptorBudget {
 public:
  // Raises the process's soft limit on open files to its hard limit.
  explicit DescriptorBudget(std::function<void(const std::string&)> warn);

  // Closes `socket`. Returns the connection's new descriptor, or nothing if it is refused.
  std::optional<int> Admit(int socket);

  uint64_t refusals() const { return refusals_; }

 private:
  const std::function<void(const std::string&)> warn_;
  std::atomic<uint64_t> refusals_ = 0;
  LogThrottle throttle_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_DESCRIPTOR_BUDGET_H_
