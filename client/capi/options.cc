#include <chrono>
#include <string>
#include <string_view>

#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"

namespace {

using mhics::capi::Guarded;
using mhics::capi::Text;
using Milliseconds = std::chrono::milliseconds;

template <typename Option, typename Value>
mhics_code Assign(Option& option, const Value& value) {
  return Guarded([&] {
    option = value;
    return absl::OkStatus();
  });
}

}  // namespace

mhics_options* mhics_options_new() { return mhics::capi::New<mhics_options>(); }
void mhics_options_free(mhics_options* options) { delete options; }

mhics_code mhics_options_set_seed(mhics_options* options, uint64_t seed) {
  MHICS_REQUIRE(options);
  return Assign(options->options.seed, seed);
}

mhics_code mhics_options_set_take_over(mhics_options* options, int32_t take_over) {
  MHICS_REQUIRE(options);
  return Assign(options->options.take_over, take_over != 0);
}

mhics_code mhics_options_set_known_archetypes(mhics_options* options,
                                              const mhics_archetypes* archetypes) {
  MHICS_REQUIRE(options);
  MHICS_REQUIRE(archetypes);
  return Assign(options->options.known_archetypes, archetypes->all);
}

mhics_code mhics_options_set_max_frames_in_flight(mhics_options* options, int32_t frames) {
  MHICS_REQUIRE(options);
  return Assign(options->options.max_frames_in_flight, frames);
}

mhics_code mhics_options_set_timeout_ms(mhics_options* options, int32_t milliseconds) {
  MHICS_REQUIRE(options);
  return Assign(options->options.timeout, Milliseconds(milliseconds));
}

mhics_code mhics_options_set_reply_deadline_ms(mhics_options* options, int32_t milliseconds) {
  MHICS_REQUIRE(options);
  return Assign(options->options.reply_deadline, Milliseconds(milliseconds));
}

mhics_code mhics_options_set_rules_refresh_ms(mhics_options* options, int32_t milliseconds) {
  MHICS_REQUIRE(options);
  return Assign(options->options.rules_refresh, Milliseconds(milliseconds));
}

mhics_code mhics_options_set_max_backoff_ms(mhics_options* options, int32_t milliseconds) {
  MHICS_REQUIRE(options);
  return Assign(options->options.max_backoff, Milliseconds(milliseconds));
}

mhics_code mhics_options_set_log(mhics_options* options, void (*log)(void* user, const char* line),
                                 void* user) {
  MHICS_REQUIRE(options);
  options->keep_warnings = false;
  if (log == nullptr) return Assign(options->options.log, nullptr);
  return Assign(options->options.log,
                [log, user](std::string_view line) { log(user, std::string(line).c_str()); });
}

mhics_code mhics_options_keep_warnings(mhics_options* options) {
  MHICS_REQUIRE(options);
  return Assign(options->keep_warnings, true);
}

mhics_code mhics_options_set_credentials_from_environment(mhics_options* options) {
  MHICS_REQUIRE(options);
  return Guarded([&] {
    const absl::StatusOr<mhics::Credentials> credentials = mhics::Credentials::FromEnvironment();
    if (credentials.ok()) options->options.credentials = *credentials;
    return credentials.status();
  });
}

mhics_code mhics_options_set_token_file(mhics_options* options, const char* path) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.token_file, Text(path));
}

mhics_code mhics_options_set_tls(mhics_options* options, int32_t tls) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.tls, tls != 0);
}

mhics_code mhics_options_set_server_ca_file(mhics_options* options, const char* path) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.server_ca_file, Text(path));
}

mhics_code mhics_options_set_server_name(mhics_options* options, const char* name) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.server_name, Text(name));
}

mhics_code mhics_options_set_client_cert_file(mhics_options* options, const char* path) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.client_cert_file, Text(path));
}

mhics_code mhics_options_set_client_key_file(mhics_options* options, const char* path) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.client_key_file, Text(path));
}

mhics_code mhics_options_set_allow_plaintext_token(mhics_options* options, int32_t allow) {
  MHICS_REQUIRE(options);
  return Assign(options->options.credentials.allow_plaintext_token, allow != 0);
}
