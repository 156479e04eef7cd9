#include "mhics/storage/postgres/mailbox.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

// NOTIFY only cuts the latency: both sides also poll this often.
constexpr std::chrono::milliseconds kPollInterval(200);
constexpr std::chrono::minutes kCallTimeout(10);
constexpr size_t kMaxHandlers = 64;

}  // namespace

void Mailbox::Open(Handler handler) {
  handler_ = std::move(handler);
  listener_ = std::thread([this] { Listen(); });
}

void Mailbox::HangUp() {
  const MutexLock lock(mutex_);
  cancelled_ = true;
  notified_.SignalAll();
}

void Mailbox::Close() {
  HangUp();
  closed_ = true;
  if (listener_.joinable()) listener_.join();
  answering_.clear();
}

void Mailbox::Listen() {
  const std::string listen = absl::StrCat("LISTEN mhics_", lease_.incarnation());
  while (!closed_) {
    if (pool_.target().keep_waiting().ok()) {
      const auto connection = sql::Connection::Open(pool_.target());
      absl::Status status = connection.status();
      if (status.ok()) status = (*connection)->RunScript(listen.c_str());
      while (status.ok() && !closed_) status = Poll(**connection);
    }
    if (!closed_) std::this_thread::sleep_for(kPollInterval);
  }
}

absl::Status Mailbox::Poll(sql::Connection& connection) {
  std::erase_if(answering_, [](const auto& entry) {
    return entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  ASSIGN_OR_RETURN(
      const auto calls,
      connection.Run("SELECT id FROM mhics.calls WHERE callee = $1 AND reply IS NULL ORDER BY id",
                     {sql::Int(lease_.incarnation())}));
  for (size_t i = 0; i < calls.size() && answering_.size() < kMaxHandlers; ++i) {
    const uint64_t call = calls.Int(i, 0);
    if (answering_.contains(call)) continue;
    answering_[call] = std::async(std::launch::async, [this, call] { Answer(call); });
  }
  const absl::StatusOr<bool> notified = connection.AwaitNotify(kPollInterval);
  if (!notified.ok() || !*notified) return notified.status();
  const MutexLock lock(mutex_);
  ++notifications_;
  notified_.SignalAll();
  return absl::OkStatus();
}

void Mailbox::Answer(uint64_t call) {
  const auto asked = pool_.Run("SELECT request FROM mhics.calls WHERE id = $1 AND reply IS NULL",
                               {sql::Int(call)});
  if (!asked.ok() || asked->size() == 0) return;
  pool_
      .Run(R"(UPDATE mhics.calls SET reply = $2 WHERE id = $1
               RETURNING pg_notify('mhics_' || caller, ''))",
           {sql::Int(call), sql::Blob(handler_(asked->String(0, 0)))})
      .IgnoreError();
}

absl::StatusOr<std::optional<std::string>> Mailbox::Call(const LiveNode& node,
                                                         std::string_view request) {
  ASSIGN_OR_RETURN(const auto made, pool_.Run(R"(
    INSERT INTO mhics.calls (id, caller, callee, request) VALUES (nextval('mhics.serials'), $1, $2, $3)
    RETURNING id, pg_notify('mhics_' || callee, ''))",
                                              {sql::Int(lease_.incarnation()),
                                               sql::Int(node.incarnation), sql::Blob(request)}));
  auto reply = AwaitReply(node, made.Int(0, 0));
  // SweepNodes removes it otherwise.
  pool_.Run("DELETE FROM mhics.calls WHERE id = $1", {sql::Int(made.Int(0, 0))}).IgnoreError();
  return reply;
}

absl::StatusOr<std::optional<std::string>> Mailbox::AwaitReply(const LiveNode& node,
                                                               uint64_t call) {
  const auto deadline = std::chrono::steady_clock::now() + kCallTimeout;
  while (std::chrono::steady_clock::now() < deadline) {
    MutexLock lock(mutex_);
    if (cancelled_) return absl::UnavailableError("this node is stopping; use another");
    const uint64_t seen = notifications_;
    lock.Unlock();
    ASSIGN_OR_RETURN(
        const auto found,
        pool_.Run("SELECT reply, mhics.holds(callee, $2) FROM mhics.calls WHERE id = $1",
                  {sql::Int(call), sql::Bool(lease_.TrustsExpiry())}));
    if (found.size() == 0) break;  // A crash of the database empties the table.
    if (found.Blob(0, 0)) return found.String(0, 0);
    if (found.Int(0, 1) == 0) return std::nullopt;
    lock.Lock();
    if (cancelled_ || notifications_ != seen) continue;
    notified_.WaitUntil(mutex_, std::chrono::steady_clock::now() + kPollInterval);
  }
  return absl::UnavailableError(absl::StrCat("the node ", node.address, " gave no answer"));
}

}  // namespace mhics
