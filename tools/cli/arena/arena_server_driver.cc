#include "mhics/tools/cli/arena/arena_server_driver.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/client/client.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/arena/arena_server_archetype.h"
#include "mhics/tools/cli/remote/admin_channel.h"

namespace mhics::cli {
namespace {

using arena::Driver;
using arena::Knowledge;

Percept ToPercept(const PerceptionSpec& perception, double value) {
  if (perception.kind == PerceptionKind::kBool) return value != 0;
  if (perception.kind == PerceptionKind::kBands) return value;
  return perception.values[static_cast<size_t>(value)].name;
}

void AddSignals(const ArchetypeSpec& spec, const Readings& signals, Frame& frame) {
  for (size_t i = 0; i < signals.keys.size(); ++i) {
    const uint32_t key = signals.keys[i];
    const std::string& motivation = spec.motivations[key / kSignalFields].name;
    const double value = signals.values[i];
    if (static_cast<SignalField>(key % kSignalFields) == SignalField::kNeed) {
      frame.Need(motivation, value);
    } else if (i + 1 < signals.keys.size() && signals.keys[i + 1] == key + 1) {
      frame.Score(motivation, value,
                  signals.values[++i]);  // Worlds send `rival` right after `own`.
    } else {
      frame.Score(motivation, value);
    }
  }
}

void AddObservation(const ArchetypeSpec& spec, const Observation& seen, Frame& frame) {
  if (seen.reset) frame.Reset();
  for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
    const PerceptionSpec& perception = spec.perceptions[seen.perceptions.keys[i]];
    frame.Perceive(perception.name, ToPercept(perception, seen.perceptions.values[i]));
  }
  AddSignals(spec, seen.signals, frame);
  size_t entry = 0;
  for (size_t target = 0; target < seen.targets.size(); ++target) {
    frame.AddTarget(seen.targets[target]);
    for (const size_t end = entry + seen.target_sizes[target]; entry < end; ++entry) {
      const PerceptionSpec& perception =
          spec.target_perceptions[seen.target_perceptions.keys[entry]];
      frame.PerceiveTarget(perception.name,
                           ToPercept(perception, seen.target_perceptions.values[entry]));
    }
  }
  for (const auto& [action, target] : seen.unavailable)
    frame.Unavailable(spec.actions[action].name, target);
  for (const auto& [action, target] : seen.finished)
    frame.Finished(spec.actions[action].name, target);
  for (const auto& [action, target] : seen.refused)
    frame.Refused(spec.actions[action].name, target);
}

absl::Status AboutBrain(std::string_view id, const absl::Status& status) {
  return {status.code(), absl::StrCat("brain ", Quoted(id), ": ", status.message())};
}

class ServerDriver final : public Driver {
 public:
  ServerDriver(Client client, AdminChannel admin, std::shared_ptr<const Archetype> archetype,
               std::vector<std::string> ids, std::optional<double> speed)
      : client_(std::move(client)),
        admin_(std::move(admin)),
        archetype_(std::move(archetype)),
        ids_(std::move(ids)),
        speed_(speed) {}

  absl::Status CheckBrains(bool must_exist) {
    for (const std::string& id : ids_) {
      const absl::StatusOr<v1::GetBrainResponse> brain = Get(id, /*top_rules=*/1);
      if (!brain.ok() && !absl::IsNotFound(brain.status())) return brain.status();
      // A refused archetype leaves a brain that has never played, which is as good as new.
      if ((brain.ok() && brain->summary().has_last_time()) == must_exist) continue;
      return absl::FailedPreconditionError(
          must_exist ? "the server has no brain " + Quoted(id) +
                           " to continue; give the --id-prefix and seeds of the earlier run"
                     : "the server already has a brain " + Quoted(id) +
                           "; add --continue to play on with it, or choose another --id-prefix");
    }
    return absl::OkStatus();
  }

  const std::shared_ptr<const Archetype>& archetype() const override { return archetype_; }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    WaitFor(observations.front().time);
    frame_.Begin(observations.front().time);
    for (size_t i = 0; i < ids_.size(); ++i) {
      AddObservation(archetype_->spec(), observations[i],
                     frame_.AddNpc(ids_[i], archetype_->name()));
    }
    absl::Status status = client_.Decide(frame_, reply_);
    for (size_t i = 0; i < ids_.size() && status.ok(); ++i) {
      status = Read(reply_.npcs()[i], decisions[i]);
      if (!status.ok()) status = AboutBrain(ids_[i], status);
    }
    return status;
  }

