using System;
using System.Text;
using static Mhics.MhicsException;

namespace Mhics
{
    /// <summary>The kinds of NPC that a game has. A client copies them.</summary>
    public sealed class Archetypes : IDisposable
    {
        internal ArchetypesHandle Handle { get; } = Mhics.Handle.Made(Native.mhics_archetypes_new());

        /// <summary>Adds a YAML file, or those of a folder.</summary>
        public Archetypes Load(string path)
        {
            Check(Native.mhics_archetypes_load(Handle, Text.Checked(path)));
            return this;
        }

        /// <summary>Adds a file's bytes, as from an asset. Errors begin with <paramref name="source"/>.</summary>
        public Archetypes Parse(byte[] yaml, string source)
        {
            if (yaml == null) throw new ArgumentNullException(nameof(yaml));
            Check(Native.mhics_archetypes_parse(Handle, yaml, (ulong)yaml.Length, source));
            return this;
        }

        public Archetypes Parse(string yaml, string source) => Parse(Encoding.UTF8.GetBytes(yaml), source);

        public void Dispose() => Handle.Dispose();
    }
}
