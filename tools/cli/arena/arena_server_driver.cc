#include "mhics/tools/cli/arena/arena_server_driver.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/client/client.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/tools/arena/variant_adapter.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::cli {
namespace {

using arena::BrainReport;
using arena::Driver;

constexpr std::chrono::seconds kTimeout(60);

absl::StatusOr<std::shared_ptr<const Archetype>> FetchArchetype(const Remote& server,
                                                                const v1::Attachment& npc) {
  ASSIGN_OR_RETURN(const AdminChannel connection, AdminChannel::Connect(server));
  v1::DecisionService::Stub stub(connection.channel());
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kTimeout);
  const auto stream = stub.Play(&context);

  v1::PlayRequest request;
  request.mutable_attach()->set_wait(true);
  *request.mutable_attach()->add_npcs() = npc;
  v1::PlayResponse response;
  const bool answered = stream->Write(request) && stream->Read(&response);
  const v1::AttachResponse& attached = response.attach();
  if (answered && attached.npcs_size() == 1) {
    // Only once this is answered is the brain sure to be free again.
    request.mutable_detach()->add_handles(attached.npcs(0).handle());
    v1::PlayResponse detached;
    if (stream->Write(request)) stream->Read(&detached);
  }
  stream->WritesDone();
  if (const grpc::Status status = stream->Finish(); !status.ok()) {
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  }
  if (attached.npcs_size() == 1 && attached.npcs(0).has_error()) {
    return ErrorFromProto(attached.npcs(0).error());
  }
  if (attached.archetypes().empty()) return absl::InternalError("the server sent no archetype");
  return ArchetypeFromProto(attached.archetypes(0).archetype());
}

// Whether the server's archetype of the same name has the perceptions, actions and motivations of
// `archetype`, and no others. A server shows an archetype only to those who attach a brain, so this
// attaches `id` for a moment, which makes it from `seed` if it is new.
absl::Status CheckServerArchetype(const Remote& server, const Archetype& archetype,
                                  const std::string& id, uint64_t seed) {
  v1::Attachment npc;
  npc.set_id(id);
  npc.set_archetype(archetype.spec().name);
  npc.set_seed(seed);
  const absl::StatusOr<std::shared_ptr<const Archetype>> served = FetchArchetype(server, npc);
  const std::string theirs = "the server's archetype " + Quoted(archetype.name());
  if (!served.ok()) {
    return {served.status().code(),
            absl::StrCat("cannot play with ", theirs, ": ", served.status().message())};
  }
  const auto fault = [&](const char* how, const absl::Status& status) {
    return absl::FailedPreconditionError(absl::StrCat(
        theirs, how, status.message(), " (to play a variant, give its file to --archetype too)"));
  };
  if (const absl::Status status = arena::CheckVariant(**served, archetype); !status.ok()) {
    return fault(" lacks what the arena needs: ", status);
  }
  if (const absl::Status status = arena::CheckVariant(archetype, **served); !status.ok()) {
    return fault(" asks for more than the arena has: ", status);
  }
  return absl::OkStatus();
}

Percept ToPercept(const PerceptionSpec& perception, double value) {
  if (perception.kind == PerceptionKind::kBool) return value != 0;
  if (perception.is_number()) return value;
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
      // Worlds send `rival` right after `own`.
      frame.Score(motivation, value, signals.values[++i]);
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
  if (seen.watch) frame.Watch();
  for (const auto& [action, target] : seen.did) frame.Did(spec.actions[action].name, target);
  if (seen.cohort) frame.Cohort(*seen.cohort);
  if (seen.won) frame.Outcome(*seen.won);
}

absl::Status AboutBrain(std::string_view id, const absl::Status& status) {
  return {status.code(), absl::StrCat("brain ", Quoted(id), ": ", status.message())};
}

class ServerDriver final : public Driver {
 public:
  ServerDriver(Client client, AdminChannel admin, bool shared,
               std::shared_ptr<const Archetype> archetype, std::vector<std::string> ids,
               std::optional<double> speed)
      : Driver(std::move(archetype)),
        client_(std::move(client)),
        admin_(std::move(admin)),
        shared_(shared),
        ids_(std::move(ids)),
        lives_(ids_.size()),
        speed_(speed) {}

