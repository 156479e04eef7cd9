#include "mhics/server/host/frames/frame_runner.h"

#include <algorithm>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/blackboard_proto.h"
#include "mhics/engine/history/moment.h"
#include "mhics/engine/step.h"
#include "mhics/engine/succession.h"
#include "mhics/server/host/archetypes/rollout_slot.h"

namespace mhics {
namespace {

absl::Status OtherArchetype() {
  return absl::AbortedError("this NPC's brain was replaced by one of another archetype");
}

// Whether a frame at `time` resumes the game where the replacing brain left it.
bool Replays(const Brain& brain, const Carryover& carryover, const Observation& observation) {
  if (!carryover.may_replay) return false;
  const double time = observation.time;
  const std::optional<double> reached =
      std::max(carryover.predecessor->brain.last_time(), observation.still_until);
  const std::optional<double> restored = brain.last_time();
  if (!reached || time <= *reached) return true;
  // A brain that is not behind its predecessor: the game has either got there too, or not.
  return restored && *restored >= *reached && time >= *restored;
}

// Gives an NPC that spawned during a rollout its arm. Null if it takes no part in this frame.
std::shared_ptr<RunningRollout> AssignArm(const Resident& owner, Brain& brain, Member* member,
                                          const Observation& observation)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(owner.mutex()) {
  const uint64_t enrolment = EnrolmentOf(brain, member);
  if (enrolment == 0) return nullptr;
  const ArchetypeVersion& version = *owner.version();
  std::shared_ptr<RunningRollout> running = version.rollout->Running(version);
  if (running == nullptr || running->rollout().id() != enrolment ||
      running->brain_id() == owner.id()) {
    Enrol(0, brain, member);
    return nullptr;
  }
  // A patch may be on its way to this brain.
  const bool fits = running->candidate().version == &version;
  return fits && running->rollout().Assign(brain, member, observation) ? running : nullptr;
}

}  // namespace

absl::Status FrameRunner::Decide(Resident& npc, const NpcInput& input, Translations& translations,
                                 bool in_lane) {
  Membership* const membership = npc.membership();
  Resident& owner = membership != nullptr ? *membership->shared : npc;
  owner.AssertHeld();
  Carryover& carryover = membership != nullptr ? membership->carryover : npc.carryover();
  // The game may have been given a version that the patch has not yet brought to this brain.
  const bool behind = input.version != owner.version() && input.version->id > owner.version()->id;
  if ((behind || !carryover.empty()) && !in_lane) owner.Upgrade();
  if (!owner.brain() || (membership != nullptr && !owner.CatchUp(*membership)))
    return OtherArchetype();
  Brain& brain = *owner.brain();
  Member* const member = membership != nullptr ? &membership->member : nullptr;

  Observation observation = input.observation;
  const Translation* translation = nullptr;
  unknown_.clear();
  if (owner.version() != input.version) {
    translation = translations.Find(*input.version, *owner.version());
    if (translation == nullptr) return OtherArchetype();
    RETURN_IF_ERROR(translation->Forward(observation, translated_, unknown_));
    observation = translated_.View();
  }

  if (observation.resume && input.blackboard != nullptr) {
    blackboard_ = BlackboardFromProto(*input.blackboard, *brain.archetype(), observation.time);
    observation.blackboard = &blackboard_;
  }

  const std::shared_ptr<RunningRollout> rollout = AssignArm(owner, brain, member, observation);
  // A game that resumes says for itself where it is, and what it is doing.
  const bool replaced = !observation.resume && carryover.predecessor != nullptr &&
                        !Replays(brain, carryover, observation);
  if (carryover.predecessor != nullptr) {
    observation.still_until.reset();  // Those frames were another brain's.
  } else if (carryover.resting) {
    observation.still_until = observation.time;
  }
  RETURN_IF_ERROR(
      replaced ? RunAfterReplacement(*owner.version(), brain, carryover, observation, input.died)
               : Run(brain, member, observation, input.died));
  if (workspace_.activity().at_rest && member == nullptr && carryover.empty()) {
    owner.MarkRested();
  } else if (!in_lane) {
    owner.MarkChanged();
  }
  // A rollout may end at any time.
  const bool quiet = input.may_be_left_out && !input.died && EnrolmentOf(brain, member) == 0;
  quiet_ms_ = quiet ? QuietMilliseconds(brain, member) : 0;
  if (rollout != nullptr) rollout->Count(owner.id(), brain, member, workspace_.activity());
  if (observation.watch) {
    const ArchetypeVersion& version = *owner.version();
    const MutexLock lock(version.agreement_mutex);
    version.agreement.Add(brain, member, observation, workspace_.activity(), decision_);
  }
  if (log_ != nullptr && workspace_.activity().decided) {
    Log({.time = observation.time,
         .version = owner.version(),
         .died = input.died,
         .id = npc.id(),
         .shared_brain = member != nullptr ? std::string_view(owner.id()) : std::string_view()},
        brain, member);
  }
  tally_.Count(*owner.version(), brain, member, workspace_.activity(), decision_, observation.won);

  if (translation != nullptr) translation->Back(decision_);
  removed_.clear();
  if (observation.resume) carryover = {};
  if (!carryover.empty()) StopStranded(std::exchange(carryover, {}).stranded, input, translations);
  return absl::OkStatus();
}

absl::Status FrameRunner::Run(Brain& brain, Member* member, const Observation& observation,
                              bool died) {
  for (const int perception : unknown_) {
    if (member != nullptr) {
      ForgetPerception(*member, perception);
    } else {
      ForgetPerception(brain, perception);
    }
  }
  return Step(brain, member, observation, died, workspace_, decision_);
}

// Leaves in `carryover` only what the game still has to be told.
absl::Status FrameRunner::RunAfterReplacement(const ArchetypeVersion& version, Brain& brain,
                                              Carryover& carryover, Observation observation,
                                              bool died) {
  VersionedBrain predecessor = *carryover.predecessor;
  Upgrade(version, predecessor);
  Brain replacement = brain;  // A refused frame must change nothing.
  Succeed(replacement, predecessor.brain, workspace_);
  observation.resume = true;
  RETURN_IF_ERROR(Run(replacement, nullptr, observation, died));
  brain = std::move(replacement);
  decision_.stopped = predecessor.brain.running();
  std::erase_if(decision_.stopped, [&](const ActionRef& running) {
    return Lists(observation.finished, running) || Lists(observation.refused, running);
  });
  carryover = std::move(predecessor.carryover);
  return absl::OkStatus();
}

void FrameRunner::StopStranded(const std::vector<StrandedAction>& stranded, const NpcInput& input,
                               Translations& translations) {
  for (const StrandedAction& action : stranded) {
    const Translation* translation = translations.Find(*input.version, *action.version);
    if (translation == nullptr) {
      removed_.push_back(action);
      continue;
    }
    const std::optional<ActionRef> known = translation->Back(action.ref);
    if (known && !Lists(input.observation.finished, *known) &&
        !Lists(input.observation.refused, *known)) {
      decision_.stopped.push_back(*known);
    }
  }
  std::ranges::sort(decision_.stopped);
}

void FrameRunner::Log(LogEntry entry, const Brain& brain, const Member* member) {
  entry.number = began_;
  entry.rules = RulesFingerprint(brain, member) + entry.version->id;
  entry.moment = WriteMoment(brain, member, decision_, moment_);
  log_->Append(entry, [&] { return WriteRules(brain, member); });
}

}  // namespace mhics
