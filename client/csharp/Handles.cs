using System;
using System.Runtime.InteropServices;

namespace Mhics
{
    internal abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        // For what a _new function gave.
        public static T Made<T>(T made) where T : Handle =>
            made.IsInvalid ? throw MhicsException.Last(StatusCode.ResourceExhausted) : made;

        protected sealed override bool ReleaseHandle()
        {
            Free();
            return true;
        }

        protected abstract void Free();
    }

    internal sealed class ArchetypesHandle : Handle
    {
        protected override void Free() => Native.mhics_archetypes_free(handle);
    }

    internal sealed class OptionsHandle : Handle
    {
        protected override void Free() => Native.mhics_options_free(handle);
    }

    internal sealed class FrameHandle : Handle
    {
        protected override void Free() => Native.mhics_frame_free(handle);
    }

    internal sealed class ReplyHandle : Handle
    {
        protected override void Free() => Native.mhics_reply_free(handle);
    }

    internal sealed class ClientHandle : Handle
    {
        protected override void Free() => Native.mhics_client_free(handle);
    }
}
