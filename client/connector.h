#ifndef MHICS_CLIENT_CONNECTOR_H_
#define MHICS_CLIENT_CONNECTOR_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/client/outage_log.h"
#include "mhics/client/play_stream.h"
#include "mhics/codec/util/mutex.h"

namespace mhics::internal {

// Opens a stream to the first of several addresses that answers, and owns it. One thread at a time
// may call it, and any thread may call Cancel meanwhile.
class Connector {
 public:
  // `options` and `log` must outlive it.
  Connector(std::vector<std::string> addresses, const ClientOptions& options, OutageLog& log);
  ~Connector();

  // Call one of these two, once. The first makes one round of attempts on the calling thread.
  absl::Status Connect(std::chrono::milliseconds patience);
  // Makes rounds on a thread of its own whenever there is no stream, with backoff between them.
  void KeepConnected();

  // The open stream, or why there is none. It is the caller's to use until Discard. With `wait`,
  // waits for the first round to end.
  absl::StatusOr<PlayStream*> Stream(bool wait);
  // Takes back the stream, which has failed.
  void Discard();

  // Ends the stream, and every attempt to open another.
  void Cancel();

 private:
  void Reconnect();

  const std::vector<std::string> addresses_;
  const ClientOptions& options_;
  OutageLog& log_;
  v1::StreamOrigin origin_;  // For the thread that makes the rounds.

  Mutex mutex_;
  CondVar changed_;
  std::unique_ptr<PlayStream> stream_ ABSL_GUARDED_BY(mutex_);  // Open, or being opened.
  absl::Status down_ ABSL_GUARDED_BY(mutex_);                   // OK while `stream_` is open.
  bool tried_all_ ABSL_GUARDED_BY(mutex_) = false;              // A round has ended.
  std::atomic<bool> cancelled_ = false;                         // Set with `mutex_` held.

  std::thread thread_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_CONNECTOR_H_
