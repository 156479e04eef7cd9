using static Mhics.Native;

namespace Mhics
{
    /// <summary>
    /// What the NPCs of one frame do. Reuse one: Poll and Decide overwrite it and the objects in its
    /// lists. Its strings may be kept.
    /// </summary>
    public sealed class Reply
    {
        private readonly Text text = new Text();

        /// <summary>Of the frame as a whole.</summary>
        public StatusCode Code { get; private set; }
        public string Error { get; private set; } = "";
        public double Time { get; private set; }

        /// <summary>Why some NPC is Local; Ok and empty if none is.</summary>
        public StatusCode LocalCode { get; private set; }
        public string LocalCause { get; private set; } = "";

        /// <summary>In the frame's order.</summary>
        public ReplyList<NpcReply> Npcs { get; } = new ReplyList<NpcReply>();

        internal void Read(ReplyHandle from)
        {
            Code = mhics_reply_code(from);
            Error = text.Intern(mhics_reply_error(from));
            Time = mhics_reply_time(from);
            LocalCode = mhics_reply_local_code(from);
            LocalCause = text.Intern(mhics_reply_local_cause(from));
            Npcs.Resize(mhics_reply_npc_count(from), () => new NpcReply());
            for (int i = 0; i < Npcs.Count; i++) Npcs[i].Read(from, i, text);
            System.GC.KeepAlive(from);  // It owns what was read.
        }
    }

    /// <summary>With an error or Loading both lists are empty, and the NPC should go on as it was.</summary>
    public sealed class NpcReply
    {
        internal NpcReply() { }

        public string Id { get; private set; }
        public StatusCode Code { get; private set; }
        public string Error { get; private set; }

        /// <summary>After Connect: its brain is being read.</summary>
        public bool Loading { get; private set; }

        /// <summary>After Start: this process decided, by frozen rules, in place of the server.</summary>
        public bool Local { get; private set; }

        /// <summary>Before this game time it needs no frame, unless its input changes.</summary>
        public double QuietUntil { get; private set; }

        /// <summary>What it must stop first.</summary>
        public ReplyList<NpcAction> Stopped { get; } = new ReplyList<NpcAction>();

        /// <summary>All that it should now run. None means idle.</summary>
        public ReplyList<NpcAction> Actions { get; } = new ReplyList<NpcAction>();

        internal unsafe void Read(ReplyHandle from, int index, Text text)
        {
            Npc* npc = mhics_reply_npc(from, index);
            Id = text.Intern(npc->Id);
            Code = npc->Code;
            Error = text.Intern(npc->Error);
            Loading = npc->Loading != 0;
            Local = npc->Local != 0;
            QuietUntil = npc->QuietUntil;
            Stopped.Resize(npc->StoppedCount, () => new NpcAction());
            Actions.Resize(npc->ActionCount, () => new NpcAction());
            for (int i = 0; i < Stopped.Count; i++) Stopped[i].Read(mhics_reply_stopped(from, index, i), text);
            for (int i = 0; i < Actions.Count; i++) Actions[i].Read(mhics_reply_action(from, index, i), text);
        }
    }

    public sealed class NpcAction
    {
        internal NpcAction() { }

        public string Name { get; private set; }
        public ulong? Target { get; private set; }

        /// <summary>It begins in this frame.</summary>
        public bool Started { get; private set; }

        /// <summary>The names of those that it holds.</summary>
        public ReplyList<string> Resources { get; } = new ReplyList<string>();

        internal unsafe void Read(Action* action, Text text)
        {
            Name = text.Intern(action->Name);
            Target = action->HasTarget != 0 ? action->Target : (ulong?)null;
            Started = action->Started != 0;
            Resources.Resize(action->ResourceCount, () => null);
            for (int i = 0; i < Resources.Count; i++) Resources[i] = text.Intern(action->Resources[i]);
        }
    }
}
