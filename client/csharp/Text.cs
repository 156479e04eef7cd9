using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Mhics
{
    // Text on its way to and from C. An instance remembers what it has read, so that the ids and
    // names of a steady game are made into strings once.
    internal sealed unsafe class Text
    {
        private const int MostRemembered = 1 << 18;

        private readonly Dictionary<ulong, Entry> known = new Dictionary<ulong, Entry>();

        // C would cut it short there, and so take two ids for one.
        public static string Checked(string text) =>
            text != null && text.IndexOf('\0') >= 0
                ? throw new ArgumentException("A name or id cannot contain U+0000.")
                : text;

        public static string Read(IntPtr text) => Encoding.UTF8.GetString((byte*)text, Length(text));

        public string Intern(IntPtr text)
        {
            var bytes = (byte*)text;
            int length = Length(text);
            ulong hash = 14695981039346656037;  // FNV-1a.
            for (int i = 0; i < length; i++) hash = unchecked((hash ^ bytes[i]) * 1099511628211);
            if (known.TryGetValue(hash, out var entry) && Same(entry.Bytes, bytes, length))
            {
                return entry.Value;
            }
            if (known.Count == MostRemembered) known.Clear();
            entry = new Entry { Bytes = new byte[length], Value = Read(text) };
            Marshal.Copy(text, entry.Bytes, 0, length);
            known[hash] = entry;
            return entry.Value;
        }

        private static int Length(IntPtr text)
        {
            int length = 0;
            while (((byte*)text)[length] != 0) length++;
            return length;
        }

        private static bool Same(byte[] kept, byte* bytes, int length)
        {
            int i = 0;
            while (i < length && i < kept.Length && kept[i] == bytes[i]) i++;
            return i == length && i == kept.Length;
        }

        private struct Entry
        {
            public byte[] Bytes;
            public string Value;
        }
    }
}
