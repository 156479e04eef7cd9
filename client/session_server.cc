// The part of ClientSession that has the server decide.

#include <algorithm>
#include <utility>

#include "mhics/client/session.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::internal {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr size_t kFewestNewcomers = 32;
// For an NPC that the server cannot serve, such as one whose brain is damaged, or has no rules for.
constexpr milliseconds kRetryAfterFault(1000);
// While a response is overdue, a new frame may wait so long before it is decided locally.
constexpr milliseconds kBackgroundWait(2);

}  // namespace

absl::Status ClientSession::AskServer(SteadyTime due, ReplyData& reply) {
  const bool lockstep = due == kNoDeadline;
  // With no rules to fall back on, a late reply is better than none.
  if (kind_ == Kind::kConnect) due = kNoDeadline;
  lockstep_ = lockstep;
  RETURN_IF_ERROR(AwaitStream(due));

  const SteadyTime now = steady_clock::now();
  size_t newcomers = 0;
  std::vector<Pending*> asked;
  std::vector<Pending*> attaching;
  std::vector<NpcEntry*> npcs;
  quiet_.clear();
  for (Pending& entry : pending_) {
    NpcEntry& npc = *entry.npc;
    if (IsQuiet(entry)) {
      quiet_.push_back(&entry);
      continue;
    }
    if (kind_ == Kind::kStart && !npc.in_sync && !lockstep) {
      // Those that are refused again and again must not keep the others out.
      if (npc.refusal.ok() ? ++newcomers > newcomers_allowed_ : now < npc.retry_at) continue;
    }
    asked.push_back(&entry);
    if (npc.state == State::kReady || (npc.state == State::kLoading && !lockstep)) continue;
    if (!entry.archetype.empty()) npc.wanted_archetype = entry.archetype;
    if (kind_ == Kind::kStart) npc.wanted_archetype = npc.version->archetype->name();
    attaching.push_back(&entry);
    npcs.push_back(&npc);
  }
  if (asked.empty() && quiet_.empty()) return absl::OkStatus();

  absl::Status status =
      stream_->Attach(npcs, lockstep, due, [&](size_t i, const absl::Status& error) {
        // The next frame may ask for another brain.
        if (kind_ == Kind::kConnect && !error.ok()) npcs[i]->shared_brain.clear();
        npcs[i]->state = State::kDetached;
        HandleUndecided(*attaching[i], error, reply);
      });
  // One TakeOver takes an NPC once. Start may lose the stream before a frame, and then needs it
  // again.
  for (NpcEntry* npc : npcs) {
    if (kind_ == Kind::kConnect && npc->state != State::kDetached) npc->take_over = false;
  }
  if (status.ok()) status = SendFrames(asked, due, reply);
  if (status.ok()) status = AnswerQuiet(due, reply);
  newcomers_allowed_ = std::clamp(status.ok() ? newcomers_allowed_ * 2 : newcomers_allowed_ / 4,
                                  kFewestNewcomers, kMostNewcomers);
  return status;
}

bool ClientSession::IsQuiet(const Pending& entry) const {
  const NpcEntry& npc = *entry.npc;
  return entry.repeats && !lockstep_ && npc.state == State::kReady && npc.local == nullptr &&
         !stream_->IsWoken(npc);
}

// The server has just answered a frame, and so has said which of them are quiet no longer.
absl::Status ClientSession::AnswerQuiet(SteadyTime due, ReplyData& reply) {
  if (quiet_.empty()) return absl::OkStatus();
  while (stream_->reply().woken_size() == kMaxWoken) RETURN_IF_ERROR(SendFrames({}, due, reply));
  std::vector<Pending*> woken;
  for (size_t i = 0; i < quiet_.size(); ++i) {
    if (i + kLookAhead < quiet_.size()) quiet_[i + kLookAhead]->npc->Prefetch();
    Pending* const entry = quiet_[i];
    if (stream_->IsWoken(*entry->npc)) {
      woken.push_back(entry);
    } else {
      RepeatAnswer(*entry, reply);
    }
  }
  quiet_.clear();
  return woken.empty() ? absl::OkStatus() : SendFrames(woken, due, reply);
}

void ClientSession::RepeatAnswer(Pending& entry, ReplyData& reply) {
  NpcEntry& npc = *std::exchange(entry.npc, nullptr);
  npc.quiet.Repeat(time_, decision_);
  if (kind_ == Kind::kStart) npc.resume.RecordStill(time_);
  reply.SetDecision(entry.position, decision_, npc.version);
  reply.npcs[entry.position].quiet_until = npc.quiet.until();
}

absl::Status ClientSession::SendFrames(std::span<Pending* const> entries, SteadyTime due,
                                       ReplyData& reply) {
  std::vector<Pending*> part;
  stream_->BeginFrame(time_, lockstep_);
  for (Pending* entry : entries) {
    const NpcEntry* npc = entry->npc;
    if (npc == nullptr || npc->state == State::kDetached) continue;
    const absl::Status status = Resolve(*entry, *npc->version->archetype, !npc->in_sync);
    if (!status.ok()) {
      HandleUndecided(*entry, status, reply);
      continue;
    }
    if (npc->local == nullptr) {
      entry->repeats = false;
      entry->npc->quiet.Break(stream_->IsWoken(*npc));
      observation_.StillUntil(npc->quiet.left_out_until());
    }
    const v1::Blackboard* blackboard =
        kind_ == Kind::kStart && !npc->in_sync ? &npc->resume.blackboard() : nullptr;
    while (!stream_->AddToFrame(*npc, observation_.View(), entry->died, blackboard)) {
      RETURN_IF_ERROR(SendPart(std::exchange(part, {}), due, reply));
      stream_->BeginFrame(time_, lockstep_);
    }
    part.push_back(entry);
  }
  // For quiet NPCs even an empty frame is sent, as its reply may wake them.
  return part.empty() && quiet_.empty() ? absl::OkStatus() : SendPart(part, due, reply);
}

