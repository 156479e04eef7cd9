#include "mhics/server/reports/explain_calls.h"

#include <chrono>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kRecordedPartBytes = size_t{3} << 20;
// How soon a recording notices that it has been cancelled or that its time is up.
constexpr std::chrono::milliseconds kPollInterval(50);

absl::Status CallerGone() { return absl::CancelledError("the call was cancelled"); }

bool SendFrame(const RecordedFrame& frame, const Replies<v1::RecordStreamResponse>& replies) {
  v1::RecordStreamResponse response;
  v1::DecideRequest& part = *response.mutable_frame();
  part.set_time(frame.time);
  size_t bytes = 0;
  for (const RecordedNpc& recorded : frame.npcs) {
    v1::NpcFrame npc = recorded.lasting.value_or(v1::NpcFrame());
    npc.set_id(recorded.id);
    npc.set_shared_brain(recorded.shared_brain);
    npc.set_died(recorded.died);
    WriteNpcFrame(recorded.observation.View(), *recorded.version->archetype, npc);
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

absl::StatusOr<v1::ListStreamsResponse> ListStreams(Host& host,
                                                    const v1::ListStreamsRequest& request) {
  uint64_t after = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &after)) {
    return absl::InvalidArgumentError("page_token is not one that a page of streams gave");
  }

  v1::ListStreamsResponse response;
  for (const v1::StreamSummary& stream : host.streams().List()) {
    if (stream.id() <= after) continue;
    if (response.streams_size() == PageSize(request.page_size())) {
      response.set_next_page_token(absl::StrCat(after));
      break;
    }
    *response.add_streams() = stream;
    after = stream.id();
  }
  return response;
}

absl::Status RecordStream(Host& host, const v1::RecordStreamRequest& request,
                          const Replies<v1::RecordStreamResponse>& replies) {
  const std::chrono::duration<double> limit(request.max_seconds());
  if (!std::isfinite(limit.count()) || limit.count() < 0) {
    return absl::InvalidArgumentError("max_seconds must be a finite number, and not negative");
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Recording> recording,
                   request.stream() == 0 ? host.streams().RecordNext()
                                         : host.streams().Record(request.stream()));
  if (!replies.send({})) return CallerGone();

  uint64_t frames = 0;
  Clock::time_point began;
  while (request.max_frames() == 0 || frames < request.max_frames()) {
    if (frames > 0 && limit.count() > 0 && Clock::now() - began >= limit) break;
    const absl::StatusOr<std::optional<RecordedFrame>> next = recording->Next(kPollInterval);
    if (absl::IsOutOfRange(next.status())) break;
    if (!next.ok()) return next.status();
    const std::optional<RecordedFrame>& frame = *next;
    if (frame && frames++ == 0) began = Clock::now();
    if (frame ? !SendFrame(*frame, replies) : replies.cancelled()) return CallerGone();
  }
  return absl::OkStatus();
}

}  // namespace mhics
