using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using static Mhics.MhicsException;
using static Mhics.Native;

namespace Mhics
{
    /// <summary>
    /// A game's link to its brains, as docs/client.md describes. One thread at a time may use a
    /// client, a frame or a reply.
    /// </summary>
    public sealed class Client : IDisposable
    {
        private readonly ClientHandle handle;
        private readonly ReplyHandle latest;
        private readonly Action<string> log;

        private Client(ClientOptions options, Maker make)
        {
            options = options ?? new ClientOptions();
            log = options.Log;
            using (OptionsHandle native = Handle.Made(mhics_options_new()))
            {
                options.WriteTo(native);
                Check(make(native, out handle));
            }
            latest = Handle.Made(mhics_reply_new());
        }

        private delegate StatusCode Maker(OptionsHandle options, out ClientHandle client);

        /// <summary>The native library's release.</summary>
        public static string Version => Text.Read(mhics_version());

        /// <summary>For a game. Returns at once, and answers by itself while no server does.</summary>
        public static Client Start(Archetypes archetypes, IEnumerable<string> addresses,
                                   ClientOptions options = null)
        {
            GCHandle[] pinned = addresses
                .Select(address => Encoding.UTF8.GetBytes(Text.Checked(address) + "\0")).ToArray()
                .Select(bytes => GCHandle.Alloc(bytes, GCHandleType.Pinned)).ToArray();
            try
            {
                IntPtr[] pointers = Array.ConvertAll(pinned, one => one.AddrOfPinnedObject());
                return new Client(options, (OptionsHandle native, out ClientHandle made) =>
                    mhics_client_start(archetypes.Handle, pointers, pointers.Length, native, out made));
            }
            finally
            {
                foreach (GCHandle one in pinned) one.Free();
            }
        }

        /// <summary>For a tool. Waits for the connection, and never makes another.</summary>
        public static Client Connect(string address, ClientOptions options = null) =>
            new Client(options, (OptionsHandle native, out ClientHandle made) =>
                mhics_client_connect(Text.Checked(address), native, out made));

        /// <summary>With brains that live as long as the client.</summary>
        public static Client InProcess(Archetypes archetypes, ClientOptions options = null) =>
            new Client(options, (OptionsHandle native, out ClientHandle made) =>
                mhics_client_in_process(archetypes.Handle, native, out made));

        /// <summary>Queues the frame and empties it, without waiting. It gets exactly one reply.</summary>
        /// <returns>False, with the frame as it was, if too many frames are in flight.</returns>
        public bool TrySubmit(Frame frame)
        {
            StatusCode code = mhics_client_submit(handle, frame.Handle);
            if (code == StatusCode.ResourceExhausted) return false;
            Check(code);
            return true;
        }

        /// <summary>The same, but throws if too many frames are in flight.</summary>
        public void Submit(Frame frame) => Check(mhics_client_submit(handle, frame.Handle));

        /// <summary>Takes the oldest submitted frame's reply, if it has come. Never waits.</summary>
        public bool Poll(Reply reply)
        {
            if (reply == null) throw new ArgumentNullException(nameof(reply));
            LogWarnings();
            if (!mhics_client_poll(handle, latest)) return false;
            reply.Read(latest);
            return true;
        }

        /// <summary>Gives the NPC up, to be saved. Never waits.</summary>
        public void Detach(string id) => Check(mhics_client_detach(handle, Text.Checked(id)));

        /// <summary>One frame in lockstep, for tests and training. It waits.</summary>
        public void Decide(Frame frame, Reply reply)
        {
            if (reply == null) throw new ArgumentNullException(nameof(reply));
            LogWarnings();
            StatusCode code = mhics_client_decide(handle, frame.Handle, latest);
            reply.Read(latest);
            Check(code);
        }

        /// <summary>Why the NPC does what it does: a mhics.v1.Explanation as JSON. It waits.</summary>
        public string Explain(string id)
        {
            Check(mhics_client_explain(handle, Text.Checked(id), out IntPtr json));
            string text = Text.Read(json);
            GC.KeepAlive(this);  // The text is the native client's.
            return text;
        }

        /// <summary>Returns once this client's brains are on disk.</summary>
        public void Flush() => Check(mhics_client_flush(handle));

        /// <summary>Detaches every NPC, waits for the save and ends the connection.</summary>
        public void Close()
        {
            LogWarnings();
            Check(mhics_client_close(handle));
        }

        /// <summary>Drops the connection without waiting. The server still saves the brains.</summary>
        public void Dispose()
        {
            handle.Dispose();
            latest.Dispose();
        }

        private void LogWarnings()
        {
            for (IntPtr line; Marshal.ReadByte(line = mhics_client_next_warning(handle)) != 0;)
            {
                log?.Invoke(Text.Read(line));
            }
        }
    }
}