absl::Status ClientSession::SendPart(std::span<Pending* const> part, SteadyTime due,
                                     ReplyData& reply) {
  RETURN_IF_ERROR(stream_->SendFrame(due));
  // The request has the names as they were resolved.
  RETURN_IF_ERROR(sent_.Open(stream_->frame()));
  const absl::Status opened = answers_.Open(stream_->reply(), static_cast<int>(part.size()));
  const SteadyTime now = steady_clock::now();
  for (int i = 0; i < std::ssize(part); ++i) {
    Pending& entry = *part[i];
    NpcEntry& npc = *entry.npc;
    const Archetype& archetype = *npc.version->archetype;
    absl::Status status = opened.ok() ? answers_.status(i) : opened;
    const bool loading = status.ok() && answers_.loading(i);
    if (loading) npc.state = State::kLoading;
    if (status.ok() && !loading) status = answers_.Read(i, archetype, decision_);
    if (loading || !status.ok()) {
      HandleUndecided(entry, status, reply);
      continue;
    }

    npc.state = State::kReady;
    npc.take_over = false;
    npc.refusal = absl::OkStatus();
    const Observation seen = sent_.observation(i);
    if (kind_ == Kind::kStart) {
      npc.in_sync = true;
      npc.local = nullptr;
      npc.member = nullptr;
      npc.resume.Record(entry.facts, entry.died, archetype.spec(), seen, decision_);
      if (const auto* board = answers_.blackboard(i)) npc.resume.KeepServersBlackboard(*board);
    } else if (npc.resume.has_input()) {
      npc.resume = {};
    }
    // The server frees the handle of a member that it saw die.
    if (entry.died && !npc.shared_brain.empty()) npc.handle = 0;
    npc.quiet.Begin(entry.facts, seen, answers_.quiet_ms(i), decision_);
    if (kind_ == Kind::kStart && !entry.died) RefreshRules(npc, now);
    reply.SetDecision(entry.position, decision_, npc.version);
    reply.npcs[entry.position].quiet_until = npc.quiet.until();
    entry.npc = nullptr;
  }
  return absl::OkStatus();
}

// For an NPC that got no decision. `status` is OK if its brain is loading.
void ClientSession::HandleUndecided(Pending& entry, const absl::Status& status, ReplyData& reply) {
  NpcEntry& npc = *entry.npc;
  const bool bad_input = absl::IsInvalidArgument(status);
  if (bad_input && !npc.in_sync && npc.version) npc.resume.DropInvalid(npc.version->archetype);
  // A load that fails, or finds another archetype than was asked for, leaves the handle useless.
  if (!status.ok() && (!bad_input || npc.state == State::kLoading)) npc.state = State::kDetached;
  // In a cluster, a brain loads for as long as it takes to ask the node that has it.
  if (!status.ok() || !npc.driven_elsewhere()) npc.refusal = status;
  if (absl::IsAborted(status)) {
    // Another stream owns this NPC, so the cached resume state and rules are out of date.
    npc.resume = {};
    npc.quiet.End();
    npc.rules_slot = nullptr;
    npc.take_over = false;
  }

  if (kind_ == Kind::kConnect || bad_input) {
    Reply::Npc& answer = reply.npcs[entry.position];
    answer.status = status.ok() ? npc.resume.Hold(entry.facts, entry.died) : status;
    answer.loading = answer.status.ok();
    entry.npc = nullptr;
  } else if (!status.ok() && !npc.driven_elsewhere()) {
    npc.retry_at = steady_clock::now() + kRetryAfterFault;
    log_.RecordRefusal(npc.id, status);
  }
}

void ClientSession::RefreshRules(NpcEntry& npc, SteadyTime now) {
  const std::shared_ptr<RulesSlot>& slot = fallback_.SlotOf(npc);
  if (now < slot->refresh_at || slot->requested_on == stream_number_) return;
  if (slot->rules != nullptr && !npc.quiet.had_news()) return;
  const auto store = [this, slot](const auto& version, const std::string& brain) {
    if (version != nullptr) fallback_.Store(version, brain, *slot);
    const milliseconds usual = options_.rules_refresh;
    slot->refresh_at = steady_clock::now() + (version ? usual : std::min(kRetryAfterFault, usual));
    slot->requested_on = 0;
  };
  if (!stream_->FetchRules(npc.handle, store)) return;
  slot->requested_on = stream_number_;
  npc.quiet.NoteRulesFetched();
}

absl::Status ClientSession::AwaitStream(SteadyTime due) {
  RETURN_IF_ERROR(failure_);
  if (stream_ == nullptr) {
    ASSIGN_OR_RETURN(stream_, connector_.Stream(/*wait=*/due == kNoDeadline));
    ++stream_number_;
  }
  absl::Status status = stream_->CatchUp(due);
  DropStreamIfFailed();
  return status;
}

void ClientSession::DropStreamIfFailed() {
  if (stream_ == nullptr || stream_->failure().ok()) return;
  if (kind_ == Kind::kConnect) failure_.Update(stream_->failure());
  stream_ = nullptr;
  connector_.Discard();
  for (const auto& [id, npc] : npcs_) {
    npc->state = State::kDetached;
    npc->handle = 0;
    npc->in_sync = false;
    if (npc->local == nullptr) npc->quiet.End();
  }
}

void ClientSession::DoBackgroundWork() {
  stream_->StartBackgroundWork();
  stream_->AwaitIdle(steady_clock::now() + kBackgroundWait);
  DropStreamIfFailed();
}

}  // namespace mhics::internal
