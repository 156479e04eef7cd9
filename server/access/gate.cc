#include "mhics/server/access/gate.h"

#include <chrono>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/access/policy.h"

namespace mhics {
namespace {

constexpr std::chrono::milliseconds kReloadInterval(400);

// Empty if the header has another form.
std::string_view BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  absl::string_view header(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return {};
  header = absl::StripAsciiWhitespace(header.substr(kScheme.size()));
  return {header.data(), header.size()};
}

absl::Status Refusal(std::string_view call, std::string_view token,
                     const std::optional<TokenHolder>& holder) {
  const bool game = MayCall(Role::kGame, call);
  const bool read = MayCall(Role::kRead, call);
  const std::string need =
      absl::StrCat(std::string(call), " needs ", game ? "a game token or " : "",
                   read ? "a read token or " : "", "an admin token");
  if (holder) {
    return absl::PermissionDeniedError(
        absl::StrCat(need, ", and this is a ", RoleName(holder->role), " token"));
  }
  return absl::UnauthenticatedError(
      absl::StrCat(need, token.empty() ? ", and no bearer token came"
                                       : ", and the server does not know this one"));
}

AuditRecord RecordOf(const Attempt& attempt, std::optional<TokenHolder> holder, bool with_request) {
  return {.call = std::string(attempt.call),
          .origin = attempt.origin(),
          .holder = std::move(holder),
          .request = with_request && attempt.request ? attempt.request() : ""};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Gate>> Gate::Open(AccessOptions options) {
  std::unique_ptr<Gate> gate(new Gate(std::move(options)));
  RETURN_IF_ERROR(gate->keyring_.Load());
  RETURN_IF_ERROR(gate->audit_log_.Open());
  gate->watcher_ = std::thread([self = gate.get(), stop = gate->stop_.get_future()] {
    while (stop.wait_for(kReloadInterval) == std::future_status::timeout) {
      if (self->keyring_.Refresh()) self->CancelRevoked();
      self->audit_log_.Flush();
    }
  });
  return gate;
}

Gate::~Gate() {
  stop_.set_value();
  if (watcher_.joinable()) watcher_.join();
}

absl::StatusOr<std::optional<TokenHolder>> Gate::Authorize(const Attempt& attempt) {
  if (!options_.HasTokens()) return std::nullopt;
  const std::string_view token = BearerToken(attempt.authorization);
  const std::optional<TokenHolder> holder = keyring_.Find(token);
  if (holder && MayCall(holder->role, attempt.call)) return holder;
  absl::Status refusal = Refusal(attempt.call, token, holder);
  // The request of an unauthenticated caller is not logged.
  audit_log_.Refused(RecordOf(attempt, holder, /*with_request=*/holder.has_value()), refusal);
  return refusal;
}

Gate::OpenCall::~OpenCall() {
  const MutexLock lock(gate_.mutex_);
  gate_.open_calls_.erase(this);
}

absl::StatusOr<std::optional<TokenHolder>> Gate::Track(const OpenCall& call) {
  // Held throughout, or a revocation between the check and the entry would be missed.
  const MutexLock lock(mutex_);
  ASSIGN_OR_RETURN(const auto holder, Authorize(call.attempt()));
  if (holder) open_calls_.emplace(&call, *holder);
  return holder;
}

void Gate::CancelRevoked() {
  const absl::Status why = absl::UnauthenticatedError("the token of this call was revoked");
  const MutexLock lock(mutex_);
  std::erase_if(open_calls_, [&](const auto& entry) {
    const Attempt& attempt = entry.first->attempt();
    if (!keyring_.IsRevoked(BearerToken(attempt.authorization), entry.second.role)) return false;
    audit_log_.Refused(RecordOf(attempt, entry.second, /*with_request=*/false), why);
    attempt.cancel(why);
    return true;
  });
}

absl::StatusOr<std::unique_ptr<Gate::OpenCall>> Gate::AdmitStream(Attempt attempt) {
  auto call = std::make_unique<OpenCall>(*this, std::move(attempt));
  RETURN_IF_ERROR(Track(*call).status());
  return call;
}

absl::Status Gate::Run(const Attempt& attempt, absl::FunctionRef<absl::Status()> work) {
  const OpenCall call(*this, attempt);
  ASSIGN_OR_RETURN(auto holder, Track(call));
  if (!IsAudited(attempt.call)) return work();
  AuditRecord record = RecordOf(attempt, std::move(holder), /*with_request=*/true);
  RETURN_IF_ERROR(audit_log_.Begin(record));
  absl::Status outcome = work();
  audit_log_.End(record, outcome);
  return outcome;
}

}  // namespace mhics
