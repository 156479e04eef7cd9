using System;
using static Mhics.MhicsException;
using static Mhics.Native;

namespace Mhics
{
    /// <summary>As in docs/client.md. What is left null has its default.</summary>
    public sealed class ClientOptions
    {
        public ulong? Seed { get; set; }
        public bool TakeOver { get; set; }
        public Archetypes KnownArchetypes { get; set; }
        public int? MaxFramesInFlight { get; set; }
        public TimeSpan? Timeout { get; set; }
        public TimeSpan? ReplyDeadline { get; set; }
        public TimeSpan? RulesRefresh { get; set; }
        public TimeSpan? MaxBackoff { get; set; }

        /// <summary>
        /// Takes the faults that no call throws, such as a wrong address. It runs on the game's
        /// thread, as Poll, Decide or Close begins. Null drops them.
        /// </summary>
        public Action<string> Log { get; set; } = line => Console.Error.WriteLine("mhics: " + line);

        /// <summary>Starts from MHICS_TOKEN_FILE and so on. The properties below override them.</summary>
        public bool CredentialsFromEnvironment { get; set; }
        public string TokenFile { get; set; }
        public bool? Tls { get; set; }
        public string ServerCaFile { get; set; }
        public string ServerName { get; set; }
        public string ClientCertFile { get; set; }
        public string ClientKeyFile { get; set; }
        public bool? AllowPlaintextToken { get; set; }

        internal void WriteTo(OptionsHandle to)
        {
            void Set<T>(T? value, Func<OptionsHandle, T, StatusCode> set) where T : struct
            {
                if (value.HasValue) Check(set(to, value.Value));
            }
            void SetText(string value, Func<OptionsHandle, string, StatusCode> set)
            {
                if (value != null) Check(set(to, Text.Checked(value)));
            }

            Check(mhics_options_keep_warnings(to));
            Check(mhics_options_set_take_over(to, TakeOver));
            if (KnownArchetypes != null) Check(mhics_options_set_known_archetypes(to, KnownArchetypes.Handle));
            Set(Seed, mhics_options_set_seed);
            Set(MaxFramesInFlight, mhics_options_set_max_frames_in_flight);
            Set(Milliseconds(Timeout), mhics_options_set_timeout_ms);
            Set(Milliseconds(ReplyDeadline), mhics_options_set_reply_deadline_ms);
            Set(Milliseconds(RulesRefresh), mhics_options_set_rules_refresh_ms);
            Set(Milliseconds(MaxBackoff), mhics_options_set_max_backoff_ms);

            if (CredentialsFromEnvironment) Check(mhics_options_set_credentials_from_environment(to));
            SetText(TokenFile, mhics_options_set_token_file);
            Set(Tls, mhics_options_set_tls);
            SetText(ServerCaFile, mhics_options_set_server_ca_file);
            SetText(ServerName, mhics_options_set_server_name);
            SetText(ClientCertFile, mhics_options_set_client_cert_file);
            SetText(ClientKeyFile, mhics_options_set_client_key_file);
            Set(AllowPlaintextToken, mhics_options_set_allow_plaintext_token);
        }

        private static int? Milliseconds(TimeSpan? span) =>
            span.HasValue
                ? (int)Math.Max(-1, Math.Min(int.MaxValue, Math.Ceiling(span.Value.TotalMilliseconds)))
                : (int?)null;
    }
}
