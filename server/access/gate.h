#ifndef MHICS_SERVER_ACCESS_GATE_H_
#define MHICS_SERVER_ACCESS_GATE_H_

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/access/audit_log.h"
#include "mhics/server/access/keyring.h"
#include "mhics/server/access/options.h"

namespace mhics {

// An attempt to call the server, over gRPC or HTTP.
struct Attempt {
  std::string_view call;                 // As policy.h names it.
  std::string_view authorization;        // The header's value.
  std::function<CallOrigin()> origin;    // This and the next run only for the audit log.
  std::function<std::string()> request;  // As JSON. May be null.
  // Ends the call, from another thread. Only AdmitStream and Run need it.
  std::function<void(const absl::Status&)> cancel;
};

// Authorizes calls, and keeps the audit log. A thread of its own reloads the token and TLS files,
// and cancels the calls of revoked tokens. Any thread may call it.
class Gate {
 public:
  // A call that was admitted and is under way. It must not outlive the gate, or what its Attempt
  // refers to.
  class OpenCall {
   public:
    OpenCall(Gate& gate, Attempt attempt) : gate_(gate), attempt_(std::move(attempt)) {}
    OpenCall(const OpenCall&) = delete;
    OpenCall& operator=(const OpenCall&) = delete;
    ~OpenCall();

    const Attempt& attempt() const { return attempt_; }

   private:
    Gate& gate_;
    const Attempt attempt_;
  };

  static absl::StatusOr<std::unique_ptr<Gate>> Open(AccessOptions options);
  ~Gate();

  // kUnauthenticated without a valid token; kPermissionDenied with one of the wrong role. Never
  // waits for the disk.
  absl::Status Admit(const Attempt& attempt) { return Authorize(attempt).status(); }

  // As Admit. While the result lives, revoking the token or changing its role cancels the call.
  absl::StatusOr<std::unique_ptr<OpenCall>> AdmitStream(Attempt attempt);

  // Runs `work` if AdmitStream allows it. An audited call is on disk before it starts.
  absl::Status Run(const Attempt& attempt, absl::FunctionRef<absl::Status()> work);

  // The latest. Null without TLS.
  std::shared_ptr<const Tls> tls() const { return keyring_.tls(); }
  const AuditLog& audit_log() const { return audit_log_; }
  AuditLog& audit_log() { return audit_log_; }

 private:
  explicit Gate(AccessOptions options) : options_(std::move(options)) {}

  // These two return the token's holder, who is unset on a server without tokens.
  absl::StatusOr<std::optional<TokenHolder>> Authorize(const Attempt& attempt);
  absl::StatusOr<std::optional<TokenHolder>> Track(const OpenCall& call)
      ABSL_LOCKS_EXCLUDED(mutex_);
  void CancelRevoked() ABSL_LOCKS_EXCLUDED(mutex_);

  const AccessOptions options_;
  Keyring keyring_{options_};
  AuditLog audit_log_{options_};
  Mutex mutex_;
  std::unordered_map<const OpenCall*, TokenHolder> open_calls_ ABSL_GUARDED_BY(mutex_);
  std::promise<void> stop_;
  std::thread watcher_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_GATE_H_
