#include "mhics/tools/arena/experiment.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/drivers/team_driver.h"
#include "mhics/tools/arena/drivers/watched_driver.h"
#include "mhics/tools/arena/recorder.h"
#include "mhics/tools/arena/variant_adapter.h"

namespace mhics::arena {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(200);

absl::Status PlaySeed(const Experiment& experiment, const Contender& contender,
                      MatchOptions options, Outcome& outcome) {
  const Task& task = *experiment.task;
  ASSIGN_OR_RETURN(const auto measured, MakeSide(experiment, contender, outcome.seed));
  std::vector<Driver*> sides = {measured.get()};
  std::unique_ptr<Driver> opponent;
  if (experiment.opponent != nullptr) {
    // With another seed, so that a script that meets itself makes other random choices.
    opponent = MakeScriptDriver(experiment.originals.front(), experiment.opponent->make,
                                ~outcome.seed, task.npcs, experiment.seconds);
    sides.push_back(opponent.get());
  }
  const std::unique_ptr<World> world = task.make_world(outcome.seed, experiment.seconds);
  std::optional<MatchRecorder> recorder;
  if (experiment.record && outcome.seed == experiment.first_seed) {
    recorder.emplace(task, *world, *measured, experiment.seconds);
    options.observer = std::bind_front(&MatchRecorder::Record, &*recorder);
  }
  ASSIGN_OR_RETURN(outcome.match, PlayMatch(task, *world, sides, options));
  ASSIGN_OR_RETURN(outcome.brains, measured->Finish());
  outcome.exports = measured->Export();
  if (!recorder) return absl::OkStatus();
  ASSIGN_OR_RETURN(auto recording, std::move(*recorder).Finish(outcome.seed, outcome.brains));
  outcome.recording = std::make_shared<nlohmann::ordered_json>(std::move(recording));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Driver>> MakeSide(const Experiment& experiment,
                                                 const Contender& contender, uint64_t seed) {
  const Task& task = *experiment.task;
  const int roles = static_cast<int>(experiment.originals.size());
  const int npcs = task.npcs / roles;
  std::vector<std::unique_ptr<Driver>> drivers;
  for (int role = 0; role < roles; ++role) {
    const std::shared_ptr<const Archetype>& original = experiment.originals[role];
    const int first = role * npcs;
    const auto script_driver = [&](const ScriptMaker& script) {
      const auto make = [&](uint64_t own_seed, int slot, int seconds) {
        return script(own_seed, first + slot, seconds);
      };
      return MakeScriptDriver(original, make, seed, npcs, experiment.seconds);
    };
    if (contender.script) {
      drivers.push_back(script_driver(contender.script));
      continue;
    }
    std::vector<std::string> ids(npcs);
    for (int slot = 0; slot < npcs; ++slot) {
      ids[slot] = absl::StrCat(experiment.id_prefix, "-", seed, "-", first + slot);
    }
    ASSIGN_OR_RETURN(auto brains,
                     experiment.make_driver(task.brains, contender.archetypes[role], seed, ids));
    ASSIGN_OR_RETURN(drivers.emplace_back(),
                     AdaptVariant(original, std::move(brains), seed, experiment.reward_scale));
    if (experiment.watched) {
      drivers.back() = MakeWatchedDriver(script_driver(task.reference), std::move(drivers.back()));
    }
  }
  return roles == 1 ? std::move(drivers.front()) : MakeTeamDriver(std::move(drivers));
}

absl::StatusOr<Outcomes> RunExperiment(const Experiment& experiment, int jobs,
                                       const std::function<void(double)>& progress) {
  const int matches = static_cast<int>(experiment.contenders.size()) * experiment.seeds;
  // Each is written by the one thread that plays its match.
  Outcomes outcomes(experiment.contenders.size(), std::vector<Outcome>(experiment.seeds));
  std::atomic<int> next_match = 0;
  std::atomic<int64_t> played_seconds = 0;
  std::atomic<bool> failed = false;
  MatchOptions options = {.seconds = experiment.seconds,
                          .frames_per_second = experiment.frames_per_second};
  options.progress = [&](int seconds) {
    played_seconds += seconds;
    return failed ? absl::CancelledError("another match failed") : absl::OkStatus();
  };
  // Plays until no match is left. Only the first of all failures is returned.
  const auto work = [&] {
    for (int match = next_match++; match < matches && !failed; match = next_match++) {
      const int contender = match / experiment.seeds;
      Outcome& outcome = outcomes[contender][match % experiment.seeds];
      outcome.seed = experiment.first_seed + match % experiment.seeds;
      absl::Status status =
          PlaySeed(experiment, experiment.contenders[contender], options, outcome);
      if (!status.ok() && !failed.exchange(true)) return status;
    }
    return absl::OkStatus();
  };

  std::vector<std::future<absl::Status>> workers(std::min(jobs, matches));
  for (std::future<absl::Status>& worker : workers) worker = std::async(std::launch::async, work);
  absl::Status status;
  for (std::future<absl::Status>& worker : workers) {
    while (worker.wait_for(kProgressInterval) == std::future_status::timeout) {
      if (progress) progress(static_cast<double>(played_seconds) / experiment.seconds / matches);
    }
    status.Update(worker.get());
  }
  RETURN_IF_ERROR(status);
  return outcomes;
}

}  // namespace mhics::arena
