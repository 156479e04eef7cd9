#ifndef MHICS_SERVER_CLUSTER_CLAIMER_H_
#define MHICS_SERVER_CLUSTER_CLAIMER_H_

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "mhics/server/cluster/custodian.h"
#include "mhics/server/cluster/peers.h"

namespace mhics {

// The thread that claims cold brains and loads them, in batches. A brain that another node has
// waits in that node's line, which holds up no other: the node is asked to hand it over, until it
// answers or its lease runs out. Any thread may call it.
class Claimer {
 public:
  using Clock = std::chrono::steady_clock;

  // A brain that cannot be had within `patience` fails. The references must outlive it.
  Claimer(Custodian& custodian, Claims& claims, Peers& peers, uint64_t incarnation,
          Clock::duration patience, ClusterStats& stats);
  ~Claimer() { Close(); }

  void Enqueue(std::deque<Pin> cold);

  // Fails every load from now on. Hang the peers up too, for those that wait in a line.
  void Refuse();
  // Also waits until none is left.
  void Close();

  // Renews the guests' copies, and claims those that their owners no longer need. Waits for other
  // nodes, on the caller's thread.
  absl::Status RenewGuests();

 private:
  struct Wanted {
    Pin pin;
    Clock::time_point deadline;
    uint64_t epoch = 0;  // Of the claim in the way.
    Wish asked;
    absl::Status refusal;  // The answer to `asked`.
  };

  using Batch = std::vector<Wanted>;

  struct Line {
    LiveNode node;
    std::deque<Wanted> waiting;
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
  void Fail(const Wanted& wanted, const absl::Status& why);
  void Ask(Line& line);
  void Hear(const Answer& answer);

  Custodian& custodian_;
  Claims& claims_;
  Peers& peers_;
  const uint64_t incarnation_;
  const Clock::duration patience_;
  ClusterStats& stats_;

  std::mutex renewing_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::deque<Wanted>> requests_;  // They take turns, a brain at a time.
  std::vector<Answer> answers_;
  bool refusing_ = false;
  bool closing_ = false;

  std::map<uint64_t, Line> lines_;  // By incarnation. Only the thread uses it.
  std::thread thread_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_CLAIMER_H_
