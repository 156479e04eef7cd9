#ifndef MHICS_SERVER_CLUSTER_CLAIMER_H_
#define MHICS_SERVER_CLUSTER_CLAIMER_H_

#include <chrono>
#include <cstdint>
#include <deque>
#include <future>
#include <map>
#include <thread>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/cluster/ownership_manager.h"
#include "mhics/server/cluster/peers.h"

namespace mhics {

// The thread that claims cold brains and loads them, in batches. A brain that another node has
// waits in a queue for that node, which holds up no other: the node is asked to hand it over, until
// it answers or its lease runs out. Any thread may call it.
class Claimer {
 public:
  using Clock = std::chrono::steady_clock;

  // A brain that cannot be had within `timeout` fails. The references must outlive it.
  Claimer(OwnershipManager& ownership, Claims& claims, Peers& peers, uint64_t incarnation,
          Clock::duration timeout, ClusterStats& stats);
  ~Claimer() { Close(); }

  void Enqueue(std::deque<Pin> cold);

  // Fails every load from now on. Hang the peers up too, for those that wait for one.
  void Refuse();
  // Also waits until none is left.
  void Close();

  // Sends guests' experience to their owners, renews their copies, and claims those that their
  // owners no longer need. Unless `all`, only for those that have experience enough. Waits for
  // other nodes, on the caller's thread.
  absl::Status RenewGuests(bool all);

 private:
  struct PendingClaim {
    Pin pin;
    Clock::time_point deadline;
    uint64_t epoch = 0;  // Of the claim in the way.
    ClaimRequest asked;
    absl::Status refusal;  // The answer to `asked`.
  };

  using Batch = std::vector<PendingClaim>;

  struct OwnerQueue {
    LiveNode node;
    std::deque<PendingClaim> waiting;
    Batch asked;
    std::future<void> asking;
  };

  struct Answer {
    uint64_t node = 0;
    absl::StatusOr<std::optional<v1::NodeReply>> reply;
  };

  void Run();
  void Attempt(Batch batch, bool refusing);
  void LoadGuests(const Batch& guests);
  void ClaimAndLoad(Batch batch);
  void Fail(const PendingClaim& pending, const absl::Status& why);
  void RequestHandOver(OwnerQueue& queue);
  void HandleAnswer(const Answer& answer);

  OwnershipManager& ownership_;
  Loader& loader_;
  Claims& claims_;
  Peers& peers_;
  const uint64_t incarnation_;
  const Clock::duration timeout_;
  ClusterStats& stats_;

  Mutex renewing_;
  Mutex mutex_;
  CondVar wake_;
  std::deque<std::deque<PendingClaim>> requests_
      ABSL_GUARDED_BY(mutex_);  // They take turns, a brain at a time.
  std::vector<Answer> answers_ ABSL_GUARDED_BY(mutex_);
  bool refusing_ ABSL_GUARDED_BY(mutex_) = false;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;

  std::map<uint64_t, OwnerQueue> queues_;  // By incarnation. Only the thread uses it.
  std::thread thread_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_CLAIMER_H_
