#include "mhics/codec/wire/packed_frame.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

using google::protobuf::RepeatedField;

template <typename T>
void Append(std::span<const T> entries, RepeatedField<T>& column) {
  column.Add(entries.begin(), entries.end());
}

template <typename T>
std::span<const T> Slice(const RepeatedField<T>& column, uint32_t begin, uint32_t end) {
  if (begin == end) return {};
  return {column.data() + begin, end - begin};
}

void AppendEvent(v1::EventKind kind, const ActionRef& action, v1::PackedFrame& frame) {
  frame.add_event_kinds(kind);
  frame.add_event_actions(action.action);
  frame.add_event_has_targets(action.target.has_value());
  frame.add_event_targets(action.target.value_or(0));
}

// Not counting a death.
size_t EventCount(const Observation& seen) {
  const std::array flags = {seen.reset,
                            seen.resume,
                            seen.watch,
                            seen.won.has_value(),
                            seen.cohort.has_value(),
                            seen.skill.has_value(),
                            seen.still_until.has_value()};
  return seen.unavailable.size() + seen.finished.size() + seen.refused.size() +
         seen.running.size() + seen.ended.size() + seen.did.size() +
         std::ranges::count(flags, true);
}

template <typename Visit>
void ForEachAction(const Decision& decision, Visit visit) {
  const auto pack = [](const ActionRef& ref, v1::ActionState state) {
    return PackedAction{ref.target.value_or(0), static_cast<uint32_t>(ref.action), state};
  };
  for (const ActionRef& action : decision.stopped) visit(pack(action, v1::ACTION_STATE_STOPPED));
  for (const ChosenAction& action : decision.actions) {
    visit(pack(action.ref, action.started ? v1::ACTION_STATE_STARTED : v1::ACTION_STATE_RUNNING));
  }
}

void AppendAction(const PackedAction& action, v1::PackedReply& reply) {
  reply.add_actions(action.action);
  reply.add_action_states(action.state);
  reply.add_action_targets(action.target);
}

uint32_t CountAt(const RepeatedField<uint32_t>& counts, int row) {
  return counts.empty() ? 0 : counts[row];
}

struct Column {
  const char* name;
  int size;
};

// Checks a `_counts` column against the column of its rows and the columns that it divides.
absl::Status CheckCounts(const char* name, const RepeatedField<uint32_t>& counts, Column rows,
                         std::initializer_list<Column> divided) {
  if (!counts.empty() && counts.size() != rows.size) {
    return absl::InvalidArgumentError(absl::StrCat(name, " has ", counts.size(), " entries, but ",
                                                   rows.name, " has ", rows.size));
  }
  const uint64_t total = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
  for (const Column& column : divided) {
    if (total == static_cast<uint64_t>(column.size)) continue;
    return absl::InvalidArgumentError(absl::StrCat(name, " adds up to ", total, ", but ",
                                                   column.name, " has ", column.size, " entries"));
  }
  return absl::OkStatus();
}

using Blackboards = google::protobuf::RepeatedPtrField<v1::Blackboard>;

const v1::Blackboard* FindBlackboard(const Blackboards& boards, int npc) {
  const auto found = std::partition_point(boards.begin(), boards.end(), [&](const auto& board) {
    return board.npc() < static_cast<uint32_t>(npc);
  });
  return found != boards.end() && found->npc() == static_cast<uint32_t>(npc) ? &*found : nullptr;
}

absl::Status CheckBlackboards(const Blackboards& boards, int npcs) {
  int64_t last = -1;
  for (const v1::Blackboard& board : boards) {
    const auto entries = board.memory_size() + board.timers_size() + board.sequences_size();
    if (board.npc() <= last || board.npc() >= static_cast<uint32_t>(npcs)) {
      return absl::InvalidArgumentError("blackboards must name NPCs of the frame, ascending");
    }
    if (entries > kMaxPerceptions + 2 * kMaxActions) {
      return absl::InvalidArgumentError("a blackboard has more entries than any archetype could");
    }
    last = board.npc();
  }
  return absl::OkStatus();
}

