#include "mhics/client/play_stream.h"

#include <grpcpp/channel.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/client/transport/channel.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::internal {
namespace {

using std::chrono::steady_clock;
using std::chrono::system_clock;

// A request for this many NPCs fits in a message even if each has the longest id, and so does its
// response if each gets a long error.
constexpr size_t kMaxNpcsPerMessage = 2048;
constexpr int kMaxHandlesPerMessage = 50'000;
constexpr size_t kMaxQueuedFetches = 1024;
// A frame may have to wait for one such request, of about a millisecond.
constexpr size_t kFetchesPerMessage = 8;

// The most that `woken` and `quiet_ms` add to a reply.
constexpr size_t kQuietBytes = size_t{10} * kMaxWoken + 5 * kMaxNpcsPerMessage;

// The most that one NPC's decision adds to a reply: each action stopped and started again.
size_t ReplySizeBound(const ArchetypeSpec& spec) {
  constexpr size_t kBytesPerAction = 13;
  return kBytesPerAction * 2 * (spec.actions.size() + spec.resources.size());
}

}  // namespace

PlayStream::PlayStream(Route route, const ClientOptions& options, v1::StreamOrigin origin)
    : route_(std::move(route)),
      options_(options),
      origin_(std::move(origin)),
      channel_(MakeChannel(route_)),
      call_(v1::DecisionService::Stub(channel_).PrepareAsyncPlay(&context_, &queue_)),
      timeout_(options.timeout) {}

PlayStream::~PlayStream() {
  Cancel();
  AwaitEvents(kNoDeadline);
  if (!finished_) Finish().IgnoreError();
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) {
  }
}

absl::Status PlayStream::Open(std::chrono::milliseconds patience) {
  timeout_ = patience;
  call_->StartCall(this);
  ExpectEvents(1);
  AwaitEvents(kNoDeadline);
  if (!events_ok_) return failure_ = Finish();
  // An empty request shows that whatever listens there speaks this protocol.
  v1::PlayRequest request;
  request.mutable_attach();
  Send(request);
  RETURN_IF_ERROR(Await(kNoDeadline));
  connected_ = true;
  timeout_ = options_.timeout;

  // One to a message and without its rules, so that each fits.
  v1::Archetype& known = *request.mutable_attach()->add_known_archetypes();
  for (const std::shared_ptr<const Archetype>& archetype : options_.known_archetypes) {
    known = ArchetypeToProto(*archetype);
    for (auto& motivation : *known.mutable_motivations()) motivation.clear_rules();
    Send(request);
    RETURN_IF_ERROR(Await(kNoDeadline));
  }
  return absl::OkStatus();
}

absl::Status PlayStream::CatchUp(SteadyTime due) {
  if (overdue_ && due != kNoDeadline) RETURN_IF_ERROR(Await(steady_clock::now()));
  if (steady_clock::now() >= due) {
    return absl::DeadlineExceededError("earlier frames used up this frame's reply_deadline");
  }
  RETURN_IF_ERROR(Await(due));
  while (!to_detach_.empty()) {
    StartBackgroundWork();
    RETURN_IF_ERROR(Await(due));
  }
  return absl::OkStatus();
}

absl::Status PlayStream::Attach(std::span<NpcEntry* const> npcs, bool wait, SteadyTime due,
                                absl::FunctionRef<void(size_t, const absl::Status&)> unattached) {
  for (size_t first = 0; first < npcs.size(); first += kMaxNpcsPerMessage) {
    const auto part = npcs.subspan(first, std::min(kMaxNpcsPerMessage, npcs.size() - first));
    v1::PlayRequest request;
    request.mutable_attach()->set_wait(wait);
    *request.mutable_attach()->mutable_origin() = origin_;
    for (const NpcEntry* npc : part) {
      v1::Attachment& attachment = *request.mutable_attach()->add_npcs();
      attachment.set_id(npc->id);
      attachment.set_archetype(npc->wanted_archetype);
      attachment.set_shared_brain(npc->shared_brain);
      // One that is loading has been taken already, and may since have been lost to another client.
      attachment.set_take_over(npc->take_over && npc->state == NpcEntry::State::kDetached);
      if (options_.seed) attachment.set_seed(*options_.seed);
    }
    attaching_.assign(part.begin(), part.end());
    Send(request);
    RETURN_IF_ERROR(Await(due));

    for (size_t i = 0; i < part.size(); ++i) {
      const v1::Attached& attached = response_.attach().npcs(static_cast<int>(i));
      NpcEntry& npc = *part[i];
      if (attached.has_error() || attached.handle() != 0) npc.wanted_archetype.clear();
      if (attached.has_error() || attached.handle() == 0) {
        unattached(first + i,
                   attached.has_error() ? ErrorFromProto(attached.error()) : absl::OkStatus());
        continue;
      }
      std::shared_ptr<const NamedVersion> version = FindVersion(attached.archetype_version());
      if (version == nullptr) {
        Fail("the server named an archetype that it has not sent");
        return failure_;
      }
      npc.version = std::move(version);
      npc.state = attached.loading() ? NpcEntry::State::kLoading : NpcEntry::State::kReady;
      if (!attached.shared_brain().empty()) npc.shared_brain = attached.shared_brain();
    }
  }
  return absl::OkStatus();
}

