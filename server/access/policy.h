// The rules of docs/access.md, as pure functions.

#ifndef MHICS_SERVER_ACCESS_POLICY_H_
#define MHICS_SERVER_ACCESS_POLICY_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "mhics/server/access/address.h"
#include "mhics/server/access/options.h"

namespace mhics {

enum class Role : uint8_t { kGame, kRead, kAdmin };

// "game", "read" or "admin".
const char* RoleName(Role role);

// A call is the name of an RPC, or one of these.
inline constexpr std::string_view kMetricsCall = "/metrics";
inline constexpr std::string_view kInspectorCall = "/api";

// A call that the policy does not know is for admins alone.
bool MayCall(Role role, std::string_view call);

// Whether the audit log also records the call when it is allowed: those for admins alone.
bool IsAudited(std::string_view call);

// Whether both TLS and tokens are on. Client certificates are not enough, as they have no role.
bool IsProtected(const AccessOptions& options);

// Whether the server may listen on `address`, whose host is numeric. `flag` gave the address.
absl::Status CheckExposure(const char* flag, const Address& address, const AccessOptions& options);

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_POLICY_H_
