#include "mhics/server/access/descriptor_budget.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

// RocksDB keeps up to 512 table files open, and at most half the limit. The rest are for its logs,
// for backups, for the HTTP port and for PostgreSQL.
constexpr rlim_t kReservedDescriptors = 640;
// Under a lower limit than this, the reserve shrinks in proportion.
constexpr rlim_t kUsualDescriptorLimit = 1024;

rlimit DescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

}  // namespace

DescriptorBudget::DescriptorBudget(std::function<void(const std::string&)> warn)
    : warn_(std::move(warn)) {
  rlimit limit = DescriptorLimit();
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::optional<int> DescriptorBudget::Admit(int socket) {
  const rlim_t limit = DescriptorLimit().rlim_cur;  // An operator may have raised it with prlimit.
  const rlim_t reserved =
      kReservedDescriptors * std::min(limit, kUsualDescriptorLimit) / kUsualDescriptorLimit;
  const int moved = fcntl(socket, F_DUPFD_CLOEXEC, static_cast<int>(reserved));
  if (moved < 0) ++refusals_;
  close(socket);
  if (moved >= 0) return moved;
  if (throttle_.Allow()) {
    warn_(absl::StrCat("refusing new connections until others close: the limit of ", limit,
                       " open files leaves room for ", limit - reserved,
                       "; raise the hard limit (ulimit -Hn, or LimitNOFILE under systemd)"));
  }
  return std::nullopt;
}

}  // namespace mhics
