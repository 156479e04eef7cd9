#ifndef MHICS_CLIENT_CONNECTION_H_
#define MHICS_CLIENT_CONNECTION_H_

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/client/decider.h"
#include "mhics/client/fallback_rules.h"
#include "mhics/client/outage_log.h"
#include "mhics/client/session.h"

namespace mhics::internal {

// Keeps a stream open to one of several addresses, and does all the waiting for it on a thread of
// its own, so that its caller can give up on a frame. It never sends a frame twice. One thread at a
// time may call it, and any thread may call Cancel meanwhile.
class Connection {
 public:
  // `log` must outlive it.
  Connection(std::vector<std::string> addresses, ClientOptions options, OutageLog& log);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // The number of the stream that can take a frame now, counting from 1, or why there is none. For
  // lockstep, waits for a late answer and for the first round of attempts to connect.
  absl::StatusOr<uint64_t> Stream(ReplyDue due);

  // Takes the contents of `frame`. After a failure the server may or may not have taken it in, and
  // whatever it answers is dropped.
  absl::Status Decide(uint64_t stream, FrameData& frame, ReplyDue due, ReplyData& reply);

  // Goes out before the next frame.
  void Detach(std::string id);

  // Fills `slot` with the rules of this NPC, between frames. False if too many are asked
  // for already.
  bool FetchRules(const std::string& id, const std::shared_ptr<RulesSlot>& slot);

  // As RulesDecoder::Newest.
  std::shared_ptr<const NamedVersion> NewestVersion(const std::string& archetype) const {
    return decoder_.Newest(archetype);
  }

  // Waits until `call` has run on the stream's session, after the detaches asked for.
  absl::Status Call(const std::function<absl::Status(ClientSession&)>& call);

  // Ends the stream, and every attempt to open another.
  void Cancel();

 private:
  // Of the one frame or call that the caller has handed over.
  enum class Errand : uint8_t { kNone, kWaiting, kUnderWay, kDone };

  struct Fetch {
    std::string id;
    std::shared_ptr<RulesSlot> slot;
  };

  using Lock = std::unique_lock<std::mutex>;

  absl::Status Obstacle() const;
  void AwaitCalm(Lock& lock);
  absl::Status Run(Lock& lock, std::function<void(ClientSession&)> work, ReplyDue due);

  // These run on the connection's thread. They let go of the lock whenever they wait.
  void KeepConnected();
  // Returns once the stream is lost, or cannot be opened: whether it ever answered a frame or call.
  bool Serve(Lock& lock);
  bool ServeStream(ClientSession& session, Lock& lock);
  void FetchSomeRules(ClientSession& session, Lock& lock);

  const std::vector<std::string> addresses_;
  const ClientOptions options_;
  OutageLog& log_;
  const uint64_t client_;
  RulesDecoder decoder_;

  std::mutex mutex_;
  std::condition_variable for_thread_;
  std::condition_variable for_caller_;
  Link* link_ = nullptr;  // For Cancel.
  uint64_t stream_ = 0;
  absl::Status down_;       // Why there is no stream; OK while there is one.
  bool tried_all_ = false;  // Each address has had an attempt.
  bool late_ = false;       // The thread still waits for an answer that the caller gave up on.
  bool stopping_ = false;
  std::vector<std::string> detaches_;
  std::deque<Fetch> fetches_;
  Errand errand_ = Errand::kNone;
  std::function<void(ClientSession&)> work_;
  // The thread's while an errand is under way, and the caller's otherwise.
  FrameData frame_;
  ReplyData reply_;

  std::thread thread_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_CONNECTION_H_
