#include "mhics/tools/arena/experiment.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/brain_driver.h"
#include "mhics/tools/arena/interpreter.h"

namespace mhics::arena {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(200);

// Hands the matches out to any threads that call Work.
class Tournament {
 public:
  Tournament(const Experiment& experiment, std::shared_ptr<const Archetype> original)
      : experiment_(experiment),
        original_(std::move(original)),
        outcomes_(experiment.contenders.size(), std::vector<Outcome>(experiment.seeds)) {}

  int matches() const {
    return static_cast<int>(experiment_.contenders.size()) * experiment_.seeds;
  }
  double share_done() const {
    return static_cast<double>(played_seconds_) / experiment_.seconds / matches();
  }

  // Plays until no match is left. Only the first of all failures is returned.
  absl::Status Work() {
    for (int match = next_match_++; match < matches() && !failed_; match = next_match_++) {
      const int contender = match / experiment_.seeds;
      const int seed = match % experiment_.seeds;
      Outcome& outcome = outcomes_[contender][seed];
      outcome.seed = experiment_.first_seed + seed;
      absl::Status status = Play(experiment_.contenders[contender], outcome);
      if (!status.ok() && !failed_.exchange(true)) return status;
    }
    return absl::OkStatus();
  }

  // Once no thread works any more.
  Outcomes TakeOutcomes() { return std::move(outcomes_); }

 private:
  std::unique_ptr<Driver> ScriptedSide(const ScriptMaker& make, uint64_t seed) const {
    std::vector<std::unique_ptr<Script>> scripts(experiment_.task->npcs);
    for (int slot = 0; slot < std::ssize(scripts); ++slot) {
      scripts[slot] = make(seed, slot, experiment_.seconds);
    }
    return MakeScriptDriver(original_, std::move(scripts));
  }

  absl::StatusOr<std::unique_ptr<Driver>> MeasuredSide(const Contender& contender,
                                                       uint64_t seed) const {
    if (contender.script) return ScriptedSide(contender.script, seed);
    std::vector<std::string> ids(experiment_.task->npcs);
    for (size_t slot = 0; slot < ids.size(); ++slot) {
      ids[slot] = absl::StrCat(experiment_.id_prefix, "-", seed, "-", slot);
    }
    ASSIGN_OR_RETURN(std::unique_ptr<Driver> driver,
                     experiment_.make_driver
                         ? experiment_.make_driver(contender.archetype, seed, ids)
                         : MakeBrainDriver(contender.archetype, seed, ids));
    return Interpret(original_, std::move(driver), seed, experiment_.reward_scale);
  }

  absl::Status Play(const Contender& contender, Outcome& outcome) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Driver> measured, MeasuredSide(contender, outcome.seed));
    std::vector<Driver*> sides = {measured.get()};
    std::unique_ptr<Driver> opponent;
    if (experiment_.opponent != nullptr) {
      // With another seed, lest a script that meets itself make the same random choices.
      opponent = ScriptedSide(experiment_.opponent->make, ~outcome.seed);
      sides.push_back(opponent.get());
    }
    const std::unique_ptr<World> world =
        experiment_.task->make_world(outcome.seed, experiment_.seconds);
    MatchOptions options = {.seconds = experiment_.seconds,
                            .frames_per_second = experiment_.frames_per_second,
                            .progress = [this](int seconds) {
                              played_seconds_ += seconds;
                              return failed_ ? absl::CancelledError("another match failed")
                                             : absl::OkStatus();
                            }};
    std::optional<Reporter> reporter;
    if (experiment_.showcase && outcome.seed == experiment_.first_seed) {
      options.spectator = std::bind_front(
          &Reporter::Watch,
          &reporter.emplace(*experiment_.task, *world, *measured, experiment_.seconds));
    }
    ASSIGN_OR_RETURN(MatchResult match, PlayMatch(*experiment_.task, *world, sides, options));
    outcome.match = std::move(match);
    if (reporter) {
      ASSIGN_OR_RETURN(Showcase showcase, std::move(*reporter).Finish());
      outcome.showcase = std::move(showcase);
    }
    ASSIGN_OR_RETURN(std::vector<Knowledge> brains, measured->Finish());
    outcome.brains = std::move(brains);
    return absl::OkStatus();
  }

  const Experiment& experiment_;
  std::shared_ptr<const Archetype> original_;
  Outcomes outcomes_;  // Each is written by the one thread that plays its match.
  std::atomic<int> next_match_ = 0;
  std::atomic<int64_t> played_seconds_ = 0;
  std::atomic<bool> failed_ = false;
};

}  // namespace

absl::StatusOr<Outcomes> RunExperiment(const Experiment& experiment, int jobs,
                                       const std::function<void(double)>& progress) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Archetype> original,
                   TaskArchetype(*experiment.task));

  Tournament tournament(experiment, original);
  std::vector<std::future<absl::Status>> workers(std::min(jobs, tournament.matches()));
  for (std::future<absl::Status>& worker : workers) {
    worker = std::async(std::launch::async, &Tournament::Work, &tournament);
  }
  absl::Status status;
  for (std::future<absl::Status>& worker : workers) {
    while (worker.wait_for(kProgressInterval) == std::future_status::timeout) {
      if (progress) progress(tournament.share_done());
    }
    status.Update(worker.get());
  }
  if (!status.ok()) return status;
  return tournament.TakeOutcomes();
}

}  // namespace mhics::arena