absl::Status CheckColumns(const v1::PackedFrame& frame) {
  const Column npcs = {"handles", frame.handles_size()};
  const Column targets = {"target_ids", frame.target_ids_size()};
  absl::Status status = CheckCounts("perception_counts", frame.perception_counts(), npcs,
                                    {{"perception_keys", frame.perception_keys_size()},
                                     {"perception_values", frame.perception_values_size()}});
  status.Update(CheckCounts(
      "signal_counts", frame.signal_counts(), npcs,
      {{"signal_keys", frame.signal_keys_size()}, {"signal_values", frame.signal_values_size()}}));
  status.Update(CheckCounts("target_counts", frame.target_counts(), npcs, {targets}));
  status.Update(CheckCounts("target_perception_counts", frame.target_perception_counts(), targets,
                            {{"target_perception_keys", frame.target_perception_keys_size()},
                             {"target_perception_values", frame.target_perception_values_size()}}));
  status.Update(CheckCounts("event_counts", frame.event_counts(), npcs,
                            {{"event_kinds", frame.event_kinds_size()},
                             {"event_actions", frame.event_actions_size()},
                             {"event_has_targets", frame.event_has_targets_size()},
                             {"event_targets", frame.event_targets_size()}}));
  status.Update(CheckBlackboards(frame.blackboards(), frame.handles_size()));
  const auto check_events = [&](Column column, auto... kinds) {
    const auto events = std::ranges::count_if(frame.event_kinds(),
                                              [&](int one) { return (... || (one == kinds)); });
    if (events == column.size) return;
    status.Update(absl::InvalidArgumentError(absl::StrCat(
        column.name, " has ", column.size, " entries, but ", events, " events take one")));
  };
  check_events({"event_times", frame.event_times_size()}, v1::EVENT_KIND_RUNNING,
               v1::EVENT_KIND_ENDED, v1::EVENT_KIND_STILL);
  check_events({"event_cohorts", frame.event_cohorts_size()}, v1::EVENT_KIND_COHORT);
  check_events({"event_skills", frame.event_skills_size()}, v1::EVENT_KIND_SKILL);
  return status;
}

absl::Status MalformedReply(absl::string_view fault) {
  return absl::InternalError(absl::StrCat("the server's reply is malformed: ", fault));
}

}  // namespace

v1::Error ErrorToProto(const absl::Status& status) {
  v1::Error error;
  error.set_code(static_cast<int32_t>(status.code()));
  error.set_message(status.message().data(), status.message().size());
  return error;
}

absl::Status ErrorFromProto(const v1::Error& error) {
  const bool known =
      error.code() > 0 && error.code() <= static_cast<int>(absl::StatusCode::kUnauthenticated);
  return {known ? static_cast<absl::StatusCode>(error.code()) : absl::StatusCode::kUnknown,
          error.message()};
}

absl::Status CheckFrameTime(double time) {
  if (std::isfinite(time)) return absl::OkStatus();
  return absl::InvalidArgumentError("the frame's time must be a finite number of seconds");
}

