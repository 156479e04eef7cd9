#ifndef MHICS_SERVER_ACCESS_GATE_H_
#define MHICS_SERVER_ACCESS_GATE_H_

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/access/audit_log.h"
#include "mhics/server/access/keyring.h"
#include "mhics/server/access/options.h"

namespace mhics {

// An attempt to call the server, over gRPC or HTTP. The functions run only for the audit log.
struct Attempt {
  std::string_view call;           // As policy.h names it.
  std::string_view authorization;  // The header's value.
  std::function<CallOrigin()> origin;
  std::function<std::string()> request;  // As JSON. May be null.
};

// Lets calls in or refuses them, and keeps the audit log. A thread of its own follows the token and
// TLS files. Any thread may call it.
class Gate {
 public:
  static absl::StatusOr<std::unique_ptr<Gate>> Open(AccessOptions options);
  ~Gate();

  // kUnauthenticated without a valid token; kPermissionDenied with one of the wrong role. Never
  // waits for the disk.
  absl::Status Admit(const Attempt& attempt);

  // Runs `work` if the attempt is admitted. An audited call is on disk before it starts.
  absl::Status Run(const Attempt& attempt, absl::FunctionRef<absl::Status()> work);

  // The latest. Null without TLS.
  std::shared_ptr<const Tls> tls() const { return keyring_.tls(); }
  const AuditLog& audit_log() const { return audit_log_; }

 private:
  explicit Gate(AccessOptions options);

  absl::Status Admit(const Attempt& attempt, std::optional<TokenHolder>& holder);

  const AccessOptions options_;
  Keyring keyring_{options_};
  AuditLog audit_log_{options_};
  std::promise<void> stop_;
  std::thread upkeep_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_GATE_H_
