// Statements to PostgreSQL, through libpq. Values travel only as binary parameters and results.

#ifndef MHICS_STORAGE_POSTGRES_SQL_H_
#define MHICS_STORAGE_POSTGRES_SQL_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"

struct pg_conn;
struct pg_result;

namespace mhics::sql {

using Bytes = std::optional<std::string_view>;  // Unset: NULL.

struct Value {
  unsigned type = 0;
  std::optional<std::string> bytes;
};

using Values = std::initializer_list<Value>;

Value Bool(bool value);
Value Int(uint64_t value);  // A bigint.
Value Text(std::string_view value);
Value Blob(Bytes value);
Value Ints(std::span<const uint64_t> values);
Value Blobs(std::span<const Bytes> values);

class Rows {
 public:
  explicit Rows(pg_result* result);

  size_t size() const;
  Bytes Blob(size_t row, int column) const;
  // These give NULL as empty, 0 and false.
  std::string String(size_t row, int column) const;
  uint64_t Int(size_t row, int column) const;

 private:
  std::shared_ptr<pg_result> result_;
};

struct Target {
  std::string conninfo;        // As libpq takes it. No error repeats its password.
  std::string name = "mhics";  // What the database shows as the application.
  std::string cluster;         // If set, a database without the cluster of this id is refused.
  // For each statement. Its connection is then dropped, as cancelling could report a commit that
  // no standby has.
  std::chrono::duration<double> patience{60};
  // How long the database lets a process that has stopped in mid-transaction keep its locks.
  std::chrono::duration<double> idle_limit{10};
  // If this fails, nothing is tried or waited for any longer. Called often, from any thread.
  std::function<absl::Status()> keep_waiting = [] { return absl::OkStatus(); };
};

// A broken unique key is kAlreadyExists. After kUnavailable, a write may have happened or not. For
// one thread at a time.
class Connection {
 public:
  // `target` must outlive it. kInvalidArgument if its string cannot be read.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Target& target);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  absl::StatusOr<Rows> Run(const char* statement, Values values = {});
  // Any number of statements, without parameters.
  absl::Status RunScript(const char* script);

  // True if a NOTIFY has come, or comes within `wait`.
  absl::StatusOr<bool> AwaitNotify(std::chrono::milliseconds wait);

  // Connected, as far as can be told without asking, and outside any transaction.
  bool Reusable();
  // The last failure was the database breaking a deadlock, so trying again is safe.
  bool deadlocked() const { return deadlocked_; }

 private:
  Connection(const Target& target, pg_conn* connection)
      : target_(target), connection_(connection) {}

  absl::StatusOr<Rows> Finish(bool sent);
  absl::Status AwaitResult(std::chrono::steady_clock::time_point deadline);
  absl::Status Break(absl::Status why);
  absl::Status Lost();

  const Target& target_;
  pg_conn* const connection_;
  bool broken_ = false;
  bool deadlocked_ = false;
  std::string warning_;
};

// Holds up to `size` connections, made as they are needed. Any thread may call it.
class Pool {
 public:
  Pool(Target target, size_t size) : target_(std::move(target)), free_(size) {}

  absl::StatusOr<Rows> Run(const char* statement, Values values = {});
  // Commits what `work` does, unless it fails. `work` may be called again.
  absl::Status Transact(const std::function<absl::Status(Connection&)>& work);

  // After an outage, they may lead to a machine that is gone.
  void DropIdleConnections();

  const Target& target() const { return target_; }

 private:
  absl::Status WithConnection(const std::function<absl::Status(Connection&)>& work)
      ABSL_LOCKS_EXCLUDED(mutex_);

  const Target target_;
  Mutex mutex_;
  CondVar returned_;
  size_t free_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics::sql

#endif  // MHICS_STORAGE_POSTGRES_SQL_H_
