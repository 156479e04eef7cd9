#include "mhics/server/host/storage_watch.h"

#include <utility>

namespace mhics {
namespace {

constexpr std::chrono::milliseconds kCheckPause(250);
constexpr std::chrono::seconds kProbePause(1);

// After a snapshot or a patch has failed, nothing else may write for hours.
void TryToWrite(Store& store) {
  if (store.Stats().write_failing) store.Commit({}).IgnoreError();
}

}  // namespace

StorageWatch::StorageWatch(Host& host, std::function<void(bool)> report)
    : host_(host),
      report_(std::move(report)),
      checks_(kCheckPause, [this] { Check(); }),
      probes_(kProbePause, [this] { TryToWrite(host_.store()); }) {}

void StorageWatch::Check() {
  const bool failing = host_.StorageFailing();
  if (std::exchange(failing_, failing) != failing) report_(failing);
}

}  // namespace mhics
