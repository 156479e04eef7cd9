#include "mhics/server/reports/explain_calls.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMaxStreamsPerPage = 1000;
constexpr size_t kRecordedPartBytes = size_t{3} << 20;
// How soon a recording notices that it has been cancelled or that its time is up.
constexpr std::chrono::milliseconds kPatience(50);

absl::Status CallerGone() { return absl::CancelledError("the call was cancelled"); }

bool SendFrame(const TappedFrame& frame, const Replies<v1::RecordStreamResponse>& replies) {
  v1::RecordStreamResponse response;
  v1::DecideRequest& part = *response.mutable_frame();
  part.set_time(frame.time);
  size_t bytes = 0;
  for (const TappedNpc& tapped : frame.npcs) {
    v1::NpcFrame npc = tapped.lasting.value_or(v1::NpcFrame());
    npc.set_id(tapped.id);
    npc.set_shared_brain(tapped.shared_brain);
    npc.set_died(tapped.died);
    WriteNpcFrame(tapped.observation.View(), *tapped.version->archetype, npc);
    const size_t size = npc.ByteSizeLong();
    if (bytes > 0 && bytes + size > kRecordedPartBytes) {
      if (!replies.send(response)) return false;
      part.clear_npcs();
      bytes = 0;
    }
    bytes += size;
    *part.add_npcs() = std::move(npc);
  }
  return replies.send(response);
}

}  // namespace

absl::StatusOr<v1::ExplainBrainResponse> ExplainBrain(Host& host,
                                                      const v1::ExplainBrainRequest& request) {
  ASSIGN_OR_RETURN(const InspectedBrain inspected, host.Inspect(request.id()));
  ASSIGN_OR_RETURN(v1::Explanation explanation, inspected.Explain());
  v1::ExplainBrainResponse response;
  response.set_id(request.id());
  if (inspected.of_member()) response.set_shared_brain(inspected.summary.id);
  *response.mutable_explanation() = std::move(explanation);
  return response;
}

absl::StatusOr<v1::SetBrainHistoryResponse> SetBrainHistory(
    Host& host, const v1::SetBrainHistoryRequest& request) {
  RETURN_IF_ERROR(host.KeepHistory(request.id(), request.keep()));
  return v1::SetBrainHistoryResponse();
}

absl::Status GetBrainHistory(Host& host, const v1::GetBrainHistoryRequest& request,
                             const Replies<v1::GetBrainHistoryResponse>& replies) {
  ASSIGN_OR_RETURN(const History history, host.ReadHistory(request.id()));
  for (const std::shared_ptr<const PastDecision>& past : history.decisions) {
    const Archetype& archetype = *past->version->archetype;
    std::vector<ActionRef> running;
    for (const ChosenAction& action : past->decision.actions) running.push_back(action.ref);
    v1::GetBrainHistoryResponse response;
    *response.mutable_explanation() = ExplanationToProto(past->explanation, archetype, running);
    response.mutable_reply()->set_id(request.id());
    WriteNpcReply(past->decision, archetype, *response.mutable_reply());
    if (!replies.send(response)) return CallerGone();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ListStreamsResponse> ListStreams(Host& host,
                                                    const v1::ListStreamsRequest& request) {
  uint64_t after = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &after)) {
    return absl::InvalidArgumentError("page_token is not one that a page of streams gave");
  }
  const int asked = static_cast<int>(std::min<uint32_t>(request.page_size(), kMaxStreamsPerPage));
  v1::ListStreamsResponse response;
  for (const StreamSummary& stream : host.streams().List()) {
    if (stream.id <= after) continue;
    if (response.streams_size() == (asked == 0 ? kMaxStreamsPerPage : asked)) {
      response.set_next_page_token(absl::StrCat(after));
      break;
    }
    v1::StreamSummary& summary = *response.add_streams();
    summary.set_id(stream.id);
    summary.set_peer(stream.peer);
    summary.set_npcs(stream.npcs);
    summary.set_frames(stream.frames);
    after = stream.id;
  }
  return response;
}

absl::Status RecordStream(Host& host, const v1::RecordStreamRequest& request,
                          const Replies<v1::RecordStreamResponse>& replies) {
  const std::chrono::duration<double> limit(request.max_seconds());
  if (!std::isfinite(limit.count()) || limit.count() < 0) {
    return absl::InvalidArgumentError("max_seconds must be a finite number, and not negative");
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<FrameTap> tap, request.stream() == 0
                                                            ? host.streams().TapNext()
                                                            : host.streams().Tap(request.stream()));
  if (!replies.send({})) return CallerGone();

  uint64_t frames = 0;
  Clock::time_point began;
  while (request.max_frames() == 0 || frames < request.max_frames()) {
    if (frames > 0 && limit.count() > 0 && Clock::now() - began >= limit) break;
    const absl::StatusOr<std::optional<TappedFrame>> next = tap->Next(kPatience);
    if (absl::IsOutOfRange(next.status())) break;
    if (!next.ok()) return next.status();
    const std::optional<TappedFrame>& frame = *next;
    if (frame && frames++ == 0) began = Clock::now();
    if (frame ? !SendFrame(*frame, replies) : replies.cancelled()) return CallerGone();
  }
  return absl::OkStatus();
}

}  // namespace mhics
