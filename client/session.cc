#include "mhics/client/session.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics::internal {
namespace {

// A request for this many NPCs fits in a message even if each has the longest id, and so does its
// response if each gets a long error.
constexpr size_t kMaxNpcsPerMessage = 2048;
constexpr size_t kMaxHandlesPerMessage = 100'000;
// Leaves room for the columns' own tags and lengths.
constexpr size_t kMaxColumnBytes = kMaxMessageBytes - 1024;

// The most that one NPC's decision adds to a reply: each action stopped and started again.
size_t ReplySizeBound(const Archetype& archetype) {
  constexpr size_t kBytesPerAction = 13;
  const ArchetypeSpec& spec = archetype.spec();
  return kBytesPerAction * 2 * (spec.actions.size() + spec.resources.size());
}

absl::string_view Key(std::string_view id) { return {id.data(), id.size()}; }

template <typename T, typename Function>
void ForEachPart(std::span<const T> all, size_t most, Function function) {
  for (size_t begin = 0; begin < all.size(); begin += most) {
    function(all.subspan(begin, std::min(most, all.size() - begin)));
  }
}

}  // namespace

ClientSession::ClientSession(std::unique_ptr<Link> link, ClientOptions options,
                             v1::StreamOrigin origin)
    : link_(std::move(link)), options_(std::move(options)), origin_(std::move(origin)) {}

void ClientSession::Decide(const FrameData& frame, ReplyDue due, ReplyData& reply) {
  const bool wait = !due;
  reply.Begin(frame);
  reply.status = frame.Check();
  if (!reply.status.ok()) {
    reply.npcs.clear();
    return;
  }
  ++frames_;
  pending_.clear();
  to_attach_.clear();
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    const absl::Status admitted = Admit(frame, npc, wait);
    reply.npcs[npc].status = frame.npc(npc).fault.ok() ? admitted : frame.npc(npc).fault;
  }
  ForEachPart<size_t>(to_attach_, kMaxNpcsPerMessage,
                      [&](std::span<const size_t> part) { Attach(frame, part, wait, reply); });
  SendFrames(frame, reply);

  reply.status = failure_;
  for (const Pending& entry : pending_) {
    if (entry.driven != nullptr) reply.npcs[entry.npc].status = failure_;
  }
  ForgetTheGone(frame, reply);
  reply.Finish();
}

// Neither ids that never got a brain nor dead members may pile up.
void ClientSession::ForgetTheGone(const FrameData& frame, ReplyData& reply) {
  std::vector<uint64_t> never_lived;
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    Reply::Npc& answer = reply.npcs[npc];
    if (answer.status.ok() && !frame.npc(npc).died) continue;
    const auto found = driven_.find(Key(frame.id(npc)));
    if (found == driven_.end()) continue;
    const Driven& driven = found->second;
    if (answer.status.ok() && !driven.shared_brain.empty()) {
      // The server frees the handle, unless the shared brain was loading for all of this life.
      if (std::exchange(answer.loading, false) && driven.handle != 0) {
        never_lived.push_back(driven.handle);
      }
      driven_.erase(found);
    } else if (driven.handle == 0 && driven.unsent.empty()) {
      driven_.erase(found);
    }
  }
  DetachHandles(never_lived);
}