void PlayStream::BeginFrame(double time, bool lockstep) {
  frame_request_.mutable_frame()->Clear();
  frame_request_.mutable_frame()->set_time(time);
  frame_request_.mutable_frame()->set_leaves_out(true);
  frame_request_.mutable_frame()->set_lockstep(lockstep);
  request_bytes_ = 0;
  reply_bytes_ = kQuietBytes;
}

bool PlayStream::AddToFrame(const NpcEntry& npc, const Observation& observation, bool died,
                            const v1::Blackboard* blackboard) {
  request_bytes_ += PackedSizeBound(observation) + (blackboard ? npc.version->blackboard_bytes : 0);
  reply_bytes_ += ReplySizeBound(npc.version->archetype->spec()) + npc.version->blackboard_bytes;
  if (static_cast<size_t>(frame().handles_size()) == kMaxNpcsPerMessage ||
      std::max(request_bytes_, reply_bytes_) > kMaxColumnBytes) {
    return false;
  }
  if (blackboard != nullptr) {
    v1::Blackboard& added = *frame_request_.mutable_frame()->add_blackboards() = *blackboard;
    added.set_npc(frame().handles_size());
  }
  if (!woken_.empty()) woken_.erase(npc.handle);
  AppendObservation(npc.handle, observation, *frame_request_.mutable_frame(), died);
  return true;
}

absl::Status PlayStream::SendFrame(SteadyTime due) {
  Send(frame_request_);
  return Await(due);
}

absl::Status PlayStream::Flush() {
  v1::PlayRequest request;
  request.mutable_flush();
  Send(request);
  RETURN_IF_ERROR(Await(kNoDeadline));
  return response_.flush().has_error() ? ErrorFromProto(response_.flush().error())
                                       : absl::OkStatus();
}

absl::Status PlayStream::Explain(std::string_view id, v1::Explanation& explanation) {
  grpc::ClientContext context;
  context.set_deadline(system_clock::now() + timeout_);
  v1::ExplainBrainRequest request;
  request.set_id(std::string(id));
  v1::ExplainBrainResponse response;
  const grpc::Status status =
      v1::AdminService::Stub(channel_).ExplainBrain(&context, request, &response);
  if (status.ok()) explanation.Swap(response.mutable_explanation());
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

bool PlayStream::FetchRules(uint64_t handle, RulesCallback done) {
  if (to_fetch_.size() >= kMaxQueuedFetches) return false;
  to_fetch_.push_back({handle, std::move(done)});
  return true;
}

bool PlayStream::has_background_work() const {
  return pending_events_ > 0 || !to_detach_.empty() || !to_fetch_.empty();
}

void PlayStream::StartBackgroundWork() {
  if (pending_events_ > 0 || !failure_.ok()) return;
  v1::PlayRequest request;
  while (!to_detach_.empty() && request.detach().handles_size() < kMaxHandlesPerMessage) {
    if (const uint64_t handle = to_detach_.front()->handle; handle != 0) {
      if (const std::optional<double> until = to_detach_.front()->quiet.left_out_until();
          woken_.erase(handle) == 0 && until && to_detach_.front()->local == nullptr) {
        (*request.mutable_detach()->mutable_still_until())[handle] = *until;
      }
      request.mutable_detach()->add_handles(handle);
      request.mutable_detach()->set_in_background(true);
    }
    to_detach_.pop_front();
  }
  while (!request.has_detach() && !to_fetch_.empty() && fetching_.size() < kFetchesPerMessage) {
    request.mutable_rules()->add_handles(to_fetch_.front().handle);
    fetching_.push_back(std::move(to_fetch_.front().done));
    to_fetch_.pop_front();
  }
  if (request.has_detach() || request.has_rules()) Send(request);
}

bool PlayStream::AwaitIdle(SteadyTime until) {
  if (pending_events_ == 0) return true;
  if (!AwaitEvents(until)) return false;
  overdue_ = false;
  if (events_ok_) {
    TakeResponse();
  } else {
    failure_ = Finish();
  }
  return true;
}

void PlayStream::Send(const v1::PlayRequest& request) {
  // Each kind of response has the field number of its request.
  expected_kind_ = request.request_case();
  call_->Write(request, this);
  call_->Read(&response_, this);
  ExpectEvents(2);
}

absl::Status PlayStream::Await(SteadyTime due) {
  if (AwaitIdle(due)) return failure_;
  overdue_ = true;
  return absl::DeadlineExceededError(
      absl::StrCat("the mhics server has not answered within the reply_deadline of ",
                   options_.reply_deadline.count(), " ms"));
}

void PlayStream::ExpectEvents(int events) {
  pending_events_ = events;
  times_out_at_ = steady_clock::now() + timeout_;
}

// False if some are still pending at `until`. Past the timeout they are cancelled.
bool PlayStream::AwaitEvents(SteadyTime until) {
  for (; pending_events_ > 0; --pending_events_) {
    const auto wait = std::chrono::ceil<system_clock::duration>(std::min(until, times_out_at_) -
                                                                steady_clock::now());
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, system_clock::now() + wait) == grpc::CompletionQueue::TIMEOUT) {
      if (until < times_out_at_) return false;
      timed_out_ = true;
      Cancel();
      queue_.Next(&tag, &ok);
    }
    events_ok_ = events_ok_ && ok && !timed_out_;
  }
  return true;
}

