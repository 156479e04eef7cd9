using System;
using static Mhics.Native;
using static Mhics.Text;

namespace Mhics
{
    /// <summary>
    /// What some NPCs perceive at one moment; docs/protocol.md says what each fact means. Reuse one.
    /// A wrong name or value comes back in the reply, as an error for that NPC alone.
    /// </summary>
    public sealed class Frame : IDisposable
    {
        internal FrameHandle Handle { get; } = Mhics.Handle.Made(mhics_frame_new());

        /// <summary>Empties the frame. The time is the game's clock in seconds, from any origin.</summary>
        public Frame Begin(double time)
        {
            mhics_frame_begin(Handle, time);
            return this;
        }

        /// <summary>The calls that follow describe this NPC. A new id needs its archetype, unless there is only one.</summary>
        public Frame AddNpc(string id, string archetype = null)
        {
            mhics_frame_add_npc(Handle, Checked(id), Checked(archetype));
            return this;
        }

        /// <summary>A zone handover: takes the NPC from any other client.</summary>
        public Frame TakeOver()
        {
            mhics_frame_take_over(Handle);
            return this;
        }

        /// <summary>Makes a new NPC a member of this brain.</summary>
        public Frame ShareBrain(string brain)
        {
            mhics_frame_share_brain(Handle, Checked(brain));
            return this;
        }

        /// <summary>A perception or signal that is left out keeps its last value.</summary>
        public Frame Perceive(string perception, bool value)
        {
            mhics_frame_perceive_bool(Handle, Checked(perception), value);
            return this;
        }

        public Frame Perceive(string perception, double value)
        {
            mhics_frame_perceive_number(Handle, Checked(perception), value);
            return this;
        }

        public Frame Perceive(string perception, string value)
        {
            mhics_frame_perceive_name(Handle, Checked(perception), Checked(value));
            return this;
        }

        public Frame Score(string motivation, double own)
        {
            mhics_frame_score(Handle, Checked(motivation), own);
            return this;
        }

        public Frame Score(string motivation, double own, double rival)
        {
            mhics_frame_score_against(Handle, Checked(motivation), own, rival);
            return this;
        }

        public Frame Need(string motivation, double need)
        {
            mhics_frame_need(Handle, Checked(motivation), need);
            return this;
        }

        public Frame Personality(string motivation, double factor)
        {
            mhics_frame_personality(Handle, Checked(motivation), factor);
            return this;
        }

        /// <summary>Targets hold for this frame alone. PerceiveTarget describes the last one added.</summary>
        public Frame AddTarget(ulong id)
        {
            mhics_frame_add_target(Handle, id);
            return this;
        }

        public Frame PerceiveTarget(string perception, bool value)
        {
            mhics_frame_perceive_target_bool(Handle, Checked(perception), value);
            return this;
        }

        public Frame PerceiveTarget(string perception, double value)
        {
            mhics_frame_perceive_target_number(Handle, Checked(perception), value);
            return this;
        }

        public Frame PerceiveTarget(string perception, string value)
        {
            mhics_frame_perceive_target_name(Handle, Checked(perception), Checked(value));
            return this;
        }

        /// <summary>Rules an action out for this frame: altogether, or on one target.</summary>
        public Frame Unavailable(string action, ulong? target = null)
        {
            if (target.HasValue) mhics_frame_unavailable_on(Handle, Checked(action), target.Value);
            else mhics_frame_unavailable(Handle, Checked(action));
            return this;
        }

        /// <summary>A running action ended.</summary>
        public Frame Finished(string action, ulong? target = null)
        {
            if (target.HasValue) mhics_frame_finished_on(Handle, Checked(action), target.Value);
            else mhics_frame_finished(Handle, Checked(action));
            return this;
        }

        /// <summary>The game never started an action, so it earns no credit.</summary>
        public Frame Refused(string action, ulong? target = null)
        {
            if (target.HasValue) mhics_frame_refused_on(Handle, Checked(action), target.Value);
            else mhics_frame_refused(Handle, Checked(action));
            return this;
        }

        /// <summary>The game's own AI is doing this, and the brain only watches.</summary>
        public Frame Did(string action, ulong? target = null)
        {
            if (target.HasValue) mhics_frame_did_on(Handle, Checked(action), target.Value);
            else mhics_frame_did(Handle, Checked(action));
            return this;
        }

        /// <summary>The game's own AI is in charge, and idles.</summary>
        public Frame Watch()
        {
            mhics_frame_watch(Handle);
            return this;
        }

        /// <summary>Stops all actions and starts afresh, as at a respawn. What was learned stays.</summary>
        public Frame Reset()
        {
            mhics_frame_reset(Handle);
            return this;
        }

        /// <summary>This is the NPC's last frame.</summary>
        public Frame Died()
        {
            mhics_frame_died(Handle);
            return this;
        }

        /// <summary>NPCs of one cohort get the same variant in a trial or a rollout.</summary>
        public Frame Cohort(string cohort)
        {
            mhics_frame_cohort(Handle, Checked(cohort));
            return this;
        }

        /// <summary>How well it should play, from 0 to 1.</summary>
        public Frame Skill(double skill)
        {
            mhics_frame_skill(Handle, skill);
            return this;
        }

        /// <summary>From the NPC's side, once for each encounter.</summary>
        public Frame Outcome(bool won)
        {
            mhics_frame_outcome(Handle, won);
            return this;
        }

        public void Dispose() => Handle.Dispose();
    }
}
