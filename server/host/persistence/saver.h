#ifndef MHICS_SERVER_HOST_PERSISTENCE_SAVER_H_
#define MHICS_SERVER_HOST_PERSISTENCE_SAVER_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "absl/status/status.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/residents/cluster_link.h"
#include "mhics/server/host/residents/resident.h"
#include "mhics/server/host/residents/resident_table.h"
#include "mhics/storage/store.h"

namespace mhics {

// Is told, on any thread, of what the server has changed unasked: in which `call` of the audit log,
// of which brain, and in words.
using Announce =
    std::function<void(const char* call, const std::string& brain, const std::string& event)>;

// By how many seconds the stored time of a brain's last use may lag while it does not change.
double UseLag(const ArchetypeSpec& spec);

// Write-behind. Brains in use are spread over slices, one of which comes due at a time, and the
// changed brains of a slice go out in synced group commits. A frame therefore only counts a change:
// it queues nothing. A brain whose commit failed is tried again every second.
//
// One thread makes every write, encoding each brain just before, so an older state can never land
// on top of a newer one. Any thread may call the methods, holding no Resident's lock.
class Saver {
 public:
  using Clock = std::chrono::steady_clock;
  using Done = std::function<void(const absl::Status&)>;

  // `cluster`, if set, takes the writes in place of `store`. `announce` hears of brains' adoptions.
  Saver(Store& store, ClusterLink* cluster, ResidentTable& table, HostStats& stats,
        Clock::duration interval, std::function<void(const std::string&)> warn, Announce announce);
  // Finishes what SaveNow was asked for, and saves nothing else.
  ~Saver();

  // Saves this brain once an interval, until it is both out of play and saved.
  void Watch(const std::shared_ptr<Resident>& resident);

  // Calls `done`, if set, once these brains' changes so far are on disk or have failed to get
  // there: at once if there are none, otherwise on the saver's thread.
  void SaveNow(Residents residents, Done done);
  absl::Status SaveAndWait(Residents residents);

  // Held during each commit, so holding it pauses the saver. Whoever replaces resident brains holds
  // it from before their commit until memory agrees with it.
  Mutex& commit_mutex() { return writing_; }

 private:
  static constexpr size_t kSlices = 16;
  // A round of all slices leaves this many slices' time of its interval to the disk.
  static constexpr size_t kSpareSlices = 2;

  struct Request {
    Residents residents;
    Done done;
  };

  void Run();
  void Serve(const std::vector<Request>& requests);
  void SaveSlices(size_t first, size_t count);
  void PutBack(size_t slice, Residents due, std::optional<Clock::time_point> saved_until);
  void PublishSavedUntil() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Retry();
  absl::Status Save(std::span<const std::shared_ptr<Resident>> residents, bool periodic);
  absl::Status Commit(std::span<const CopyMark> marks, std::span<const Change> changes);

  Store& store_;
  ClusterLink* const cluster_;
  ResidentTable& table_;
  HostStats& stats_;
  const Clock::duration slice_time_;
  const std::function<void(const std::string&)> warn_;
  const Announce announce_;

  Mutex writing_;
  Mutex mutex_;
  CondVar wake_;
  std::array<Residents, kSlices> slices_ ABSL_GUARDED_BY(mutex_);
  // By slice: its changes from before then are on disk. Unset while it has no brains.
  std::array<std::optional<Clock::time_point>, kSlices> saved_until_ ABSL_GUARDED_BY(mutex_);
  size_t watches_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<Request> requests_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  // Only the thread uses these.
  Residents retries_;
  std::unordered_set<const Resident*> retrying_;  // The same, to look up.
  Clock::time_point retry_at_ = Clock::time_point::max();

  std::thread thread_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_PERSISTENCE_SAVER_H_