  absl::Status CheckBrains(bool must_exist) {
    for (const std::string& id : BrainIds()) {
      const absl::StatusOr<v1::GetBrainResponse> brain = Get(id, /*top_rules=*/1);
      if (!brain.ok() && !absl::IsNotFound(brain.status())) return brain.status();
      // A refused archetype leaves a brain that has never played, which is as good as new. A
      // shared brain has no frames of its own to tell that by.
      if ((brain.ok() && (shared_ || brain->summary().has_last_time())) == must_exist) continue;
      return absl::FailedPreconditionError(
          must_exist ? "the server has no brain " + Quoted(id) +
                           " to continue; give the --id-prefix and seeds of the earlier run"
                     : "the server already has a brain " + Quoted(id) +
                           "; add --continue to play on with it, or choose another --id-prefix");
    }
    return absl::OkStatus();
  }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    if (shared_) RETURN_IF_ERROR(EndLives(observations));
    WaitFor(observations.front().time);
    time_ = observations.front().time;
    frame_.Begin(*time_);
    for (size_t i = 0; i < ids_.size(); ++i) {
      frame_.AddNpc(NpcId(i), archetype()->name());
      if (shared_ && observations[i].reset) frame_.ShareBrain(ids_.front());
      AddObservation(archetype()->spec(), observations[i], frame_);
    }
    RETURN_IF_ERROR(client_.Decide(frame_, reply_));
    for (size_t i = 0; i < ids_.size(); ++i) {
      const absl::Status status = Read(reply_.npcs()[i], decisions[i]);
      if (!status.ok()) return AboutBrain(ids_[i], status);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<BrainReport> Sample() override { return Get(ids_.front(), /*top_rules=*/1); }

  absl::StatusOr<std::vector<BrainReport>> Finish() override {
    RETURN_IF_ERROR(client_.Close());
    std::vector<BrainReport> known;
    for (const std::string& id : BrainIds()) {
      ASSIGN_OR_RETURN(known.emplace_back(), Get(id, /*top_rules=*/0));
    }
    return known;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::span<const std::string> BrainIds() const {
    return std::span(ids_).first(shared_ ? 1 : ids_.size());
  }
  std::string NpcId(size_t slot) const {
    return shared_ ? arena::LifeId(ids_[slot], lives_[slot]) : ids_[slot];
  }

  // A member whose slot is reset dies as of the last frame, and the next one takes its place.
  absl::Status EndLives(std::span<const Observation> observations) {
    if (!time_ || std::ranges::none_of(observations, &Observation::reset)) return absl::OkStatus();
    frame_.Begin(*time_);
    for (size_t i = 0; i < ids_.size(); ++i) {
      if (!observations[i].reset) continue;
      frame_.AddNpc(NpcId(i), archetype()->name()).Died();
      ++lives_[i];
    }
    RETURN_IF_ERROR(client_.Decide(frame_, reply_));
    for (const Reply::Npc& npc : reply_.npcs()) {
      if (!npc.status.ok()) return AboutBrain(ids_.front(), npc.status);
    }
    return absl::OkStatus();
  }

  // A match that has fallen behind does not hurry to catch up.
  void WaitFor(double time) {
    if (!speed_) return;
    const std::chrono::duration<double> pause((time - time_.value_or(0)) / *speed_);
    due_ = std::max(Clock::now(), due_ + std::chrono::ceil<Clock::duration>(pause));
    std::this_thread::sleep_until(due_);
  }

  // The server's archetype may differ from ours, and a world trusts what it is given.
  absl::StatusOr<ActionRef> Resolve(const Reply::Action& named) const {
    const std::optional<int> action = archetype()->FindAction(named.name);
    if (action && archetype()->spec().actions[*action].takes_target == named.target.has_value()) {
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

  Client client_;
  AdminChannel admin_;
  bool shared_;
  std::vector<std::string> ids_;
  std::vector<int> lives_;  // Ended in each slot.
  std::optional<double> speed_;
  std::optional<double> time_;  // Of the last frame.
  Clock::time_point due_;
  Frame frame_;
  Reply reply_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Driver>> ConnectServerDriver(
    const Remote& server, bool continue_brains, std::optional<double> speed, arena::BrainKind kind,
    const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
    const std::vector<std::string>& ids) {
  ASSIGN_OR_RETURN(AdminChannel admin, AdminChannel::Connect(server));
  ASSIGN_OR_RETURN(Client client, server.Connect({.seed = seed}));
  auto driver =
      std::make_unique<ServerDriver>(std::move(client), std::move(admin),
                                     kind == arena::BrainKind::kShared, archetype, ids, speed);
  RETURN_IF_ERROR(driver->CheckBrains(continue_brains));
  RETURN_IF_ERROR(CheckServerArchetype(server, *archetype, ids.front(), seed));
  return driver;
}

}  // namespace mhics::cli