void AppendObservation(uint64_t handle, const Observation& observation, v1::PackedFrame& frame,
                       bool died) {
  frame.add_handles(handle);

  frame.add_perception_counts(observation.perceptions.keys.size());
  Append(observation.perceptions.keys, *frame.mutable_perception_keys());
  Append(observation.perceptions.values, *frame.mutable_perception_values());

  frame.add_signal_counts(observation.signals.keys.size());
  Append(observation.signals.keys, *frame.mutable_signal_keys());
  Append(observation.signals.values, *frame.mutable_signal_values());

  frame.add_target_counts(observation.targets.size());
  Append(observation.targets, *frame.mutable_target_ids());
  Append(observation.target_sizes, *frame.mutable_target_perception_counts());
  Append(observation.target_perceptions.keys, *frame.mutable_target_perception_keys());
  Append(observation.target_perceptions.values, *frame.mutable_target_perception_values());

  frame.add_event_counts(EventCount(observation) + (died ? 1 : 0));
  for (const ActionRef& action : observation.unavailable) {
    AppendEvent(v1::EVENT_KIND_UNAVAILABLE, action, frame);
  }
  for (const ActionRef& action : observation.finished) {
    AppendEvent(v1::EVENT_KIND_FINISHED, action, frame);
  }
  for (const ActionRef& action : observation.refused) {
    AppendEvent(v1::EVENT_KIND_REFUSED, action, frame);
  }
  if (observation.reset) AppendEvent(v1::EVENT_KIND_RESET, {}, frame);
  if (died) AppendEvent(v1::EVENT_KIND_DIED, {}, frame);
  if (observation.resume) AppendEvent(v1::EVENT_KIND_RESUME, {}, frame);
  for (const TimedAction& action : observation.running) {
    AppendEvent(v1::EVENT_KIND_RUNNING, action.ref, frame);
    frame.add_event_times(action.time);
  }
  for (const TimedAction& action : observation.ended) {
    AppendEvent(v1::EVENT_KIND_ENDED, action.ref, frame);
    frame.add_event_times(action.time);
  }
  if (observation.watch) AppendEvent(v1::EVENT_KIND_WATCH, {}, frame);
  for (const ActionRef& action : observation.did) AppendEvent(v1::EVENT_KIND_DID, action, frame);
  if (observation.won)
    AppendEvent(*observation.won ? v1::EVENT_KIND_WON : v1::EVENT_KIND_LOST, {}, frame);
  if (observation.cohort) {
    AppendEvent(v1::EVENT_KIND_COHORT, {}, frame);
    frame.add_event_cohorts(std::string(*observation.cohort));
  }
  if (observation.skill) {
    AppendEvent(v1::EVENT_KIND_SKILL, {}, frame);
    frame.add_event_skills(*observation.skill);
  }
  if (observation.still_until) {
    AppendEvent(v1::EVENT_KIND_STILL, {}, frame);
    frame.add_event_times(*observation.still_until);
  }
}

size_t PackedSizeBound(const Observation& observation) {
  constexpr size_t kId = 10;       // The longest varint of 64 bits.
  constexpr size_t kCount = 5;     // Of 32 bits.
  constexpr size_t kPosition = 2;  // Of 14 bits.
  constexpr size_t kDeath = 1;
  const size_t readings = observation.perceptions.keys.size() + observation.signals.keys.size() +
                          observation.target_perceptions.keys.size();
  return kId + 4 * kCount + readings * (kPosition + sizeof(double)) +
         observation.targets.size() * (kId + kCount) +
         (EventCount(observation) + kDeath) * (1 + kPosition + 1 + kId) +
         (observation.running.size() + observation.ended.size() + (observation.skill ? 1 : 0) +
          (observation.still_until ? 1 : 0)) *
             sizeof(double) +
         (observation.cohort ? observation.cohort->size() + kPosition + kCount : 0);
}

absl::Status PackedFrameReader::Open(const v1::PackedFrame& frame) {
  frame_ = &frame;
  size_ = 0;
  RETURN_IF_ERROR(CheckFrameTime(frame.time()));
  RETURN_IF_ERROR(CheckColumns(frame));

  starts_.clear();
  unavailable_.clear();
  finished_.clear();
  refused_.clear();
  running_.clear();
  ended_.clear();
  did_.clear();
  if (frame.target_perception_counts().empty()) zeros_.resize(frame.target_ids_size());
  Start next;
  for (int npc = 0; npc < frame.handles_size(); ++npc) {
    starts_.push_back(next);
    next.perception += CountAt(frame.perception_counts(), npc);
    next.signal += CountAt(frame.signal_counts(), npc);
    for (uint32_t left = CountAt(frame.target_counts(), npc); left > 0; --left) {
      next.target_perception +=
          CountAt(frame.target_perception_counts(), static_cast<int>(next.target++));
    }
    for (uint32_t left = CountAt(frame.event_counts(), npc); left > 0; --left) {
      RETURN_IF_ERROR(ReadEvent(next.event, next));
    }
  }
  starts_.push_back(next);
  size_ = frame.handles_size();
  return absl::OkStatus();
}

