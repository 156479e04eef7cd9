#include "mhics/client/supervisor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/step.h"

namespace mhics::internal {
namespace {

constexpr size_t kFewestNewcomers = 32;
constexpr size_t kMostNewcomers = 2048;
// About so many shared brains without members keep their rules.
constexpr size_t kIdleSharedBrains = 256;
// For an NPC that the server cannot serve, such as one whose brain is damaged.
constexpr std::chrono::seconds kRetryAfterFault(1);

absl::string_view WardKey(std::string_view id) { return {id.data(), id.size()}; }

// Who takes over is decided NPC by NPC, or each new stream would take them all again.
ClientOptions WithoutTakeOver(ClientOptions options) {
  options.take_over = false;
  return options;
}

// Of the other kinds nothing outlasts the frame.
bool BearsOnStory(NamedFact::Kind kind) {
  return kind != NamedFact::Kind::kTarget && kind != NamedFact::Kind::kTargetPerception &&
         kind != NamedFact::Kind::kUnavailable;
}

}  // namespace

Supervisor::Supervisor(std::vector<std::string> addresses, const ClientOptions& options)
    : options_(options),
      newcomers_allowed_(kMostNewcomers),
      log_(options.log),
      connection_(std::move(addresses), WithoutTakeOver(options), log_) {
  for (const std::shared_ptr<const Archetype>& archetype : options_.known_archetypes) {
    innate_.push_back(std::make_shared<FallbackRules>(FallbackRules{
        std::make_shared<const NamedVersion>(archetype), FrozenCopy(Brain(archetype, 0, ""))}));
  }
}

void Supervisor::Decide(const FrameData& frame, ReplyDue due, ReplyData& reply) {
  reply.Begin(frame);
  reply.status = closed_.ok() ? frame.Check() : closed_;
  if (!reply.status.ok()) {
    reply.npcs.clear();
    return;
  }
  ++frames_;
  waiting_.clear();
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    const absl::StatusOr<Ward*> ward = Admit(frame, npc);
    reply.npcs[npc].status = ward.status();
    waiting_.push_back(ward.value_or(nullptr));
  }

  const absl::Status outage = AskServer(frame, due, reply);
  if (!absl::IsCancelled(outage)) log_.RecordFrame(outage);
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    if (waiting_[npc] == nullptr) continue;
    const absl::Status& refusal = waiting_[npc]->refusal;
    Reply::Npc& answer = reply.npcs[npc];
    if (absl::IsAlreadyExists(refusal)) Overhear(frame, npc);
    answer.status = waiting_[npc]->is_anothers() ? refusal : DecideLocally(frame, npc, reply);
    answer.local = answer.status.ok();
    if (answer.local) reply.local_cause.Update(outage.ok() ? refusal : outage);
  }
  if (reply.local_cause.ok() && std::ranges::any_of(reply.npcs, &Reply::Npc::local)) {
    reply.local_cause = absl::UnavailableError("brains are still being read or attached");
  }
  ForgetTheGone(frame, reply);
  reply.Finish();
}

absl::StatusOr<Supervisor::Ward*> Supervisor::Admit(const FrameData& frame, size_t npc) {
  const std::string_view id = frame.id(npc);
  const std::string_view shared_brain = frame.shared_brain(npc);
  auto found = wards_.find(WardKey(id));
  if (found == wards_.end()) {
    RETURN_IF_ERROR(CheckNpcId(id));
    ASSIGN_OR_RETURN(const auto archetype,
                     ChooseArchetype(options_.known_archetypes, frame.archetype(npc)));
    found = wards_.try_emplace(std::string(id)).first;
    Ward& ward = found->second;
    ward.kind =
        std::ranges::find(options_.known_archetypes, archetype) - options_.known_archetypes.begin();
    ward.version = innate_[ward.kind]->version;
    ward.wants_take_over = options_.take_over;
  }
  Ward& ward = found->second;
  if (std::exchange(ward.last_frame, frames_) == frames_) return RepeatedNpcError();
  absl::Status status = frame.npc(npc).fault;
  status.Update(CheckSameArchetype(ward.version->archetype->name(), frame.archetype(npc)));
  if (!shared_brain.empty() && shared_brain != ward.shared_brain) {
    status.Update(CheckSharedBrainId(id, shared_brain));
    if (ward.story.begun()) status.Update(CheckSameSharedBrain(ward.shared_brain, shared_brain));
    if (status.ok()) ward.shared_brain = shared_brain;
  }
  if (!status.ok()) return status;
  if (frame.npc(npc).take_over) {
    ward.wants_take_over = true;
    ward.refusal = absl::OkStatus();
  }
  if (absl::IsAborted(ward.refusal)) return ward.refusal;
  return &ward;
}

