#ifndef MHICS_CLIENT_PIPELINE_H_
#define MHICS_CLIENT_PIPELINE_H_

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/client/decider.h"
#include "mhics/client/frame_data.h"

namespace mhics::internal {

// Keeps the decider's waiting off the game's thread, by running it on a worker. Only the game's
// thread calls this, so once the worker is idle that thread can borrow the decider, and a lockstep
// frame costs no hop between threads. The lock is never held for more than a swap.
class ClientPipeline {
 public:
  ClientPipeline(std::unique_ptr<Decider> decider, const ClientOptions& options);
  ~ClientPipeline();

  // As in Client.
  absl::Status Submit(FrameData& frame);
  bool Poll(ReplyData& reply);
  void Detach(std::string_view id);
  absl::Status Decide(const FrameData& frame, ReplyData& reply);
  absl::Status Explain(std::string_view id, v1::Explanation& explanation);
  absl::Status Flush();
  absl::Status Close();

 private:
  // A frame; or, if `detach` is not empty, NPCs to give up.
  struct Job {
    FrameData frame;
    SteadyTime due;
    ReplyData reply;
    std::vector<std::string> detach;
  };

  void Work();
  template <typename Function>
  absl::Status Borrow(Function function);

  const std::unique_ptr<Decider> decider_;

  // The game's thread alone uses these.
  const int max_frames_in_flight_;
  const std::chrono::milliseconds reply_deadline_;
  int frames_in_flight_ = 0;
  std::vector<std::unique_ptr<Job>> spare_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable idle_;
  std::deque<std::unique_ptr<Job>> queued_;
  std::deque<std::unique_ptr<Job>> answered_;
  bool working_ = false;
  bool stopping_ = false;
  absl::Status failure_;  // The decider's, as of its last call.

  std::thread worker_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_PIPELINE_H_