absl::Status PackedFrameReader::ReadEvent(int event, Start& next) {
  // A position too large for an int stays too large, for the brain to refuse.
  ActionRef action = {.action = static_cast<int>(std::min<uint32_t>(
                          frame_->event_actions(event), std::numeric_limits<int>::max()))};
  if (frame_->event_has_targets(event)) action.target = frame_->event_targets(event);
  const int kind = frame_->event_kinds()[event];
  ++next.event;
  switch (kind) {
    case v1::EVENT_KIND_UNAVAILABLE:
      unavailable_.push_back(action);
      ++next.unavailable;
      break;
    case v1::EVENT_KIND_FINISHED:
      finished_.push_back(action);
      ++next.finished;
      break;
    case v1::EVENT_KIND_REFUSED:
      refused_.push_back(action);
      ++next.refused;
      break;
    case v1::EVENT_KIND_RESET:
      ++next.reset;
      break;
    case v1::EVENT_KIND_DIED:
      ++next.died;
      break;
    case v1::EVENT_KIND_RESUME:
      ++next.resume;
      break;
    case v1::EVENT_KIND_RUNNING:
    case v1::EVENT_KIND_ENDED: {
      const bool running = kind == v1::EVENT_KIND_RUNNING;
      const double time = frame_->event_times(next.time++);
      (running ? running_ : ended_).push_back({action, time});
      ++(running ? next.running : next.ended);
      break;
    }
    case v1::EVENT_KIND_STILL:
      next.still = ++next.time;
      break;
    case v1::EVENT_KIND_DID:
      did_.push_back(action);
      ++next.did;
      [[fallthrough]];
    case v1::EVENT_KIND_WATCH:
      ++next.watch;
      break;
    case v1::EVENT_KIND_WON:
    case v1::EVENT_KIND_LOST:
      ++(kind == v1::EVENT_KIND_WON ? next.won : next.lost);
      break;
    case v1::EVENT_KIND_COHORT:
    case v1::EVENT_KIND_SKILL:
      ++(kind == v1::EVENT_KIND_COHORT ? next.cohort : next.skill);
      break;
    default:
      return absl::InvalidArgumentError(
          absl::StrCat("event_kinds[", event, "] is ", kind, ", which is no kind of event"));
  }
  return absl::OkStatus();
}

const v1::Blackboard* PackedFrameReader::blackboard(int npc) const {
  return FindBlackboard(frame_->blackboards(), npc);
}

Observation PackedFrameReader::observation(int npc) const {
  const v1::PackedFrame& frame = *frame_;
  const Start& from = starts_[npc];
  const Start& to = starts_[npc + 1];
  Observation seen = {
      .time = frame.time(),
      .perceptions = {Slice(frame.perception_keys(), from.perception, to.perception),
                      Slice(frame.perception_values(), from.perception, to.perception)},
      .signals = {Slice(frame.signal_keys(), from.signal, to.signal),
                  Slice(frame.signal_values(), from.signal, to.signal)},
      .targets = Slice(frame.target_ids(), from.target, to.target),
      .target_sizes = frame.target_perception_counts().empty()
                          ? std::span(zeros_).first(to.target - from.target)
                          : Slice(frame.target_perception_counts(), from.target, to.target),
      .target_perceptions = {
          Slice(frame.target_perception_keys(), from.target_perception, to.target_perception),
          Slice(frame.target_perception_values(), from.target_perception, to.target_perception)}};
  if (to.event == from.event) return seen;
  seen.unavailable =
      std::span(unavailable_).subspan(from.unavailable, to.unavailable - from.unavailable);
  seen.finished = std::span(finished_).subspan(from.finished, to.finished - from.finished);
  seen.refused = std::span(refused_).subspan(from.refused, to.refused - from.refused);
  seen.reset = to.reset != from.reset;
  seen.resume = to.resume != from.resume;
  seen.running = std::span(running_).subspan(from.running, to.running - from.running);
  seen.ended = std::span(ended_).subspan(from.ended, to.ended - from.ended);
  seen.watch = to.watch != from.watch;
  seen.did = std::span(did_).subspan(from.did, to.did - from.did);
  if (to.still != from.still) seen.still_until = frame.event_times(to.still - 1);
  if (to.won != from.won || to.lost != from.lost) seen.won = to.won != from.won;
  if (to.cohort != from.cohort) seen.cohort = frame.event_cohorts(to.cohort - 1);
  if (to.skill != from.skill) seen.skill = frame.event_skills(to.skill - 1);
  return seen;
}

