#include "mhics/storage/postgres/sql.h"

#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/postgres/conninfo.h"

namespace mhics::sql {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollIntervalMs = 50;
constexpr int kDeadlockTries = 4;

// A commit must wait for the disk, and for any synchronous standby, whatever the defaults are. The
// planner is left only nested loops, so that statements lock rows in the order of their arrays.
constexpr const char* kSessionSettings = R"(
  SELECT set_config(name, value, false) FROM (VALUES
    ('synchronous_commit', 'on'), ('default_transaction_isolation', 'read committed'),
    ('statement_timeout', '0'), ('lock_timeout', $1), ('idle_in_transaction_session_timeout', $2),
    ('tcp_user_timeout', $2), ('client_min_messages', 'warning'), ('work_mem', '32MB'),
    ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'), ('jit', 'off')) AS s (name, value))";

Value Milliseconds(std::chrono::duration<double> time) {
  return Text(absl::StrCat(static_cast<int64_t>(time.count() * 1000)));
}

std::string OneLine(const char* text) {
  return absl::StrJoin(
      absl::StrSplit(text != nullptr ? text : "", absl::ByAnyChar(" \t\n"), absl::SkipEmpty()),
      " ");
}

// A host name may resolve to another database at any time, so every connection checks.
absl::Status CheckCluster(Connection& connection, const std::string& expected) {
  auto found = connection.Run("SELECT WHERE to_regclass('mhics.cluster') IS NOT NULL");
  if (found.ok() && found->size() > 0) found = connection.Run("SELECT id::text FROM mhics.cluster");
  if (!found.ok() || (found->size() > 0 && found->String(0, 0) == expected)) return found.status();
  return absl::UnavailableError(absl::StrCat(
      "this node belongs to cluster ", expected, ", but the database has ",
      found->size() > 0 ? "another cluster, " + found->String(0, 0) : "no cluster",
      "; check --cluster. To leave the old cluster for good, delete the folder 'node' in --data"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const Target& target) {
  RETURN_IF_ERROR(CheckConninfo(target.conninfo));
  // The user's string comes after these defaults, and so overrides them.
  const std::array<const char*, 9> keys = {"connect_timeout",
                                           "target_session_attrs",
                                           "keepalives_idle",
                                           "keepalives_interval",
                                           "keepalives_count",
                                           "client_encoding",
                                           "fallback_application_name",
                                           "dbname",
                                           nullptr};
  const std::array<const char*, 9> values = {
      "5",    "read-write", "5", "2", "3", "UTF8", target.name.c_str(), target.conninfo.c_str(),
      nullptr};
  std::unique_ptr<Connection> made(
      new Connection(target, PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1)));
  if (PQstatus(made->connection_) != CONNECTION_OK || PQsetnonblocking(made->connection_, 1) != 0) {
    const absl::Status lost = made->Lost();
    const bool about_tls = absl::StrContains(lost.message(), "SSL") ||
                           absl::StrContains(lost.message(), "certificate");
    if (!about_tls) return lost;
    return absl::UnavailableError(absl::StrCat(
        lost.message(),
        " (off loopback, sslmode is verify-full unless you set it, and sslrootcert names the "
        "database's authority)"));
  }
  // A wait for the standby that somebody cancels ends in success, with only this warning.
  PQsetNoticeReceiver(
      made->connection_,
      [](void* self, const PGresult* notice) {
        const char* function = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
        if (function == nullptr || std::string_view(function) != "SyncRepWaitForLSN") return;
        static_cast<Connection*>(self)->warning_ =
            OneLine(PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY));
      },
      made.get());
  RETURN_IF_ERROR(
      made->Run(kSessionSettings, {Milliseconds(target.patience), Milliseconds(target.idle_limit)})
          .status());
  if (!target.cluster.empty()) RETURN_IF_ERROR(CheckCluster(*made, target.cluster));
  return made;
}

Connection::~Connection() { PQfinish(connection_); }

absl::StatusOr<Rows> Connection::Run(const char* statement, Values values) {
  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;
  for (const Value& value : values) {
    types.push_back(value.type);
    data.push_back(value.bytes ? value.bytes->data() : nullptr);
    lengths.push_back(value.bytes ? static_cast<int>(value.bytes->size()) : 0);
  }
  const std::vector<int> binary(values.size(), 1);
  return Finish(!broken_ &&
                PQsendQueryParams(connection_, statement, static_cast<int>(values.size()),
                                  types.data(), data.data(), lengths.data(), binary.data(),
                                  /*resultFormat=*/1) != 0);
}

absl::Status Connection::RunScript(const char* script) {
  return Finish(!broken_ && PQsendQuery(connection_, script) != 0).status();
}

absl::StatusOr<Rows> Connection::Finish(bool sent) {
  deadlocked_ = false;
  if (!sent) return Lost();
  const Clock::time_point deadline =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(target_.patience);
  absl::StatusOr<Rows> outcome = Rows(nullptr);
  while (true) {
    RETURN_IF_ERROR(AwaitResult(deadline));
    PGresult* const result = PQgetResult(connection_);
    if (result == nullptr) break;
    const Rows rows(result);
    if (!outcome.ok()) continue;
    const ExecStatusType kind = PQresultStatus(result);
    if (kind == PGRES_TUPLES_OK || kind == PGRES_COMMAND_OK) {
      outcome = rows;
      continue;
    }
    const std::string code = OneLine(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    if (code.empty()) return Lost();
    deadlocked_ = code == "40P01";
    // After a failover, this may be a standby. A table that is gone may come back as another
    // cluster's.
    broken_ = broken_ || code == "25006" || code == "42P01";
    outcome = absl::Status(
        code == "23505" ? absl::StatusCode::kAlreadyExists : absl::StatusCode::kUnavailable,
        "the cluster's database refused: " +
            OneLine(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY)));
  }
  if (warning_.empty()) return outcome;
  return Break(absl::UnavailableError("the cluster's standby may lack this write: " + warning_));
}

absl::Status Connection::AwaitResult(Clock::time_point deadline) {
  while (true) {
    const int unsent = PQflush(connection_);
    if (unsent < 0) return Lost();
    if (unsent == 0 && PQisBusy(connection_) == 0) return absl::OkStatus();
    pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
    if (unsent != 0) socket.events |= POLLOUT;
    if (poll(&socket, 1, kPollIntervalMs) > 0) {
      if (PQconsumeInput(connection_) == 0) return Lost();
      continue;
    }
    if (absl::Status status = target_.keep_waiting(); !status.ok()) return Break(std::move(status));
    if (Clock::now() < deadline) continue;
    return Break(absl::UnavailableError(absl::StrCat("the cluster's database gave no answer in ",
                                                     target_.patience.count(), " seconds")));
  }
}

absl::StatusOr<bool> Connection::AwaitNotify(std::chrono::milliseconds wait) {
  const auto take = [this] {
    bool any = false;
    for (PGnotify* notice = nullptr; (notice = PQnotifies(connection_)) != nullptr; any = true) {
      PQfreemem(notice);
    }
    return any;
  };
  if (take()) return true;
  pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
  poll(&socket, 1, static_cast<int>(wait.count()));
  if (broken_ || PQconsumeInput(connection_) == 0) return Lost();
  return take();
}

bool Connection::Reusable() {
  // An idle connection has something to read only if the database has closed it.
  pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
  return !broken_ && PQtransactionStatus(connection_) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

absl::Status Connection::Break(absl::Status why) {
  broken_ = true;
  return why;
}

absl::Status Connection::Lost() {
  return Break(absl::UnavailableError("the cluster's database cannot be reached: " +
                                      OneLine(PQerrorMessage(connection_))));
}

absl::Status Pool::WithConnection(const std::function<absl::Status(Connection&)>& work) {
  std::unique_ptr<Connection> connection;
  MutexLock lock(mutex_);
  while (free_ == 0) returned_.Wait(mutex_);
  --free_;
  for (; connection == nullptr && !idle_.empty(); idle_.pop_back()) {
    if (idle_.back()->Reusable()) connection = std::move(idle_.back());
  }
  lock.Unlock();

  absl::Status status;
  for (int tries = 0; tries < kDeadlockTries; ++tries) {
    status = target_.keep_waiting();
    if (!status.ok()) break;
    if (connection == nullptr) {
      auto opened = Connection::Open(target_);
      status = opened.status();
      if (!status.ok()) break;
      connection = *std::move(opened);
    }
    status = work(*connection);
    const bool again = !status.ok() && connection->deadlocked();
    // Closing it rolls back what `work` left open.
    if (!connection->Reusable()) connection = nullptr;
    if (!again) break;
  }

  lock.Lock();
  if (connection != nullptr) idle_.push_back(std::move(connection));
  ++free_;
  returned_.Signal();
  return status;
}

absl::StatusOr<Rows> Pool::Run(const char* statement, Values values) {
  absl::StatusOr<Rows> rows;
  RETURN_IF_ERROR(WithConnection(
      [&](Connection& connection) { return (rows = connection.Run(statement, values)).status(); }));
  return rows;
}

absl::Status Pool::Transact(const std::function<absl::Status(Connection&)>& work) {
  return WithConnection([&](Connection& connection) {
    RETURN_IF_ERROR(connection.RunScript("BEGIN"));
    RETURN_IF_ERROR(work(connection));
    return connection.RunScript("COMMIT");
  });
}

void Pool::DropIdleConnections() {
  const MutexLock lock(mutex_);
  idle_.clear();
}

}  // namespace mhics::sql
