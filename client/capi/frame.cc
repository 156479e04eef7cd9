#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"

namespace {

using mhics::Frame;
using mhics::capi::Text;

// Only a lack of memory can throw here. The frame is then refused, until it is begun again.
template <typename Call>
void Build(mhics_frame* frame, const Call& call) noexcept {
  if (frame == nullptr || frame->incomplete) return;
  try {
    call(frame->frame);
  } catch (...) {
    frame->incomplete = true;
  }
}

}  // namespace

mhics_frame* mhics_frame_new() { return mhics::capi::New<mhics_frame>(); }
void mhics_frame_free(mhics_frame* frame) { delete frame; }

void mhics_frame_begin(mhics_frame* frame, double time) {
  if (frame != nullptr) frame->incomplete = false;
  Build(frame, [&](Frame& built) { built.Begin(time); });
}

void mhics_frame_add_npc(mhics_frame* frame, const char* id, const char* archetype) {
  Build(frame, [&](Frame& built) { built.AddNpc(Text(id), Text(archetype)); });
}

void mhics_frame_take_over(mhics_frame* frame) {
  Build(frame, [](Frame& built) { built.TakeOver(); });
}

void mhics_frame_share_brain(mhics_frame* frame, const char* shared_brain) {
  Build(frame, [&](Frame& built) { built.ShareBrain(Text(shared_brain)); });
}

void mhics_frame_perceive_bool(mhics_frame* frame, const char* perception, int32_t value) {
  Build(frame, [&](Frame& built) { built.Perceive(Text(perception), value != 0); });
}

void mhics_frame_perceive_number(mhics_frame* frame, const char* perception, double value) {
  Build(frame, [&](Frame& built) { built.Perceive(Text(perception), value); });
}

void mhics_frame_perceive_name(mhics_frame* frame, const char* perception, const char* value) {
  Build(frame, [&](Frame& built) { built.Perceive(Text(perception), Text(value)); });
}

void mhics_frame_score(mhics_frame* frame, const char* motivation, double own) {
  Build(frame, [&](Frame& built) { built.Score(Text(motivation), own); });
}

void mhics_frame_score_against(mhics_frame* frame, const char* motivation, double own,
                               double rival) {
  Build(frame, [&](Frame& built) { built.Score(Text(motivation), own, rival); });
}

void mhics_frame_need(mhics_frame* frame, const char* motivation, double need) {
  Build(frame, [&](Frame& built) { built.Need(Text(motivation), need); });
}

void mhics_frame_personality(mhics_frame* frame, const char* motivation, double factor) {
  Build(frame, [&](Frame& built) { built.Personality(Text(motivation), factor); });
}

void mhics_frame_add_target(mhics_frame* frame, uint64_t id) {
  Build(frame, [&](Frame& built) { built.AddTarget(id); });
}

void mhics_frame_perceive_target_bool(mhics_frame* frame, const char* perception, int32_t value) {
  Build(frame, [&](Frame& built) { built.PerceiveTarget(Text(perception), value != 0); });
}

void mhics_frame_perceive_target_number(mhics_frame* frame, const char* perception, double value) {
  Build(frame, [&](Frame& built) { built.PerceiveTarget(Text(perception), value); });
}

void mhics_frame_perceive_target_name(mhics_frame* frame, const char* perception,
                                      const char* value) {
  Build(frame, [&](Frame& built) { built.PerceiveTarget(Text(perception), Text(value)); });
}

void mhics_frame_unavailable(mhics_frame* frame, const char* action) {
  Build(frame, [&](Frame& built) { built.Unavailable(Text(action)); });
}

void mhics_frame_unavailable_on(mhics_frame* frame, const char* action, uint64_t target) {
  Build(frame, [&](Frame& built) { built.Unavailable(Text(action), target); });
}

void mhics_frame_finished(mhics_frame* frame, const char* action) {
  Build(frame, [&](Frame& built) { built.Finished(Text(action)); });
}

void mhics_frame_finished_on(mhics_frame* frame, const char* action, uint64_t target) {
  Build(frame, [&](Frame& built) { built.Finished(Text(action), target); });
}

void mhics_frame_refused(mhics_frame* frame, const char* action) {
  Build(frame, [&](Frame& built) { built.Refused(Text(action)); });
}

void mhics_frame_refused_on(mhics_frame* frame, const char* action, uint64_t target) {
  Build(frame, [&](Frame& built) { built.Refused(Text(action), target); });
}

void mhics_frame_reset(mhics_frame* frame) {
  Build(frame, [](Frame& built) { built.Reset(); });
}

void mhics_frame_died(mhics_frame* frame) {
  Build(frame, [](Frame& built) { built.Died(); });
}

void mhics_frame_watch(mhics_frame* frame) {
  Build(frame, [](Frame& built) { built.Watch(); });
}

void mhics_frame_did(mhics_frame* frame, const char* action) {
  Build(frame, [&](Frame& built) { built.Did(Text(action)); });
}

void mhics_frame_did_on(mhics_frame* frame, const char* action, uint64_t target) {
  Build(frame, [&](Frame& built) { built.Did(Text(action), target); });
}

void mhics_frame_cohort(mhics_frame* frame, const char* cohort) {
  Build(frame, [&](Frame& built) { built.Cohort(Text(cohort)); });
}

void mhics_frame_skill(mhics_frame* frame, double skill) {
  Build(frame, [&](Frame& built) { built.Skill(skill); });
}

void mhics_frame_outcome(mhics_frame* frame, int32_t won) {
  Build(frame, [&](Frame& built) { built.Outcome(won != 0); });
}
