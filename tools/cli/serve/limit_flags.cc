#include "mhics/tools/cli/serve/limit_flags.h"

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstddef>
#include <limits>

#include "absl/strings/str_cat.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/storage/record_file.h"
#include "mhics/tools/cli/common/decimal_option.h"
#include "mhics/tools/cli/common/file_limit_options.h"

namespace mhics::cli {

void AddLimitFlags(CLI::App& serve, ServerOptions& options) {
  constexpr const char* kGroup = "Limits";
  constexpr size_t kAny = std::numeric_limits<size_t>::max();
  const auto count = [&](const char* flag, size_t& value, size_t most, const char* help) {
    serve.add_option(flag, value, help)
        ->type_name("N")
        ->capture_default_str()
        ->transform(CLI::Validator(AsDecimal, ""))
        ->check(CLI::Range(size_t{1}, most).description(""))
        ->group(kGroup);
  };
  const auto size = [&](const char* flag, size_t& value, size_t least, size_t most,
                        const char* help) {
    serve.add_option(flag, value, help)
        ->type_name("SIZE")
        ->default_str(absl::StrCat(value >> 20, "MiB"))
        ->transform(CLI::Validator(AsBytes, ""))
        ->check(CLI::Range(least, most).description(""))
        ->group(kGroup);
  };
  Limits& limits = options.host.limits;
  // The C++ client and the commands count on gRPC's default.
  size("--max-request-size", limits.max_request_size, kMaxMessageBytes, size_t{1} << 30,
       "The largest request, from 4MiB to 1GiB");
  count("--max-request-npcs", limits.max_request_npcs, kAny, "NPCs in one frame or attach");
  count("--max-targets", limits.max_targets, kMaxTargets, "Targets of one NPC, at most 256");
  count("--max-streams", limits.max_streams, kAny, "Games' streams that are open at once");
  count("--max-decide-calls", limits.max_decide_calls, kAny, "Decide calls under way at once");
  count("--max-stream-npcs", limits.max_stream_npcs, kAny, "NPCs that one stream has attached");
  count("--max-resident-npcs", limits.max_resident_npcs, kAny, "Brains and members in memory");
  size("--max-restore-size", limits.max_restore_size, 1, kAny,
       "The stored size of the brains that one restore replaces");
  size("--max-import-record-size", limits.max_import_record_size, 1, kMaxRecordBytes,
       "One brain, or all archetypes, of an imported file");
  serve
      .add_option_function<int>(
          "--client-timeout",
          [&options](int seconds) { options.client_timeout = std::chrono::seconds(seconds); },
          "A game that vanishes, or reads no reply, loses its stream after this long")
      ->type_name("SECONDS")
      ->default_str(absl::StrCat(options.client_timeout.count()))
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check(CLI::Range(1, 86400).description(""))
      ->group(kGroup);
}

}  // namespace mhics::cli