void ListActions(const Decision& decision, std::vector<PackedAction>& actions) {
  ForEachAction(decision, [&](const PackedAction& action) { actions.push_back(action); });
}

void AppendDecision(const Decision& decision, v1::PackedReply& reply) {
  reply.add_action_counts(decision.stopped.size() + decision.actions.size());
  ForEachAction(decision, [&](const PackedAction& action) { AppendAction(action, reply); });
}

void AppendActions(std::span<const PackedAction> actions, v1::PackedReply& reply) {
  reply.add_action_counts(actions.size());
  for (const PackedAction& action : actions) AppendAction(action, reply);
}

void AppendLoading(v1::PackedReply& reply) {
  reply.add_loading(reply.action_counts_size());
  reply.add_action_counts(0);
}

void AppendError(const absl::Status& status, v1::PackedReply& reply) {
  v1::NpcError& error = *reply.add_npc_errors();
  error.set_npc(reply.action_counts_size());
  *error.mutable_error() = ErrorToProto(status);
  reply.add_action_counts(0);
}

absl::Status PackedReplyReader::Open(const v1::PackedReply& reply, int npcs) {
  reply_ = &reply;
  outcomes_.clear();
  if (reply.has_error()) return ErrorFromProto(reply.error());
  const absl::Status columns =
      CheckCounts("action_counts", reply.action_counts(), {"the frame", npcs},
                  {{"actions", reply.actions_size()},
                   {"action_states", reply.action_states_size()},
                   {"action_targets", reply.action_targets_size()}});
  if (!columns.ok()) return MalformedReply(columns.message());

  uint32_t next = 0;
  for (int npc = 0; npc < npcs; ++npc) {
    outcomes_.push_back(
        {.first_action = next, .action_count = CountAt(reply.action_counts(), npc)});
    next += outcomes_.back().action_count;
  }
  for (const uint32_t npc : reply.loading()) {
    if (npc >= outcomes_.size()) return MalformedReply("loading names an NPC past the frame's end");
    outcomes_[npc].loading = true;
  }
  for (const v1::NpcError& error : reply.npc_errors()) {
    if (error.npc() >= outcomes_.size()) {
      return MalformedReply("npc_errors names an NPC past the frame's end");
    }
    outcomes_[error.npc()].error = &error.error();
  }
  return absl::OkStatus();
}

absl::Status PackedReplyReader::status(int npc) const {
  const v1::Error* error = outcomes_[npc].error;
  return error == nullptr ? absl::OkStatus() : ErrorFromProto(*error);
}

const v1::Blackboard* PackedReplyReader::blackboard(int npc) const {
  return FindBlackboard(reply_->blackboards(), npc);
}

absl::Status PackedReplyReader::Read(int npc, const Archetype& archetype,
                                     Decision& decision) const {
  decision.actions.clear();
  decision.stopped.clear();
  const std::vector<ActionSpec>& actions = archetype.spec().actions;
  const Outcome& outcome = outcomes_[npc];
  for (uint32_t offset = 0; offset < outcome.action_count; ++offset) {
    const int entry = static_cast<int>(outcome.first_action + offset);
    const uint32_t position = reply_->actions(entry);
    if (position >= actions.size()) return MalformedReply("an action is not in the archetype");
    ActionRef action = {.action = static_cast<int>(position)};
    if (actions[position].takes_target) action.target = reply_->action_targets(entry);
    const int state = reply_->action_states()[entry];
    if (state == v1::ACTION_STATE_STOPPED) {
      decision.stopped.push_back(action);
    } else if (state == v1::ACTION_STATE_STARTED || state == v1::ACTION_STATE_RUNNING) {
      decision.actions.push_back({.ref = action, .started = state == v1::ACTION_STATE_STARTED});
    } else {
      return MalformedReply("an action has an unknown state");
    }
  }
  return absl::OkStatus();
}

}  // namespace mhics
