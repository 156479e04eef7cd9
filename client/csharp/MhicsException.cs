using System;

namespace Mhics
{
    /// <summary>gRPC's status codes.</summary>
    public enum StatusCode
    {
        Ok, Cancelled, Unknown, InvalidArgument, DeadlineExceeded, NotFound, AlreadyExists,
        PermissionDenied, ResourceExhausted, FailedPrecondition, Aborted, OutOfRange, Unimplemented,
        Internal, Unavailable, DataLoss, Unauthenticated,
    }

    /// <summary>A call failed. What goes wrong for one NPC is in its reply instead.</summary>
    public sealed class MhicsException : Exception
    {
        private MhicsException(StatusCode code, string message) : base(message) => Code = code;

        public StatusCode Code { get; }

        internal static MhicsException Last(StatusCode code) =>
            new MhicsException(code, Text.Read(Native.mhics_last_error()));

        internal static void Check(StatusCode code)
        {
            if (code != StatusCode.Ok) throw Last(code);
        }
    }
}
