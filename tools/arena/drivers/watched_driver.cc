#include "mhics/tools/arena/drivers/watched_driver.h"

#include <google/protobuf/util/json_util.h>

#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics::arena {
namespace {

class WatchedDriver final : public Driver {
 public:
  WatchedDriver(std::unique_ptr<Driver> script, std::unique_ptr<Driver> watcher)
      : Driver(script->archetype()), script_(std::move(script)), watcher_(std::move(watcher)) {}

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    RETURN_IF_ERROR(script_->Decide(observations, decisions));
    std::vector<Observation> shown(observations.begin(), observations.end());
    std::vector<std::vector<ActionRef>> did(shown.size());
    for (size_t npc = 0; npc < shown.size(); ++npc) {
      for (const ChosenAction& chosen : decisions[npc].actions) did[npc].push_back(chosen.ref);
      shown[npc].watch = true;
      shown[npc].did = did[npc];
    }
    std::vector<Decision> ignored(shown.size());
    return watcher_->Decide(shown, ignored);
  }

  absl::StatusOr<BrainReport> Sample() override { return watcher_->Sample(); }
  absl::StatusOr<std::vector<BrainReport>> Finish() override { return watcher_->Finish(); }

 private:
  std::unique_ptr<Driver> script_;
  std::unique_ptr<Driver> watcher_;
};

class LogWriter final : public Driver {
 public:
  LogWriter(std::shared_ptr<const Archetype> archetype, std::vector<std::string> ids,
            std::ostream& log)
      : Driver(std::move(archetype)), ids_(std::move(ids)), log_(log) {}

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> /*decisions*/) override {
    v1::DecideRequest frame;
    frame.set_time(observations.front().time);
    for (size_t npc = 0; npc < observations.size(); ++npc) {
      WriteNpcFrame(observations[npc], *archetype(), *frame.add_npcs());
      frame.mutable_npcs()->rbegin()->set_id(ids_[npc]);
    }
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
    std::string line;
    const bool printed = google::protobuf::util::MessageToJsonString(frame, &line, options).ok();
    if (printed && log_ << line << '\n') return absl::OkStatus();
    return absl::UnavailableError("cannot write the log");
  }

 private:
  std::vector<std::string> ids_;
  std::ostream& log_;
};

}  // namespace

std::unique_ptr<Driver> MakeWatchedDriver(std::unique_ptr<Driver> script,
                                          std::unique_ptr<Driver> watcher) {
  return std::make_unique<WatchedDriver>(std::move(script), std::move(watcher));
}

std::unique_ptr<Driver> MakeLogWriter(std::shared_ptr<const Archetype> archetype,
                                      std::vector<std::string> ids, std::ostream& log) {
  return std::make_unique<LogWriter>(std::move(archetype), std::move(ids), log);
}

}  // namespace mhics::arena
