// mhics.h in C#'s words. A bool is marshalled as the four bytes that the header asks for.

using System;
using System.Runtime.InteropServices;

namespace Mhics
{
    internal static unsafe class Native
    {
        private const string Library = "mhics";
        private const UnmanagedType Utf8 = (UnmanagedType)48;  // LPUTF8Str, unnamed in .NET Standard 2.0.

        [StructLayout(LayoutKind.Sequential)]
        public struct Action
        {
            public IntPtr Name;
            public IntPtr* Resources;
            public ulong Target;
            public int HasTarget, Started, ResourceCount;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Npc
        {
            public IntPtr Id, Error;
            public StatusCode Code;
            public int Loading, Local, StoppedCount, ActionCount;
            public double QuietUntil;
        }

        [DllImport(Library)] public static extern IntPtr mhics_version();
        [DllImport(Library)] public static extern IntPtr mhics_last_error();
        [DllImport(Library)] public static extern ArchetypesHandle mhics_archetypes_new();
        [DllImport(Library)] public static extern void mhics_archetypes_free(IntPtr archetypes);
        [DllImport(Library)] public static extern StatusCode mhics_archetypes_load(
            ArchetypesHandle archetypes, [MarshalAs(Utf8)] string path);
        [DllImport(Library)] public static extern StatusCode mhics_archetypes_parse(
            ArchetypesHandle archetypes, byte[] yaml, ulong size, [MarshalAs(Utf8)] string source);
        [DllImport(Library)] public static extern OptionsHandle mhics_options_new();
        [DllImport(Library)] public static extern void mhics_options_free(IntPtr options);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_seed(
            OptionsHandle options, ulong seed);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_take_over(
            OptionsHandle options, bool takeOver);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_known_archetypes(
            OptionsHandle options, ArchetypesHandle archetypes);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_max_frames_in_flight(
            OptionsHandle options, int frames);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_timeout_ms(
            OptionsHandle options, int milliseconds);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_reply_deadline_ms(
            OptionsHandle options, int milliseconds);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_rules_refresh_ms(
            OptionsHandle options, int milliseconds);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_max_backoff_ms(
            OptionsHandle options, int milliseconds);
        [DllImport(Library)] public static extern StatusCode mhics_options_keep_warnings(
            OptionsHandle options);
        [DllImport(Library)]
        public static extern StatusCode mhics_options_set_credentials_from_environment(
            OptionsHandle options);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_token_file(
            OptionsHandle options, [MarshalAs(Utf8)] string path);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_tls(
            OptionsHandle options, bool tls);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_server_ca_file(
            OptionsHandle options, [MarshalAs(Utf8)] string path);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_server_name(
            OptionsHandle options, [MarshalAs(Utf8)] string name);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_client_cert_file(
            OptionsHandle options, [MarshalAs(Utf8)] string path);
        [DllImport(Library)] public static extern StatusCode mhics_options_set_client_key_file(
            OptionsHandle options, [MarshalAs(Utf8)] string path);
        [DllImport(Library)]
        public static extern StatusCode mhics_options_set_allow_plaintext_token(
            OptionsHandle options, bool allow);
        [DllImport(Library)] public static extern FrameHandle mhics_frame_new();
        [DllImport(Library)] public static extern void mhics_frame_free(IntPtr frame);
        [DllImport(Library)] public static extern void mhics_frame_begin(
            FrameHandle frame, double time);
        [DllImport(Library)] public static extern void mhics_frame_add_npc(
            FrameHandle frame, [MarshalAs(Utf8)] string id, [MarshalAs(Utf8)] string archetype);
        [DllImport(Library)] public static extern void mhics_frame_take_over(FrameHandle frame);
        [DllImport(Library)] public static extern void mhics_frame_share_brain(
            FrameHandle frame, [MarshalAs(Utf8)] string sharedBrain);
        [DllImport(Library)] public static extern void mhics_frame_perceive_bool(
            FrameHandle frame, [MarshalAs(Utf8)] string perception, bool value);
        [DllImport(Library)] public static extern void mhics_frame_perceive_number(
            FrameHandle frame, [MarshalAs(Utf8)] string perception, double value);
        [DllImport(Library)] public static extern void mhics_frame_perceive_name(
            FrameHandle frame, [MarshalAs(Utf8)] string perception, [MarshalAs(Utf8)] string value);
        [DllImport(Library)] public static extern void mhics_frame_score(
            FrameHandle frame, [MarshalAs(Utf8)] string motivation, double own);
        [DllImport(Library)] public static extern void mhics_frame_score_against(
            FrameHandle frame, [MarshalAs(Utf8)] string motivation, double own, double rival);
        [DllImport(Library)] public static extern void mhics_frame_need(
            FrameHandle frame, [MarshalAs(Utf8)] string motivation, double need);
        [DllImport(Library)] public static extern void mhics_frame_personality(
            FrameHandle frame, [MarshalAs(Utf8)] string motivation, double factor);
        [DllImport(Library)] public static extern void mhics_frame_add_target(
            FrameHandle frame, ulong id);
        [DllImport(Library)] public static extern void mhics_frame_perceive_target_bool(
            FrameHandle frame, [MarshalAs(Utf8)] string perception, bool value);
        [DllImport(Library)] public static extern void mhics_frame_perceive_target_number(
            FrameHandle frame, [MarshalAs(Utf8)] string perception, double value);
        [DllImport(Library)] public static extern void mhics_frame_perceive_target_name(
            FrameHandle frame, [MarshalAs(Utf8)] string perception, [MarshalAs(Utf8)] string value);
        [DllImport(Library)] public static extern void mhics_frame_unavailable(
            FrameHandle frame, [MarshalAs(Utf8)] string action);
        [DllImport(Library)] public static extern void mhics_frame_unavailable_on(
            FrameHandle frame, [MarshalAs(Utf8)] string action, ulong target);
        [DllImport(Library)] public static extern void mhics_frame_finished(
            FrameHandle frame, [MarshalAs(Utf8)] string action);
        [DllImport(Library)] public static extern void mhics_frame_finished_on(
            FrameHandle frame, [MarshalAs(Utf8)] string action, ulong target);
        [DllImport(Library)] public static extern void mhics_frame_refused(
            FrameHandle frame, [MarshalAs(Utf8)] string action);
        [DllImport(Library)] public static extern void mhics_frame_refused_on(
            FrameHandle frame, [MarshalAs(Utf8)] string action, ulong target);
        [DllImport(Library)] public static extern void mhics_frame_reset(FrameHandle frame);
        [DllImport(Library)] public static extern void mhics_frame_died(FrameHandle frame);
        [DllImport(Library)] public static extern void mhics_frame_watch(FrameHandle frame);
        [DllImport(Library)] public static extern void mhics_frame_did(
            FrameHandle frame, [MarshalAs(Utf8)] string action);
        [DllImport(Library)] public static extern void mhics_frame_did_on(
            FrameHandle frame, [MarshalAs(Utf8)] string action, ulong target);
        [DllImport(Library)] public static extern void mhics_frame_cohort(
            FrameHandle frame, [MarshalAs(Utf8)] string cohort);
        [DllImport(Library)] public static extern void mhics_frame_skill(
            FrameHandle frame, double skill);
        [DllImport(Library)] public static extern void mhics_frame_outcome(
            FrameHandle frame, bool won);
        [DllImport(Library)] public static extern ReplyHandle mhics_reply_new();
        [DllImport(Library)] public static extern void mhics_reply_free(IntPtr reply);
        [DllImport(Library)] public static extern StatusCode mhics_reply_code(ReplyHandle reply);
        [DllImport(Library)] public static extern IntPtr mhics_reply_error(ReplyHandle reply);
        [DllImport(Library)] public static extern double mhics_reply_time(ReplyHandle reply);
        [DllImport(Library)] public static extern StatusCode mhics_reply_local_code(
            ReplyHandle reply);
        [DllImport(Library)] public static extern IntPtr mhics_reply_local_cause(ReplyHandle reply);
        [DllImport(Library)] public static extern int mhics_reply_npc_count(ReplyHandle reply);
        [DllImport(Library)] public static extern Npc* mhics_reply_npc(ReplyHandle reply, int npc);
        [DllImport(Library)] public static extern Action* mhics_reply_stopped(
            ReplyHandle reply, int npc, int index);
        [DllImport(Library)] public static extern Action* mhics_reply_action(
            ReplyHandle reply, int npc, int index);
        [DllImport(Library)] public static extern StatusCode mhics_client_start(
            ArchetypesHandle archetypes, IntPtr[] addresses, int addressCount,
            OptionsHandle options, out ClientHandle client);
        [DllImport(Library)] public static extern StatusCode mhics_client_connect(
            [MarshalAs(Utf8)] string address, OptionsHandle options, out ClientHandle client);
        [DllImport(Library)] public static extern StatusCode mhics_client_in_process(
            ArchetypesHandle archetypes, OptionsHandle options, out ClientHandle client);
        [DllImport(Library)] public static extern void mhics_client_free(IntPtr client);
        [DllImport(Library)] public static extern StatusCode mhics_client_submit(
            ClientHandle client, FrameHandle frame);
        [DllImport(Library)] public static extern bool mhics_client_poll(
            ClientHandle client, ReplyHandle reply);
        [DllImport(Library)] public static extern StatusCode mhics_client_detach(
            ClientHandle client, [MarshalAs(Utf8)] string id);
        [DllImport(Library)] public static extern IntPtr mhics_client_next_warning(
            ClientHandle client);
        [DllImport(Library)] public static extern StatusCode mhics_client_decide(
            ClientHandle client, FrameHandle frame, ReplyHandle reply);
        [DllImport(Library)] public static extern StatusCode mhics_client_explain(
            ClientHandle client, [MarshalAs(Utf8)] string id, out IntPtr json);
        [DllImport(Library)] public static extern StatusCode mhics_client_flush(
            ClientHandle client);
        [DllImport(Library)] public static extern StatusCode mhics_client_close(
            ClientHandle client);
    }
}