  absl::StatusOr<std::vector<arena::Intensity>> Intensities() override {
    ASSIGN_OR_RETURN(const v1::GetBrainResponse response, Get(ids_.front(), /*top_rules=*/1));
    std::vector<arena::Intensity> intensities;
    for (const MotivationSpec& motivation : archetype_->spec().motivations) {
      for (const v1::MotivationReport& report : response.motivations()) {
        if (report.name() != motivation.name) continue;
        intensities.push_back(arena::IntensityOf(motivation, report.personality(), report.value()));
      }
    }
    return intensities;
  }

  absl::StatusOr<std::vector<Knowledge>> Finish() override {
    RETURN_IF_ERROR(client_.Close());
    std::vector<Knowledge> known;
    for (const std::string& id : ids_) {
      ASSIGN_OR_RETURN(Knowledge brain, Fetch(id));
      known.push_back(std::move(brain));
    }
    return known;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A match that has fallen behind does not hurry to catch up.
  void WaitFor(double time) {
    if (!speed_) return;
    const std::chrono::duration<double> pause((time - std::exchange(time_, time)) / *speed_);
    due_ = std::max(Clock::now(), due_ + std::chrono::ceil<Clock::duration>(pause));
    std::this_thread::sleep_until(due_);
  }

  // The server's archetype may differ from ours, and a world trusts what it is given.
  absl::StatusOr<ActionRef> Resolve(const Reply::Action& named) const {
    const std::optional<int> action = archetype_->FindAction(named.name);
    if (action && archetype_->spec().actions[*action].takes_target == named.target.has_value()) {
      return ActionRef{*action, named.target};
    }
    return absl::FailedPreconditionError("the task has no action like the server's " +
                                         Quoted(named.name));
  }

  absl::Status Read(const Reply::Npc& npc, Decision& decision) const {
    decision.actions.clear();
    decision.stopped.clear();
    for (const Reply::Action& named : npc.actions) {
      ASSIGN_OR_RETURN(const ActionRef action, Resolve(named));
      decision.actions.push_back({.ref = action, .started = named.started});
    }
    for (const Reply::Action& named : npc.stopped) {
      ASSIGN_OR_RETURN(const ActionRef action, Resolve(named));
      decision.stopped.push_back(action);
    }
    return npc.status;
  }

  absl::StatusOr<v1::GetBrainResponse> Get(const std::string& id, uint32_t top_rules) const {
    v1::GetBrainRequest request;
    request.set_id(id);
    request.set_top_rules(top_rules);
    absl::StatusOr<v1::GetBrainResponse> response = admin_.GetBrain(request);
    if (!response.ok()) return AboutBrain(id, response.status());
    return response;
  }

  absl::StatusOr<Knowledge> Fetch(const std::string& id) const {
    ASSIGN_OR_RETURN(const v1::GetBrainResponse response, Get(id, /*top_rules=*/0));
    Knowledge brain = {.id = id};
    for (const v1::MotivationReport& motivation : response.motivations()) {
      brain.motivations.push_back({.name = motivation.name()});
      for (const v1::RuleReport& rule : motivation.rules()) {
        brain.motivations.back().rules.push_back(
            {.text = rule.text(),
             .action = rule.action(),
             .strength = rule.strength(),
             .use = rule.use(),
             .eval = rule.eval(),
             .authored = rule.origin() != v1::RuleSpec::ORIGIN_DISCOVERED,
             .name = rule.name()});
      }
    }
    return brain;
  }

  Client client_;
  AdminChannel admin_;
  std::shared_ptr<const Archetype> archetype_;
  std::vector<std::string> ids_;
  std::optional<double> speed_;
  double time_ = 0;  // Of the last frame.
  Clock::time_point due_;
  Frame frame_;
  Reply reply_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Driver>> ConnectServerDriver(
    const Remote& server, bool continue_brains, std::optional<double> speed,
    const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
    const std::vector<std::string>& ids) {
  ASSIGN_OR_RETURN(AdminChannel admin, AdminChannel::Connect(server));
  ASSIGN_OR_RETURN(Client client, server.Connect({.seed = seed}));
  auto driver =
      std::make_unique<ServerDriver>(std::move(client), std::move(admin), archetype, ids, speed);
  absl::Status status = driver->CheckBrains(continue_brains);
  if (status.ok()) status = CheckServerArchetype(server, *archetype, ids.front(), seed);
  if (!status.ok()) return status;
  return driver;
}

}  // namespace mhics::cli
