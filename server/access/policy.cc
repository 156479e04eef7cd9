#include "mhics/server/access/policy.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

constexpr auto kGameCalls = std::to_array<std::string_view>({"Decide", "Play", "ExplainBrain"});

constexpr auto kReadCalls = std::to_array<std::string_view>(
    {kMetricsCall, kInspectorCall, "DiffSnapshots", "ExplainBrain", "ExportBrain", "GetAgreement",
     "GetArchetype", "GetBrain", "GetBrainHistory", "ListArchetypes", "ListBackups", "ListBrains",
     "ListRollouts", "ListSnapshots", "ListStreams"});

}  // namespace

const char* RoleName(Role role) {
  if (role == Role::kGame) return "game";
  return role == Role::kRead ? "read" : "admin";
}

bool MayCall(Role role, std::string_view call) {
  if (role == Role::kGame) return std::ranges::count(kGameCalls, call) > 0;
  if (role == Role::kRead) return std::ranges::count(kReadCalls, call) > 0;
  return true;
}

bool IsAudited(std::string_view call) {
  return !MayCall(Role::kGame, call) && !MayCall(Role::kRead, call);
}

bool IsProtected(const AccessOptions& options) { return options.HasTls() && options.HasTokens(); }

absl::Status CheckExposure(const char* flag, const Address& address, const AccessOptions& options) {
  if (address.IsLoopback() || IsProtected(options) || options.insecure) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      flag, " ", address.ToString(), " can be reached from other machines, so it needs ",
      options.HasTls() ? "" : "TLS (--tls-cert-file and --tls-key-file)",
      options.HasTls() || options.HasTokens() ? "" : " and ",
      options.HasTokens() ? ""
                          : "tokens (--game-token-file, --read-token-file, --admin-token-file)",
      options.HasTokens() || options.tls_client_ca_file.empty()
          ? ""
          : ", or every client certificate would be an admin's",
      "; if something else protects it, give --insecure"));
}

}  // namespace mhics