absl::Status Supervisor::AskServer(const FrameData& frame, ReplyDue due, ReplyData& reply) {
  ASSIGN_OR_RETURN(const uint64_t stream, connection_.Stream(due));
  ComposeRequest(frame, stream, /*lockstep=*/!due);
  if (asked_.empty()) return absl::OkStatus();
  absl::Status status = connection_.Decide(stream, request_, due, answer_);
  newcomers_allowed_ = std::clamp(status.ok() ? newcomers_allowed_ * 2 : newcomers_allowed_ / 4,
                                  kFewestNewcomers, kMostNewcomers);
  if (!status.ok()) return status;
  TakeDecisions(frame, stream, reply);
  if (answer_.status.ok()) TakeRefusals(frame, reply);
  return answer_.status;
}

void Supervisor::ComposeRequest(const FrameData& frame, uint64_t stream, bool lockstep) {
  const SteadyTime now = std::chrono::steady_clock::now();
  size_t newcomers = 0;
  asked_.clear();
  request_.Begin(frame.time());
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    const Ward* ward = waiting_[npc];
    if (ward == nullptr) continue;
    const bool newcomer = ward->stream != stream;
    if (newcomer && !lockstep) {
      // Those that are refused again and again must not keep the others out.
      const bool must_wait =
          ward->refusal.ok() ? ++newcomers > newcomers_allowed_ : now < ward->retry_at;
      if (must_wait) continue;
    }
    AddToRequest(frame, npc, /*resume=*/newcomer && ward->story.begun());
  }
}

void Supervisor::AddToRequest(const FrameData& frame, size_t npc, bool resume) {
  Ward& ward = *waiting_[npc];
  const Archetype& archetype = *ward.version->archetype;
  ward.sent = true;
  asked_.push_back(npc);
  request_.AddNpc(frame.id(npc), archetype.name());
  request_.ShareBrain(ward.shared_brain);
  if (ward.wants_take_over) request_.TakeOver();
  if (frame.npc(npc).died) request_.Died();
  if (resume) {
    ward.story.Retell(archetype.spec(), frame.time(), observation_.Begin(frame.time()));
    v1::NpcFrame retold;
    WriteNpcFrame(observation_.View(), archetype, retold);
    ForEachFact(retold, [this](const NamedFact& fact) { request_.AddFact(fact); });
  }
  request_.CopyFacts(frame, npc);
}

void Supervisor::TakeDecisions(const FrameData& frame, uint64_t stream, ReplyData& reply) {
  for (const auto& [asked, brain] : answer_.joined) waiting_[asked_[asked]]->shared_brain = brain;
  const SteadyTime now = std::chrono::steady_clock::now();
  bool may_fetch = true;
  for (const ReplyData::Range& range : answer_.ranges) {
    const size_t npc = asked_[range.npc];
    Ward& ward = *waiting_[npc];
    if (ward.version != answer_.versions[range.version]) {
      ward.version = answer_.versions[range.version];
    }
    ward.stream = stream;
    ward.wants_take_over = false;
    ward.refusal = absl::OkStatus();
    ward.stand_in = nullptr;
    if (may_fetch && !frame.npc(npc).died && SlotOf(ward)->IsDue(now)) {
      may_fetch = connection_.FetchRules(std::string(frame.id(npc)), ward.slot);
    }

    observation_.Begin(frame.time());
    for (size_t offset = frame.npc(npc).facts_begin; offset < frame.facts_end(npc);) {
      const NamedFact fact = frame.facts().Next(offset);
      // The session has looked the same names up.
      if (BearsOnStory(fact.kind))
        AddFact(fact, *ward.version->archetype, observation_).IgnoreError();
    }
    answer_.GetDecision(range, decision_);
    Tell(frame, npc, reply);
  }
}

