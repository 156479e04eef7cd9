#ifndef MHICS_SERVER_HOST_LOADER_H_
#define MHICS_SERVER_HOST_LOADER_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "mhics/server/host/resident_table.h"

namespace mhics {

// The threads that read cold brains. Requests take turns, a brain at a time, so a zone that
// attaches thousands does not hold up another's one. Any thread may call it.
class Loader {
 public:
  Loader(int threads, std::function<void(Pin)> load);
  // Finishes the queued loads.
  ~Loader();

  void Enqueue(std::deque<Pin> request);

 private:
  void Run();
  // Empty when it is time to stop.
  Pin Next();

  const std::function<void(Pin)> load_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::deque<Pin>> requests_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_LOADER_H_
