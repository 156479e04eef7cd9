#include "mhics/server/host/loader.h"

#include <utility>

namespace mhics {

Loader::Loader(int threads, std::function<void(Pin)> load) : load_(std::move(load)) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Run(); });
}

Loader::~Loader() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Loader::Enqueue(std::deque<Pin> request) {
  if (request.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    requests_.push_back(std::move(request));
  }
  wake_.notify_all();
}

void Loader::Run() {
  while (true) {
    Pin pin = Next();
    if (pin.resident() == nullptr) return;
    load_(std::move(pin));
  }
}

Pin Loader::Next() {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [this] { return stopping_ || !requests_.empty(); });
  if (requests_.empty()) return {};
  std::deque<Pin> request = std::move(requests_.front());
  requests_.pop_front();
  Pin pin = std::move(request.front());
  request.pop_front();
  if (!request.empty()) requests_.push_back(std::move(request));
  return pin;
}

}  // namespace mhics
