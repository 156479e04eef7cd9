#include "mhics/server/host/storage_watch.h"

#include <utility>

namespace mhics {
namespace {

constexpr std::chrono::milliseconds kLookPause(250);
constexpr std::chrono::seconds kTrialPause(1);

// After a snapshot or a patch has failed, nothing else may write for hours.
void TryToWrite(Store& store) {
  if (store.Stats().write_failing) store.Commit({}).IgnoreError();
}

}  // namespace

StorageWatch::StorageWatch(Host& host, std::function<void(bool)> report)
    : host_(host),
      report_(std::move(report)),
      looks_(kLookPause, [this] { Look(); }),
      trials_(kTrialPause, [this] { TryToWrite(host_.store()); }) {}

void StorageWatch::Look() {
  const bool failing = host_.StorageFailing();
  if (std::exchange(failing_, failing) != failing) report_(failing);
}

}  // namespace mhics
