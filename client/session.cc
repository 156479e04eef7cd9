#include "mhics/client/session.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/blackboard_proto.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/last_input.h"
#include "mhics/engine/step.h"

namespace mhics::internal {

ClientSession::ClientSession(Kind kind, std::vector<std::string> addresses,
                             const ClientOptions& options)
    : kind_(kind),
      options_(options),
      in_process_(options),
      log_(options.log),
      connector_(std::move(addresses), options, log_),
      newcomers_allowed_(kMostNewcomers) {
  if (kind_ == Kind::kStart) connector_.KeepConnected();
}

void ClientSession::Decide(const FrameData& frame, SteadyTime due, ReplyData& reply) {
  reply.Begin(frame);
  reply.status = kind_ == Kind::kStart && !failure_.ok() ? failure_ : frame.Check();
  if (!reply.status.ok()) return reply.npcs.clear();
  ++frames_;
  time_ = frame.time();
  AdmitAll(frame, reply);

  const absl::Status outage = kind_ == Kind::kInProcess ? failure_ : AskServer(due, reply);
  DropStreamIfFailed();
  if (kind_ == Kind::kConnect) failure_.Update(outage);  // It has no brains to fall back on.
  if (kind_ == Kind::kStart && !absl::IsCancelled(outage)) log_.RecordFrame(outage);
  reply.status = failure_;
  for (Pending& entry : pending_) {
    if (entry.npc == nullptr) continue;
    const NpcEntry& npc = *entry.npc;
    Reply::Npc& answer = reply.npcs[entry.position];
    if (kind_ == Kind::kStart) {
      answer.status = DecideByFallback(entry, reply);
      answer.local = answer.status.ok();
      if (answer.local) reply.local_cause.Update(outage.ok() ? npc.refusal : outage);
    } else {
      answer.status = failure_.ok() ? DecideLocally(entry, /*replay=*/false, reply) : failure_;
    }
  }
  if (reply.local_cause.ok() && std::ranges::any_of(reply.npcs, &Reply::Npc::local)) {
    reply.local_cause = absl::UnavailableError("brains are still being read or attached");
  }
  ForgetDeadAndUnused(frame, reply);
  reply.Finish();
  // Here too, as a game in lockstep may leave the worker no idle moment.
  if (has_background_work()) stream_->StartBackgroundWork();
}

NpcEntry* ClientSession::Find(std::string_view id) const {
  const auto found = npcs_.find(absl::string_view(id.data(), id.size()));
  return found == npcs_.end() ? nullptr : found->second.get();
}

// A large world's table is in no cache, so each step runs a few NPCs ahead of the next.
void ClientSession::AdmitAll(const FrameData& frame, ReplyData& reply) {
  pending_.clear();
  found_.clear();
  for (size_t i = 0; i < frame.size(); ++i) {
    while (found_.size() < std::min(frame.size(), i + kLookAhead)) {
      const std::string_view later = frame.id(std::min(frame.size() - 1, i + 2 * kLookAhead));
      npcs_.prefetch(absl::string_view(later.data(), later.size()));
      if (const NpcEntry* npc = found_.emplace_back(Find(frame.id(found_.size())))) npc->Prefetch();
    }
    const absl::StatusOr<NpcEntry*> npc = Admit(frame, i, found_[i]);
    if (!npc.ok()) {
      reply.npcs[i].status = npc.status();
      continue;
    }
    Pending& entry = pending_.emplace_back(
        Pending{*npc, i, frame.archetype(i), frame.facts(i), frame.npc(i).died});
    entry.repeats =
        !entry.died && entry.npc->quiet.Covers(entry.facts, time_) &&
        (entry.archetype.empty() || entry.archetype == entry.npc->version->archetype->name());
  }
}

absl::StatusOr<NpcEntry*> ClientSession::Admit(const FrameData& frame, size_t position,
                                               NpcEntry* found) {
  const std::string_view id = frame.id(position);
  const std::string_view archetype = frame.archetype(position);
  const std::string_view shared_brain = frame.shared_brain(position);
  NpcEntry* npc = found != nullptr ? found : Find(id);
  if (npc == nullptr) {
    RETURN_IF_ERROR(CheckNpcId(id));
    auto added = std::make_unique<NpcEntry>();
    added->id = id;
    added->take_over = options_.take_over;
    if (kind_ == Kind::kStart) {
      ASSIGN_OR_RETURN(const auto chosen, ChooseArchetype(options_.known_archetypes, archetype));
      added->version = fallback_.Initial(chosen)->version;
    }
    npc = added.get();
    npcs_[npc->id] = std::move(added);
  }
  if (std::exchange(npc->last_frame, frames_) == frames_) return RepeatedNpcError();
  if (kind_ == Kind::kStart) {
    RETURN_IF_ERROR(CheckSameArchetype(npc->version->archetype->name(), archetype));
  }
  if (!shared_brain.empty() && shared_brain != npc->shared_brain) {
    RETURN_IF_ERROR(CheckSharedBrainId(id, shared_brain));
    if (npc->state == State::kReady || npc->resume.begun() || npc->local != nullptr) {
      RETURN_IF_ERROR(CheckSameSharedBrain(npc->shared_brain, shared_brain));
    }
    npc->shared_brain = shared_brain;
    // Only the server can tell whether this fits the NPC that it has.
    npc->state = State::kDetached;
  }
  if (frame.npc(position).take_over) {
    npc->take_over = true;
    npc->quiet.End();
    npc->state = State::kDetached;
    npc->refusal = absl::OkStatus();
  }
  // Attaching again unasked would steal the NPC back as soon as its new owner let it rest.
  if (absl::IsAborted(npc->refusal)) return npc->refusal;
  // It has a brain already, on the server or in this process.
  if (npc->state == State::kReady || npc->local != nullptr) return npc;

  // A longer name is unknown all the same, and could make the request too large.
  if (archetype.size() > kMaxNameBytes || !IsValidUtf8(archetype)) {
    return absl::InvalidArgumentError(absl::StrCat("unknown archetype ", Quoted(archetype)));
  }
  if (kind_ == Kind::kInProcess) {
    RETURN_IF_ERROR(in_process_.Attach(*npc, archetype, Find(npc->shared_brain)));
  }
  return npc;
}

// Neither ids that never got a brain nor dead members may pile up.
void ClientSession::ForgetDeadAndUnused(const FrameData& frame, ReplyData& reply) {
  for (size_t i = 0; i < frame.size(); ++i) {
    Reply::Npc& answer = reply.npcs[i];
    if (answer.status.ok() && !frame.npc(i).died) continue;
    const NpcEntry* npc = Find(frame.id(i));
    if (npc == nullptr) continue;
    const bool in_use = kind_ == Kind::kStart
                            ? npc->resume.begun() || npc->driven_elsewhere() || npc->take_over
                            : npc->handle != 0 || npc->local != nullptr || npc->resume.has_input();
    if (answer.status.ok() ? npc->shared_brain.empty() : in_use) continue;
    answer.loading = false;
    Forget(*npc);
  }
}

void ClientSession::Forget(const NpcEntry& npc) {
  auto node = npcs_.extract(npc.id);
  if (stream_ != nullptr) stream_->Detach(std::move(node.mapped()));
}

absl::Status ClientSession::Resolve(const Pending& entry, const Archetype& archetype, bool replay) {
  RETURN_IF_ERROR(CheckSameArchetype(archetype.name(), entry.archetype));
  observation_.Begin(time_);
  if (replay)
    RETURN_IF_ERROR(entry.npc->resume.Replay(entry.facts, time_, archetype, observation_));
  RETURN_IF_ERROR(AddFacts(entry.facts, archetype, observation_));
  if (PackedSizeBound(observation_.View()) <= kMaxColumnBytes) return absl::OkStatus();
  return absl::InvalidArgumentError("this NPC's input alone passes the limit of 4 MiB");
}

absl::Status ClientSession::DecideLocally(const Pending& entry, bool replay, ReplyData& reply) {
  NpcEntry& npc = *entry.npc;
  auto& [version, brain] = *npc.local;
  RETURN_IF_ERROR(Resolve(entry, *version->archetype, replay));
  Observation seen = observation_.View();
  seen.still_until = npc.quiet.left_out_until();
  Blackboard board;
  if (seen.resume) {
    board = BlackboardFromProto(npc.resume.blackboard(), *version->archetype, time_);
    seen.blackboard = &board;
  }
  RETURN_IF_ERROR(Step(brain, npc.member.get(), seen, entry.died, workspace_, decision_));
  if (kind_ == Kind::kStart) {
    npc.resume.Record(entry.facts, entry.died, version->archetype->spec(), seen, decision_);
    if ((replay || workspace_.activity().progressed) && HasBlackboard(*version->archetype)) {
      npc.resume.KeepLocalBlackboard(
          BlackboardToProto(BlackboardOf(brain, npc.member.get()), *version->archetype));
    }
  } else if (workspace_.activity().elapsed == 0 && !(entry.died && npc.member)) {
    in_process_.CheckClock(npc);
  }
  const uint32_t quiet_ms = entry.died ? 0 : QuietMilliseconds(brain, npc.member.get());
  if (kind_ == Kind::kStart) npc.quiet.Begin(entry.facts, seen, quiet_ms, decision_);
  reply.npcs[entry.position].quiet_until = time_ + quiet_ms / 1000.0;
  reply.SetDecision(entry.position, decision_, version);
  return absl::OkStatus();
}

absl::Status ClientSession::DecideByFallback(Pending& entry, ReplyData& reply) {
  NpcEntry& npc = *entry.npc;
  const bool first = npc.local == nullptr || npc.driven_elsewhere();
  // Or a world that is mostly quiet would cost so much here that its frames never caught up. The
  // word of a server that is only late still holds.
  if (first ? stream_ != nullptr && IsQuiet(entry) : entry.repeats) {
    RepeatAnswer(entry, reply);
    return absl::OkStatus();
  }
  npc.in_sync = false;
  if (first) {
    npc.quiet.End();
    npc.local = fallback_.For(npc);
    // By the time too, or each outage would begin with the same random numbers.
    const uint64_t seed = options_.seed.value_or(0) ^ std::bit_cast<uint64_t>(time_);
    npc.member = std::make_unique<Member>(npc.local->brain.archetype(), seed, npc.id);
  }
  const std::shared_ptr<const Archetype> archetype = npc.local->brain.archetype();
  // The game may yet be given this NPC, so its input is kept. Only a brain can validate the values.
  if (absl::IsAlreadyExists(npc.refusal) && Resolve(entry, *archetype, /*replay=*/false).ok() &&
      npc.member->Decide(npc.local->brain, observation_.View(), workspace_, decision_).ok()) {
    npc.resume.RecordUndecided(entry.facts, archetype->spec(), observation_.View());
  }
  absl::Status status = npc.driven_elsewhere() ? npc.refusal : DecideLocally(entry, first, reply);
  if (first && !status.ok()) {
    if (absl::IsInvalidArgument(status)) npc.resume.DropInvalid(archetype);
    npc.local = nullptr;
    npc.member = nullptr;
  }
  return status;
}

void ClientSession::Detach(std::span<const std::string> ids) {
  if (kind_ == Kind::kConnect) SendHeldInput(ids);
  for (const std::string& id : ids) {
    const NpcEntry* npc = Find(id);
    if (npc == nullptr) continue;
    if (kind_ == Kind::kInProcess && npc->member)
      Leave(npc->local->brain, *npc->member, workspace_);
    Forget(*npc);
  }
}

// Gives the NPCs whose input met a loading brain one more frame, which waits for the load.
void ClientSession::SendHeldInput(std::span<const std::string> ids) {
  FrameData frame;
  frame.Begin(time_);
  for (const std::string& id : ids) {
    const NpcEntry* npc = Find(id);
    if (npc != nullptr && npc->resume.has_input()) frame.AddNpc(id, /*archetype=*/{});
  }
  ReplyData unused;
  if (frame.size() > 0) Decide(frame, kNoDeadline, unused);
}

absl::Status ClientSession::Explain(std::string_view id, v1::Explanation& explanation) {
  RETURN_IF_ERROR(failure_);
  RETURN_IF_ERROR(CheckNpcId(id));
  const NpcEntry* npc = Find(id);
  const std::shared_ptr<LocalBrain> local = npc ? npc->local : in_process_.Find(std::string(id));
  if (local != nullptr) {
    ASSIGN_OR_RETURN(explanation, ExplainByName(local->brain, npc ? npc->member.get() : nullptr));
    return absl::OkStatus();
  }
  if (kind_ == Kind::kInProcess) {
    return absl::NotFoundError(absl::StrCat("no brain has the id ", Quoted(id)));
  }
  RETURN_IF_ERROR(AwaitStream(kNoDeadline));
  return stream_->Explain(id, explanation);
}

absl::Status ClientSession::Flush() {
  if (kind_ == Kind::kInProcess) return failure_;
  RETURN_IF_ERROR(AwaitStream(kNoDeadline));
  absl::Status status = stream_->Flush();
  DropStreamIfFailed();
  return status;
}

absl::Status ClientSession::Close() {
  // A server settles members as they are detached, so the order must not vary between runs.
  std::vector<std::string> ids;
  for (const auto& [id, npc] : npcs_) ids.push_back(npc->id);
  std::ranges::sort(ids, {}, [this](const std::string& id) { return Find(id)->handle; });
  Detach(ids);
  absl::Status status = Flush();
  failure_.Update(absl::FailedPreconditionError("the client is closed"));
  stream_ = nullptr;
  connector_.Cancel();
  return status;
}

}  // namespace mhics::internal
