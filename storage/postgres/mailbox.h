#ifndef MHICS_STORAGE_POSTGRES_MAILBOX_H_
#define MHICS_STORAGE_POSTGRES_MAILBOX_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "mhics/codec/util/mutex.h"
#include "mhics/storage/postgres/lease.h"
#include "mhics/storage/postgres/sql.h"

namespace mhics {

// Calls between nodes, as rows of a table. Nodes thus need no network path or credential besides
// the database's, and one that holds a lease can always be reached. Any thread may call it.
class Mailbox {
 public:
  // Runs on threads of its own, several at once. A call whose reply was lost is run again.
  using Handler = std::function<std::string(std::string_view request)>;

  // Both must outlive it.
  Mailbox(sql::Pool& pool, const Lease& lease) : pool_(pool), lease_(lease) {}
  ~Mailbox() { Close(); }

  // Starts to answer.
  void Open(Handler handler);
  // Fails the calls that this node is making, now and later.
  void HangUp();
  // Also stops answering, and waits for the handlers.
  void Close();

  // Waits for the reply. Unset if the node's lease runs out first.
  absl::StatusOr<std::optional<std::string>> Call(const LiveNode& node, std::string_view request);

 private:
  void Listen();
  absl::Status Poll(sql::Connection& connection);
  void Answer(uint64_t call);
  absl::StatusOr<std::optional<std::string>> AwaitReply(const LiveNode& node, uint64_t call);

  sql::Pool& pool_;
  const Lease& lease_;
  Handler handler_;
  std::atomic<bool> closed_ = false;
  Mutex mutex_;
  CondVar notified_;
  uint64_t notifications_ ABSL_GUARDED_BY(mutex_) = 0;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  std::map<uint64_t, std::future<void>> answering_;  // Only the listener uses it.
  std::thread listener_;
};

}  // namespace mhics

#endif  // MHICS_STORAGE_POSTGRES_MAILBOX_H_