void Supervisor::TakeRefusals(const FrameData& frame, ReplyData& reply) {
  for (size_t asked = 0; asked < asked_.size(); ++asked) {
    Ward*& ward = waiting_[asked_[asked]];
    if (ward == nullptr) continue;
    // In a cluster, a brain loads for as long as it takes to ask the node that has it.
    if (answer_.npcs[asked].loading && ward->is_anothers()) continue;
    ward->refusal = answer_.npcs[asked].status;
    if (absl::IsInvalidArgument(ward->refusal)) {
      reply.npcs[asked_[asked]].status = std::exchange(ward, nullptr)->refusal;
    } else if (absl::IsAlreadyExists(ward->refusal)) {
      ward->stream = 0;
      ward->stand_in = nullptr;
    } else if (absl::IsAborted(ward->refusal)) {
      // Whatever it does elsewhere makes its story here stale.
      *ward = {.kind = ward->kind,
               .version = ward->version,
               .shared_brain = ward->shared_brain,
               .last_frame = frames_,
               .sent = true,
               .refusal = ward->refusal};
    } else if (!ward->refusal.ok()) {
      ward->retry_at = std::chrono::steady_clock::now() + kRetryAfterFault;
      log_.RecordRefusal(frame.id(asked_[asked]), ward->refusal);
    }
  }
}

// A patch that any fetch has shown holds for all the NPCs of its archetype.
std::shared_ptr<FallbackRules> Supervisor::RulesFor(Ward& ward) {
  const std::string& name = ward.version->archetype->name();
  std::shared_ptr<FallbackRules> fetched = SlotOf(ward)->rules();
  const bool own = fetched != nullptr && fetched->brain.archetype()->name() == name;
  std::shared_ptr<FallbackRules>& rules = own ? fetched : innate_[ward.kind];
  const std::shared_ptr<const NamedVersion> newest = connection_.NewestVersion(name);
  if (newest == nullptr || newest == rules->version) return rules;
  rules = updater_.Update(*rules, newest);
  if (own) ward.slot->Store(rules);
  return rules;
}

// Keeps what the game says of an NPC that it may yet be given.
void Supervisor::Overhear(const FrameData& frame, size_t npc) {
  Ward& ward = *waiting_[npc];
  FallbackRules& rules = *innate_[ward.kind];
  const Archetype& archetype = *rules.brain.archetype();
  observation_.Begin(frame.time());
  absl::Status status = AddFacts(frame.facts(), frame.npc(npc).facts_begin, frame.facts_end(npc),
                                 archetype, observation_);
  // Only a brain can tell whether the values are sound, and a story must not hold any that are not.
  Member trial(rules.brain.archetype(), /*seed=*/0, frame.id(npc));
  if (status.ok()) status = trial.Decide(rules.brain, observation_.View(), workspace_, decision_);
  if (status.ok()) ward.story.GoOn(archetype.spec(), observation_.View());
}

absl::Status Supervisor::DecideLocally(const FrameData& frame, size_t npc, ReplyData& reply) {
  Ward& ward = *waiting_[npc];
  ward.stream = 0;
  observation_.Begin(frame.time());
  const bool taking_on = ward.stand_in == nullptr;
  if (taking_on) {
    std::shared_ptr<FallbackRules> rules = RulesFor(ward);
    // By the time too, or each outage would begin with the same luck.
    const uint64_t seed = options_.seed.value_or(0) ^ std::bit_cast<uint64_t>(frame.time());
    Member member(rules->brain.archetype(), seed, frame.id(npc));
    ward.stand_in = std::make_unique<StandIn>(StandIn{std::move(rules), std::move(member)});
    ward.story.Retell(ward.stand_in->member.archetype()->spec(), frame.time(), observation_);
  }
  auto& [rules, member] = *ward.stand_in;
  absl::Status status = AddFacts(frame.facts(), frame.npc(npc).facts_begin, frame.facts_end(npc),
                                 *member.archetype(), observation_);
  if (status.ok()) {
    status = Step(rules->brain, &member, observation_.View(), frame.npc(npc).died, workspace_,
                  decision_);
  }
  if (status.ok()) {
    Tell(frame, npc, reply);
  } else if (taking_on) {
    ward.stand_in = nullptr;
  }
  return status;
}