// Keeps what must not be lost even if the response is late: the server sends a version once, and a
// handle is needed to detach.
void PlayStream::TakeResponse() {
  const v1::AttachResponse& attach = response_.attach();
  if (response_.response_case() != expected_kind_ || attach.npcs_size() != std::ssize(attaching_)) {
    return Fail("the server answered another request than was sent");
  }
  has_served_ = has_served_ || response_.has_frame() || response_.has_flush();
  woken_.insert(response_.frame().woken().begin(), response_.frame().woken().end());
  LearnVersions(attach.archetypes());
  for (int i = 0; i < attach.npcs_size(); ++i) {
    if (attach.npcs(i).handle() != 0) attaching_[i]->handle = attach.npcs(i).handle();
  }
  attaching_.clear();

  const v1::RulesResponse& rules = response_.rules();
  LearnVersions(rules.archetypes());
  for (int i = 0; i < std::ssize(fetching_); ++i) {
    const v1::FrozenRules& one =
        i < rules.npcs_size() ? rules.npcs(i) : v1::FrozenRules::default_instance();
    fetching_[i](FindVersion(one.archetype_version()), one.brain());
  }
  fetching_.clear();
}

void PlayStream::LearnVersions(
    const google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& versions) {
  for (const v1::ArchetypeVersion& version : versions) {
    auto archetype = ArchetypeFromProto(version.archetype());
    if (!archetype.ok()) {
      return Fail(
          absl::StrCat("cannot read the server's archetype: ", archetype.status().message()));
    }
    versions_[version.id()] = std::make_shared<const NamedVersion>(*std::move(archetype));
  }
}

std::shared_ptr<const NamedVersion> PlayStream::FindVersion(uint64_t id) const {
  const auto found = versions_.find(id);
  return found == versions_.end() ? nullptr : found->second;
}

absl::Status PlayStream::Finish() {
  finished_ = true;
  grpc::Status status;
  call_->Finish(&status, this);
  ExpectEvents(1);
  AwaitEvents(kNoDeadline);

  const std::string what =
      absl::StrCat(connected_ ? "lost the connection to " : "cannot connect to ",
                   "the mhics server at ", Printable(route_.address), ": ");
  if (timed_out_) {
    return absl::DeadlineExceededError(
        absl::StrCat(what, "no answer within ", timeout_.count(), " ms"));
  }
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string error = Printable(status.error_message());
  if (const std::string advice = TokenAdvice(code); !advice.empty()) {
    return {code, absl::StrCat(what, error, advice)};
  }
  // gRPC's own code is left out, since kInvalidArgument would read as a refused frame.
  return absl::UnavailableError(
      absl::StrCat(what, error.empty() ? "it ended the stream" : error, TlsAdvice(route_, error)));
}

void PlayStream::Fail(const std::string& violation) {
  failure_.Update(absl::InternalError(violation));
  Cancel();
}

}  // namespace mhics::internal
