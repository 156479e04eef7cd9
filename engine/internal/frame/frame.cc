#include "mhics/engine/internal/frame/frame.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/frame/derivation.h"
#include "mhics/engine/internal/frame/lanes.h"
#include "mhics/engine/internal/frame/motivation.h"
#include "mhics/engine/internal/frame/perception.h"
#include "mhics/engine/internal/frame/resumption.h"
#include "mhics/engine/internal/frame/running_actions.h"
#include "mhics/engine/internal/frame/selection.h"
#include "mhics/engine/internal/frame/skill.h"
#include "mhics/engine/internal/frame/stillness.h"
#include "mhics/engine/internal/frame/watching.h"
#include "mhics/engine/internal/state/prefetch.h"

namespace mhics::internal {
namespace {

void DecideAnew(const Context& context, bool situation_changed, BrainState& brain, NpcState& npc,
                Decision& decision) {
  const LearningAlgorithm& learner = *context.layout.learner;
  if (context.learning()) learner.BeforeMatching(context, brain.MutableKnowledge(), npc);

  npc.decided_at = context.now;
  for (int m = 0; m < context.layout.motivation_count; ++m) {
    npc.intensities[m] = MotivationalIntensity(brain, npc, m);
  }
  MaskForbidden(context, npc);
  StopImpossible(context, npc, decision);
  Propose(context, brain.KnowledgeFor(npc), npc);
  if (context.learning() && learner.AfterMatching(context, brain.MutableKnowledge())) {
    Propose(context, brain.knowledge(), npc);
  }
  const Knowledge& knowledge = brain.KnowledgeFor(npc);
  const bool odds_matter = context.layout.traits.fits && learner.Explores(context, knowledge);
  Redraw(context, situation_changed, odds_matter, npc);
  Select(context, knowledge, npc);
  while (odds_matter && RedrawOverturned(context, npc)) {
    AddNoise(context, knowledge, npc);
    AddLapses(context, npc);
    Allocate(context.layout, context.scratch);
  }
  context.scratch.activity.explored = NoiseDecided(context.scratch);
  StartPicks(context, npc, decision);
  if (context.learning()) learner.AfterDecision(context, brain.MutableKnowledge(), npc);
}

// Whether a need is now so much greater or less that another motivation may have its way.
bool NeedHasJumped(const Context& context, const BrainState& brain, const NpcState& npc) {
  constexpr double kJump = 0.2;
  const int motivations = context.layout.motivation_count;
  if (motivations == 1 || context.layout.traits.intensity_bonus == 0) return false;
  for (int m = 0; m < motivations; ++m) {
    if (context.spec.motivations[m].signal == Signal::kNeed &&
        std::abs(MotivationalIntensity(brain, npc, m) - npc.intensities[m]) >
            kJump * PersonalityFactor(brain, npc, m)) {
      return true;
    }
  }
  return false;
}

bool TickEndsBy(const Context& context, double time, const OpenCredit& credit) {
  return credit.started && Reached(time, credit.tick_began_at + context.layout.traits.tick_length);
}

// Rules that many NPCs share are in the cache already.
void PrefetchAhead(const Context& context, bool deciding, const BrainState& brain,
                   const NpcState& npc) {
  if (npc.member || !(deciding || TickEndsBy(context, context.now, npc.credit))) return;
  if (!npc.busy) PrefetchForBusyFrame(brain);
  if (brain.inherited) return;
  PrefetchCritics(brain.learned, npc.credit);
  if (deciding) PrefetchRules(brain.learned);
}

// Whether the NPC's input is that of its last frame, with no jump of the clock between the two.
bool Repeats(const BrainState& brain, const NpcState& npc, const Observation& observation,
             Scratch& scratch) {
  if (!npc.last_time || !RepeatsAllButPerceptions(observation, npc)) return false;
  const double gap = observation.time - *npc.last_time;
  if (gap < 0 || gap > brain.archetype->spec().learning.max_gap) return false;
  if (!brain.archetype->layout().derives) return SeesTheSame(scratch.percept, npc);
  Derive(ContextOf(brain, npc, observation.time, scratch), npc);
  // By their bits, as some are NaN.
  return SeesTheSame(scratch.percept, npc) &&
         std::ranges::equal(std::as_bytes(std::span(scratch.percept.numbers)),
                            std::as_bytes(std::span(npc.numbers)));
}

// What a frame says of the NPC itself, and which decides how the rest is taken. Returns whether
// that calls for a decision.
bool TakeCircumstances(const Observation& observation, NpcState& npc) {
  bool changed = std::exchange(npc.watching, observation.watch) || observation.watch;
  if (observation.skill) changed |= std::exchange(npc.skill, observation.skill) != npc.skill;
  if (observation.cohort && *observation.cohort != npc.cohort) {
    npc.cohort = *observation.cohort;
    if (npc.member && npc.credit.stint.length > 0) npc.credit.stint.ends_at = observation.time;
  }
  return changed;
}

void BeginActivity(const Layout& layout, const NpcState& npc, Activity& activity) {
  activity.motivations.resize(layout.motivation_count);
  for (MotivationActivity& motivation : activity.motivations) motivation = {};
  activity.explored = false;
  activity.decided = false;
  activity.progressed = false;
  activity.fell_back = false;
  activity.displaced = 0;
  activity.watched = Activity::Watched::kNo;
  activity.ran.clear();
  for (const Running& running : npc.running) activity.ran.push_back(running.ref.action);
}

}  // namespace

Context ContextOf(const BrainState& brain, const NpcState& npc, double now, Scratch& scratch) {
  const Archetype& archetype = *brain.archetype;
  return {.archetype = archetype,
          .spec = archetype.spec(),
          .layout = archetype.layout(),
          .mode = brain.ModeFor(npc),
          .exploration = brain.exploration(),
          .now = now,
          .scratch = scratch,
          .shared = npc.member,
          .skill = npc.watching ? 1 : SkillOf(brain, npc),
          .trials = brain.TrialsFor(npc)};
}

void Select(const Context& context, const Knowledge& knowledge, const NpcState& npc) {
  ListCandidates(context, knowledge, npc);
  Compromise(context, knowledge, npc);
  AddNoise(context, knowledge, npc);
  AddLapses(context, npc);
  Allocate(context.layout, context.scratch);
}

void SettleCredit(BrainState& brain, NpcState& npc, Scratch& scratch) {
  Context context = ContextOf(brain, npc, npc.last_time.value_or(0), scratch);
  if (!context.learning()) return;
  Knowledge& knowledge = brain.MutableKnowledge();
  context.trials = &knowledge.trials;
  context.crowd = &brain.crowd;
  context.lane = LaneFor(brain, npc, brain.crowd.time);
  context.layout.learner->SettleCredit(context, knowledge, npc);
}

absl::Status RunFrame(BrainState& brain, NpcState& npc, const Observation& observation,
                      Scratch& scratch, Decision& decision) {
  if (npc.member) PrefetchMembersTotals(npc.credit);
  if (absl::Status status = Sense(*brain.archetype, observation, npc, scratch); !status.ok()) {
    return status;
  }
  decision.actions.clear();
  decision.stopped.clear();
  Activity& activity = scratch.activity;
  BeginActivity(brain.archetype->layout(), npc, activity);
  activity.elapsed = observation.time - npc.last_time.value_or(observation.time);
  if (observation.still_until) npc.KeepStill(*observation.still_until);
  const bool repeats = Repeats(brain, npc, observation, scratch);
  const bool dormant =
      (repeats || observation.resume) && brain.archetype->layout().learner->IsDormant(npc);
  activity.at_rest = repeats && (dormant || brain.ModeFor(npc) == Mode::kFrozen);
  const double stint = npc.credit.stint.number;
  if (repeats && !Reached(observation.time, QuietUntil(brain, npc))) {
    npc.KeepStill(observation.time);
    npc.busy = false;
    ReportRunning(brain.archetype->layout(), npc, decision);
    return absl::OkStatus();
  }
  if (npc.member) CountMemberFrame(brain, npc, observation.time, scratch);
  const bool circumstances_changed = TakeCircumstances(observation, npc);
  Context context = ContextOf(brain, npc, observation.time, scratch);
  if (context.learning() && brain.inherited) context.trials = &brain.MutableKnowledge().trials;
  context.crowd = &brain.crowd;
  context.lane = LaneFor(brain, npc, context.now);
  if (context.spec.difficulty_target) NoteOutcome(context, observation, brain, npc);

  const double last_time = npc.last_time.value_or(context.now);
  if (observation.resume) {
    SettleCredit(brain, npc, scratch);
    Adopt(context, observation, npc, decision);
  }
  bool ended = EndReported(context, observation, npc);
  const double gap = observation.resume ? 0 : context.now - last_time;
  const bool reborn = observation.reset || gap < 0;
  const bool reset = reborn || gap > context.spec.learning.max_gap + kTimeSlack;
  if (reset) {
    SettleCredit(brain, npc, scratch);
    StopAll(context, npc, decision);
    if (!observation.reset && !npc.HasClockFault()) ++npc.clock_jumps;
  } else if (gap > 0) {
    npc.clock_jumps = 0;
  }
  if (reborn) {
    npc.cooldowns.clear();
    npc.backoffs.clear();
    ClearMemory(context);
  }
  if (context.layout.has_timeouts) ended |= StopTimedOut(context, npc, decision);
  npc.last_time = context.now;
  const bool new_baseline = reset || observation.resume;
  if (new_baseline) activity.elapsed = 0;
  if (context.layout.derives) Derive(context, npc);
  const bool situation_changed = !SeesTheSame(scratch.percept, npc);
  PrefetchAhead(context, situation_changed || ended || Reached(context.now, npc.wake_at), brain,
                npc);
  bool requested = context.learning() &&
                   context.layout.learner->PassTime(context, brain.MutableKnowledge(), npc);

  const SignalChange signals =
      ReceiveSignals(observation.signals, npc.last_signals, activity.motivations);
  if (new_baseline) {
    for (MotivationActivity& motivation : activity.motivations) {
      motivation.reward = motivation.own_reward = 0;
    }
  }
  if (situation_changed) Perceive(scratch.percept, npc);
  if (context.layout.derives) npc.numbers = scratch.percept.numbers;
  const bool due = situation_changed || ended || new_baseline || signals.personality ||
                   circumstances_changed || Reached(context.now, npc.wake_at) ||
                   NeedHasJumped(context, brain, npc);

  if (context.learning()) {
    requested |=
        context.layout.learner->Observe(context, signals.baseline, brain.MutableKnowledge(), npc);
    // Or one late frame would set every idle NPC of an overloaded server learning again.
    if (dormant && observation.resume) context.layout.learner->StayDormant(npc);
  } else if (npc.credit.started || !npc.activations.empty()) {
    // Frozen since the last frame. What follows goes unwatched, so it can earn no credit.
    npc.DropCredit();
  }

  activity.decided = due || requested;
  if (activity.decided) DecideAnew(context, situation_changed, brain, npc, decision);
  ReportRunning(context.layout, npc, decision);
  if (npc.watching) Follow(context, observation.did, decision, npc);
  activity.progressed = ended || new_baseline || !decision.stopped.empty() ||
                        std::ranges::any_of(decision.actions, &ChosenAction::started);
  activity.at_rest &= !activity.progressed && npc.credit.stint.number == stint;
  const double next = context.now + activity.elapsed;
  npc.busy =
      activity.decided || Reached(next, npc.wake_at) || TickEndsBy(context, next, npc.credit);
  return absl::OkStatus();
}

}  // namespace mhics::internal