// Passes on decision_, which answers observation_.
void Supervisor::Tell(const FrameData& frame, size_t npc, ReplyData& reply) {
  Ward& ward = *std::exchange(waiting_[npc], nullptr);
  const std::shared_ptr<const NamedVersion>& version =
      ward.stand_in != nullptr ? ward.stand_in->rules->version : ward.version;
  ward.story.Continue(version->archetype->spec(), observation_.View(), frame.npc(npc).died,
                      decision_);
  reply.SetDecision(npc, decision_, version);
}

const std::shared_ptr<RulesSlot>& Supervisor::SlotOf(Ward& ward) {
  if (ward.slot != nullptr) return ward.slot;
  if (ward.shared_brain.empty()) return ward.slot = std::make_shared<RulesSlot>();
  std::shared_ptr<RulesSlot>& shared = shared_slots_[ward.shared_brain];
  if (shared == nullptr) shared = std::make_shared<RulesSlot>();
  ward.slot = shared;
  if (shared_slots_.size() >= sweep_at_) {
    absl::erase_if(shared_slots_, [](const auto& entry) { return entry.second.use_count() == 1; });
    sweep_at_ = 2 * shared_slots_.size() + kIdleSharedBrains;
  }
  return ward.slot;
}

// Neither ids that never got a brain nor dead members may pile up.
void Supervisor::ForgetTheGone(const FrameData& frame, const ReplyData& reply) {
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    const Reply::Npc& answer = reply.npcs[npc];
    if (answer.status.ok() && !frame.npc(npc).died) continue;
    const auto found = wards_.find(WardKey(frame.id(npc)));
    if (found == wards_.end()) continue;
    const Ward& ward = found->second;
    const bool unborn = !ward.story.begun() && !ward.is_anothers() && !ward.wants_take_over;
    if (answer.status.ok() ? ward.shared_brain.empty() : !unborn) continue;
    // The server forgets a member that it saw die.
    if (ward.sent && (answer.local || unborn)) connection_.Detach(found->first);
    wards_.erase(found);
  }
}

void Supervisor::Detach(std::span<const std::string> ids) {
  for (const std::string& id : ids) {
    const auto node = wards_.extract(id);
    if (node && node.mapped().sent) connection_.Detach(id);
  }
}

absl::Status Supervisor::Explain(std::string_view id, v1::Explanation& explanation) {
  if (!closed_.ok()) return closed_;
  const auto found = wards_.find(WardKey(id));
  if (found == wards_.end() || found->second.stand_in == nullptr) {
    return connection_.Call(
        [&](ClientSession& session) { return session.Explain(id, explanation); });
  }
  const StandIn& stand_in = *found->second.stand_in;
  absl::StatusOr<v1::Explanation> explained =
      ExplainByName(stand_in.rules->brain, &stand_in.member);
  if (explained.ok()) explanation = std::move(*explained);
  return explained.status();
}

absl::Status Supervisor::Flush() {
  return closed_.ok() ? connection_.Call(&ClientSession::Flush) : closed_;
}

absl::Status Supervisor::Close() {
  if (!closed_.ok()) return closed_;
  absl::Status outcome = connection_.Call(&ClientSession::Close);
  connection_.Cancel();
  wards_.clear();
  closed_ = absl::FailedPreconditionError("the client is closed");
  return outcome;
}

}  // namespace mhics::internal