absl::Status ClientSession::Admit(const FrameData& frame, size_t npc, bool wait) {
  const std::string_view id = frame.id(npc);
  auto found = driven_.find(Key(id));
  if (found == driven_.end()) {
    RETURN_IF_ERROR(CheckNpcId(id));
    found = driven_.try_emplace(std::string(id)).first;
    found->second.wants_take_over = options_.take_over;
  }
  Driven& driven = found->second;
  if (std::exchange(driven.last_frame, frames_) == frames_) return RepeatedNpcError();
  if (!frame.npc(npc).fault.ok()) return frame.npc(npc).fault;
  const std::string_view shared_brain = frame.shared_brain(npc);
  if (shared_brain != driven.shared_brain && !shared_brain.empty()) {
    absl::Status status = CheckSharedBrainId(id, shared_brain);
    if (driven.state == Driven::State::kReady) {
      status.Update(CheckSameSharedBrain(driven.shared_brain, shared_brain));
    }
    if (!status.ok()) return status;
    driven.shared_brain = shared_brain;
    // Only the server can tell whether this fits the NPC that it has.
    if (driven.state == Driven::State::kLoading) driven.state = Driven::State::kToAttach;
  }

  if (frame.npc(npc).take_over) {
    driven.state = Driven::State::kToAttach;
    driven.wants_take_over = true;
  }
  if (driven.state == Driven::State::kTakenOver) return driven.taken_over;
  if (driven.state == Driven::State::kToAttach ||
      (driven.state == Driven::State::kLoading && wait)) {
    if (!frame.archetype(npc).empty()) driven.wanted_archetype = frame.archetype(npc);
    // A longer name is unknown all the same, and could make the request too large.
    if (driven.wanted_archetype.size() > kMaxNameBytes || !IsValidUtf8(driven.wanted_archetype)) {
      return absl::InvalidArgumentError(
          absl::StrCat("unknown archetype ", Quoted(std::exchange(driven.wanted_archetype, {}))));
    }
    to_attach_.push_back(pending_.size());
  }
  pending_.push_back({.npc = npc, .driven = &driven});
  return absl::OkStatus();
}

void ClientSession::Attach(const FrameData& frame, std::span<const size_t> entries, bool wait,
                           ReplyData& reply) {
  if (!std::exchange(declared_, true)) DeclareArchetypes();
  v1::PlayRequest request;
  request.mutable_attach()->set_wait(wait);
  *request.mutable_attach()->mutable_origin() = origin_;
  for (const size_t position : entries) {
    const Pending& entry = pending_[position];
    v1::Attachment& attachment = *request.mutable_attach()->add_npcs();
    attachment.set_id(std::string(frame.id(entry.npc)));
    attachment.set_archetype(entry.driven->wanted_archetype);
    attachment.set_shared_brain(entry.driven->shared_brain);
    attachment.set_take_over(entry.driven->wants_take_over);
    if (options_.seed) attachment.set_seed(*options_.seed);
  }
  if (!Exchange(request, v1::PlayResponse::kAttach)) return;
  const v1::AttachResponse& response = response_.attach();
  if (static_cast<size_t>(response.npcs_size()) != entries.size()) {
    return Break(absl::InternalError("the server's answer to an attach is malformed"));
  }
  LearnArchetypes(response.archetypes());

  for (int answer = 0; answer < response.npcs_size(); ++answer) {
    const v1::Attached& attached = response.npcs(answer);
    Pending& entry = pending_[entries[answer]];
    Driven& driven = *entry.driven;
    if (attached.has_error()) {
      driven.wanted_archetype.clear();
      driven.shared_brain.clear();
      AnswerError(ErrorFromProto(attached.error()), entry, reply);
    } else if (attached.handle() == 0) {
      AnswerLoading(frame, entry, reply);
    } else {
      const auto version = versions_.find(attached.archetype_version());
      if (version == versions_.end()) {
        return Break(absl::InternalError("the server named an archetype that it has not sent"));
      }
      driven.state = attached.loading() ? Driven::State::kLoading : Driven::State::kReady;
      driven.handle = attached.handle();
      driven.version = version->second;
      if (!attached.shared_brain().empty()) {
        driven.shared_brain = attached.shared_brain();
        reply.joined.emplace_back(entry.npc, driven.shared_brain);
      }
      driven.wanted_archetype.clear();
      driven.wants_take_over = false;
    }
  }
}

// One to a message and without its rules, so that each fits.
void ClientSession::DeclareArchetypes() {
  for (const std::shared_ptr<const Archetype>& archetype : options_.known_archetypes) {
    v1::PlayRequest request;
    v1::Archetype& known = *request.mutable_attach()->add_known_archetypes();
    known = ArchetypeToProto(*archetype);
    for (auto& motivation : *known.mutable_motivations()) motivation.clear_rules();
    if (Exchange(request, v1::PlayResponse::kAttach))
      LearnArchetypes(response_.attach().archetypes());
  }
}

