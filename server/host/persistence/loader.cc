#include "mhics/server/host/persistence/loader.h"

#include <future>
#include <utility>

#include "mhics/codec/wire/named_frame.h"

namespace mhics {

namespace {

void MergeClaimRequest(const ClaimRequest& request, ClaimRequest& all) {
  all.as_shared |= request.as_shared;
  if (request.as_shared || (all.take_over && !request.take_over)) return;
  all = {request.take_over, all.as_shared, request.client, request.sequence};
}

}  // namespace

Loader::Loader(int threads, Reader read, std::function<void(bool)> make_room, ClusterLink* cluster,
               ResidentTable& table, Spawner& spawner, Admitter& admitter, HostStats& stats,
               std::function<void(const std::string&)> warn)
    : read_(std::move(read)),
      make_room_(std::move(make_room)),
      cluster_(cluster),
      table_(table),
      spawner_(spawner),
      admitter_(admitter),
      stats_(stats),
      warn_(std::move(warn)) {
  if (cluster != nullptr) return;
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Run(); });
}

Loader::~Loader() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.SignalAll();
  for (std::thread& thread : threads_) thread.join();
}

void Loader::Enqueue(std::deque<Pin> cold) {
  if (cold.empty()) return;
  if (cluster_ != nullptr) {
    make_room_(/*may_wait=*/false);
    return cluster_->Load(std::move(cold));
  }
  {
    const MutexLock lock(mutex_);
    requests_.push_back(std::move(cold));
  }
  wake_.SignalAll();
}

void Loader::Run() {
  while (true) {
    Pin pin = Next();
    if (pin.resident() == nullptr) return;
    make_room_(/*may_wait=*/true);
    if (!id_locks_.BeginLoad(pin)) continue;
    Resident& resident = *pin.resident();
    Chain chain;
    Read read = read_(resident.id(), chain);
    if (read.ok() && *read) {
      const MutexLock lock(resident.mutex());
      resident.last_save().chain = std::move(chain);
    }
    Finish(resident, std::move(read));
  }
}

Pin Loader::Next() {
  const MutexLock lock(mutex_);
  while (!stopping_ && requests_.empty()) wake_.Wait(mutex_);
  if (requests_.empty()) return {};
  std::deque<Pin> request = std::move(requests_.front());
  requests_.pop_front();
  Pin pin = std::move(request.front());
  request.pop_front();
  if (!request.empty()) requests_.push_back(std::move(request));
  return pin;
}

std::vector<Pin> Loader::Reserve(std::span<const std::string_view> ids,
                                 std::span<const ClaimRequest> requests) {
  std::vector<Pin> pins(ids.size());
  std::deque<Pin> cold;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty() || !CheckNpcId(ids[i]).ok()) continue;
    Pin to_load;
    pins[i] = table_.Acquire(ids[i], to_load);
    if (to_load.resident() != nullptr) cold.push_back(std::move(to_load));
    if (cluster_ == nullptr) continue;
    Resident& resident = *pins[i].resident();
    const MutexLock lock(resident.mutex());
    MergeClaimRequest(requests.empty() ? ClaimRequest() : requests[i],
                      resident.ownership().request);
  }
  Enqueue(std::move(cold));
  return pins;
}

void Loader::Finish(Resident& resident, Read read) {
  if (!read.ok()) {
    table_.Forget(resident);
    if (!absl::IsAlreadyExists(read.status())) ++stats_.load_failures;
    // A game asks again with every frame. A cluster reports its outages itself.
    if (absl::IsDataLoss(read.status()) ? damaged_.Add(resident.id(), read.status())
                                        : cluster_ == nullptr) {
      warn_(std::string(read.status().message()));
    }
  } else {
    damaged_.Remove(resident.id());
    if (std::optional<VersionedBrain>& stored = *read; stored) spawner_.Reshare(*stored);
  }
  std::vector<LoadWaiter> waiters;  // Outlives the lock, as it calls back.
  const MutexLock lock(resident.mutex());
  waiters = resident.EndLoading();
  if (!read.ok()) {
    resident.set_fault(read.status());
  } else if (std::optional<VersionedBrain>& stored = *read; stored) {
    resident.SetBrain(*std::move(stored));
    ++stats_.loaded;
  }
  if (const Claim* claim = resident.claim(); claim != nullptr) {
    const auto version =
        admitter_.VersionFor(resident, nullptr, "", claim->version->archetype->name());
    if (version.ok()) {
      admitter_.Admit(resident, nullptr, **version, claim->seed);
    } else {
      resident.Revoke(version.status());
    }
  }
  id_locks_.EndLoad(resident.id());
}

void WhenLoaded(std::span<const Pin> pins, std::function<void()> done) {
  const LoadWaiter waiter(nullptr, [done = std::move(done)](void*) { done(); });
  for (const Pin& pin : pins) {
    if (pin.resident() == nullptr) continue;
    Resident& resident = *pin.resident();
    const MutexLock lock(resident.mutex());
    if (resident.loading()) resident.AddWaiter(waiter);
  }
}

void AwaitLoads(std::span<const Pin> pins) {
  const auto loaded = std::make_shared<std::promise<void>>();
  WhenLoaded(pins, [loaded] { loaded->set_value(); });
  loaded->get_future().wait();
}

}  // namespace mhics