void ClientSession::LearnArchetypes(
    const google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& versions) {
  for (const v1::ArchetypeVersion& version : versions) {
    absl::StatusOr<std::shared_ptr<const Archetype>> archetype =
        ArchetypeFromProto(version.archetype());
    if (!archetype.ok()) {
      return Break(absl::InternalError(
          absl::StrCat("cannot read the server's archetype: ", archetype.status().message())));
    }
    versions_[version.id()] = std::make_shared<const NamedVersion>(*std::move(archetype));
  }
}

absl::Status ClientSession::Observe(const FrameData& frame, const Pending& entry) {
  const Archetype& archetype = *entry.driven->version->archetype;
  absl::Status status = CheckSameArchetype(archetype.name(), frame.archetype(entry.npc));
  observation_.Begin(frame.time());
  if (status.ok() && !entry.driven->unsent.empty()) {
    const FactList older = entry.driven->unsent.Before(frame, entry.npc);
    status = AddFacts(older, 0, older.end(), archetype, observation_);
  }
  if (!status.ok()) return status;
  return AddFacts(frame.facts(), frame.npc(entry.npc).facts_begin, frame.facts_end(entry.npc),
                  archetype, observation_);
}

void ClientSession::SendFrames(const FrameData& frame, ReplyData& reply) {
  size_t request_bytes = 0;
  size_t reply_bytes = 0;
  for (size_t position = 0; position < pending_.size() && failure_.ok(); ++position) {
    Pending& entry = pending_[position];
    if (entry.driven == nullptr) continue;
    absl::Status status = Observe(frame, entry);
    const Observation observation = observation_.View();
    const size_t request_size = PackedSizeBound(observation);
    if (status.ok() && request_size > kMaxColumnBytes) {
      status = absl::InvalidArgumentError("this NPC's input alone passes the limit of 4 MiB");
    }
    if (!status.ok()) {
      AnswerError(status, entry, reply);
      continue;
    }
    const size_t reply_size = ReplySizeBound(*entry.driven->version->archetype);
    if (part_.size() == kMaxNpcsPerMessage || request_bytes + request_size > kMaxColumnBytes ||
        reply_bytes + reply_size > kMaxColumnBytes) {
      SendPart(frame, reply);
      request_bytes = 0;
      reply_bytes = 0;
    }
    request_bytes += request_size;
    reply_bytes += reply_size;
    part_.push_back(position);
    AppendObservation(entry.driven->handle, observation, *frame_request_.mutable_frame(),
                      frame.npc(entry.npc).died);
  }
  if (!part_.empty()) SendPart(frame, reply);
}

void ClientSession::SendPart(const FrameData& frame, ReplyData& reply) {
  frame_request_.mutable_frame()->set_time(frame.time());
  const int count = static_cast<int>(part_.size());
  if (Exchange(frame_request_, v1::PlayResponse::kFrame)) {
    const absl::Status opened = reader_.Open(response_.frame(), count);
    for (int npc = 0; npc < count; ++npc) {
      Pending& entry = pending_[part_[npc]];
      Driven& driven = *entry.driven;
      absl::Status status = opened.ok() ? reader_.status(npc) : opened;
      if (status.ok() && reader_.loading(npc)) {
        driven.state = Driven::State::kLoading;
        AnswerLoading(frame, entry, reply);
        continue;
      }
      if (status.ok()) status = reader_.Read(npc, *driven.version->archetype, decision_);
      if (!status.ok()) {
        AnswerError(status, entry, reply);
        continue;
      }
      reply.SetDecision(entry.npc, decision_, driven.version);
      driven.state = Driven::State::kReady;
      if (!driven.unsent.empty()) driven.unsent.Clear();
      entry.driven = nullptr;
    }
  }
  part_.clear();
  frame_request_.mutable_frame()->Clear();
}

void ClientSession::AnswerLoading(const FrameData& frame, Pending& entry, ReplyData& reply) {
  Reply::Npc& npc = reply.npcs[entry.npc];
  npc.status = std::exchange(entry.driven, nullptr)->unsent.Keep(frame, entry.npc);
  npc.loading = npc.status.ok();
}

void ClientSession::AnswerError(const absl::Status& status, Pending& entry, ReplyData& reply) {
  reply.npcs[entry.npc].status = status;
  Driven& driven = *std::exchange(entry.driven, nullptr);
  if (absl::IsAborted(status)) {
    // Attaching again unasked would steal the NPC back as soon as its new owner let it rest.
    driven.state = Driven::State::kTakenOver;
    driven.taken_over = status;
    driven.unsent.Clear();
    return;
  }
  const bool bad_input = absl::IsInvalidArgument(status);
  if (bad_input && driven.version) driven.unsent.DropFaulty(driven.version->archetype);
  // A load that fails, or finds another archetype than was asked for, leaves the handle useless.
  if (!bad_input || driven.state == Driven::State::kLoading) {
    driven.state = Driven::State::kToAttach;
  }
}

void ClientSession::Detach(std::span<const std::string> ids) {
  std::vector<uint64_t> handles;
  for (const std::string& id : ids) {
    const auto node = driven_.extract(id);
    if (node && node.mapped().handle != 0) handles.push_back(node.mapped().handle);
  }
  DetachHandles(handles);
}

void ClientSession::DetachHandles(std::span<const uint64_t> handles) {
  ForEachPart(handles, kMaxHandlesPerMessage, [&](std::span<const uint64_t> part) {
    v1::PlayRequest request;
    request.mutable_detach()->mutable_handles()->Add(part.begin(), part.end());
    request.mutable_detach()->set_in_background(true);
    Exchange(request, v1::PlayResponse::kDetach);
  });
}

std::vector<ClientSession::EncodedRules> ClientSession::FetchRules(
    std::span<const std::string> ids) {
  v1::PlayRequest request;
  for (const std::string& id : ids) {
    const auto found = driven_.find(id);
    request.mutable_rules()->add_handles(found == driven_.end() ? 0 : found->second.handle);
  }
  std::vector<EncodedRules> fetched(ids.size());
  if (!Exchange(request, v1::PlayResponse::kRules)) return fetched;
  v1::RulesResponse& response = *response_.mutable_rules();
  LearnArchetypes(response.archetypes());
  for (int npc = 0; npc < response.npcs_size() && npc < std::ssize(ids); ++npc) {
    const auto version = versions_.find(response.npcs(npc).archetype_version());
    if (version == versions_.end()) continue;
    fetched[npc] = {version->second, std::move(*response.mutable_npcs(npc)->mutable_brain())};
  }
  return fetched;
}

absl::Status ClientSession::Explain(std::string_view id, v1::Explanation& explanation) {
  if (!failure_.ok()) return failure_;
  RETURN_IF_ERROR(CheckNpcId(id));
  return link_->Explain(std::string(id), explanation);
}

absl::Status ClientSession::Flush() {
  v1::PlayRequest request;
  request.mutable_flush();
  if (!Exchange(request, v1::PlayResponse::kFlush)) return failure_;
  return response_.flush().has_error() ? ErrorFromProto(response_.flush().error())
                                       : absl::OkStatus();
}

absl::Status ClientSession::Close() {
  std::vector<uint64_t> handles;
  for (const auto& [id, driven] : driven_) {
    if (driven.handle != 0) handles.push_back(driven.handle);
  }
  driven_.clear();
  std::sort(handles.begin(), handles.end());
  DetachHandles(handles);
  absl::Status outcome = Flush();
  Break(absl::FailedPreconditionError("the client is closed"));
  return outcome;
}

bool ClientSession::Exchange(const v1::PlayRequest& request,
                             v1::PlayResponse::ResponseCase expected) {
  if (!failure_.ok()) return false;
  if (absl::Status status = link_->Exchange(request, response_); !status.ok()) {
    Break(std::move(status));
  } else if (response_.response_case() != expected) {
    Break(absl::InternalError("the server answered another request than was sent"));
  }
  return failure_.ok();
}

void ClientSession::Break(absl::Status cause) {
  failure_.Update(std::move(cause));
  link_->Cancel();
}

}  // namespace mhics::internal
