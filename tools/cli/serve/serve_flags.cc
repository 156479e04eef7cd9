#include "mhics/tools/cli/serve/serve_flags.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/server/access/address.h"
#include "mhics/storage/postgres/conninfo.h"
#include "mhics/storage/record_file.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/remote/access_flags.h"

namespace mhics::cli {
namespace {

constexpr int kSecondsInADay = 86400;

struct SecondsRange {
  double least = 0.01;
  int most = kSecondsInADay;
  bool or_zero = false;
};

CLI::Option* AddSeconds(CLI::App& serve, const char* flag, std::chrono::duration<double>& value,
                        SecondsRange range, const char* help) {
  const auto read = [range](std::string& text) {
    const absl::StatusOr<double> seconds = ParseNumber(text);
    if (!seconds.ok()) return std::string(seconds.status().message());
    text = FormatNumber(*seconds);
    if ((*seconds >= range.least && *seconds <= range.most) || (range.or_zero && *seconds == 0)) {
      return std::string();
    }
    return absl::StrCat("must be ", range.or_zero ? "0, or " : "", "from ", range.least, " to ",
                        range.most, " seconds");
  };
  const auto store = [&value](double seconds) { value = std::chrono::duration<double>(seconds); };
  return serve.add_option_function<double>(flag, store, help)
      ->type_name("SECONDS")
      ->default_str(FormatNumber(value.count()))
      ->transform(CLI::Validator(read, ""));
}

// `words` spells the enum's values in order, and the first is the default.
template <typename Enum>
CLI::Option* AddWordOption(CLI::App& command, const char* flag, Enum& value,
                           const std::vector<std::string>& words, const char* help) {
  const auto read = [words](std::string& text) {
    const auto found = std::ranges::find(words, absl::AsciiStrToLower(text));
    if (found == words.end()) {
      return absl::StrCat(UnknownName("value", text, words), " (", absl::StrJoin(words, ", "), ")");
    }
    text = absl::StrCat(found - words.begin());
    return std::string();
  };
  return command.add_option(flag, value, help)
      ->transform(CLI::Validator(read, ""))
      ->default_str(words.front());
}

void AddClusterFlags(CLI::App& serve, ClusterOptions& options) {
  constexpr const char* kGroup = "Cluster";
  serve.add_option("--cluster", options.conninfo, "Join the cluster of this PostgreSQL database")
      ->type_name("CONNINFO")
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; })
      ->group(kGroup);
  serve
      .add_option("--cluster-address", options.address,
                  "Where this node is reached, for listings and errors; by default --listen")
      ->type_name("HOST:PORT")
      ->check([](const std::string& text) {
        return IsValidUtf8(text) ? std::string(ParseAddress(text).status().message())
                                 : "must be UTF-8 text";
      })
      ->group(kGroup);
  AddSeconds(serve, "--cluster-lease", options.lease, {.least = 1},
             "A silent node's brains can be claimed after this long")
      ->group(kGroup);
  AddSeconds(serve, "--cluster-save-interval", options.save_interval, {},
             "The longest that a change waits to reach the database")
      ->group(kGroup);
  AddSeconds(serve, "--cluster-grace", options.grace, {.least = 1},
             "Attached brains go on for this long without the database")
      ->group(kGroup);
}

void AddLimitFlags(CLI::App& serve, ServerOptions& options) {
  const auto count = [&](const char* flag, size_t& value, size_t most, const char* help) {
    AddLimitOption(serve, flag, value, most, help, AsDecimal)
        ->type_name("N")
        ->capture_default_str();
  };
  const auto size = [&](const char* flag, size_t& value, size_t least, size_t most,
                        const char* help) {
    AddLimitOption(serve, flag, value, most, help, AsBytes, least)
        ->type_name("SIZE")
        ->default_str(absl::StrCat(value >> 20, "MiB"));
  };
  Limits& limits = options.host.limits;
  // The C++ client and the commands count on gRPC's default.
  size("--max-request-size", limits.max_request_size, kMaxMessageBytes, size_t{1} << 30,
       "The largest request, from 4MiB to 1GiB");
  count("--max-request-npcs", limits.max_request_npcs, SIZE_MAX, "NPCs in one frame or attach");
  count("--max-targets", limits.max_targets, kMaxTargets, "Targets of one NPC, at most 256");
  count("--max-streams", limits.max_streams, SIZE_MAX, "Games' streams that are open at once");
  count("--max-decide-calls", limits.max_decide_calls, SIZE_MAX, "Decide calls under way at once");
  count("--max-stream-npcs", limits.max_stream_npcs, SIZE_MAX, "NPCs that one stream has attached");
  count("--max-resident-npcs", limits.max_resident_npcs, SIZE_MAX, "Brains and members in memory");
  size("--max-restore-size", limits.max_restore_size, 1, SIZE_MAX,
       "The stored size of the brains that one restore replaces");
  size("--max-import-record-size", limits.max_import_record_size, 1, kMaxRecordBytes,
       "One brain, or all archetypes, of an imported file");
  AddSeconds(serve, "--client-timeout", options.client_timeout, {.least = 1},
             "A game that vanishes, or reads no reply, loses its stream after this long")
      ->group("Limits");
}

std::string OwnAddress(const std::string& listen) {
  absl::StatusOr<Address> address = ParseAddress(listen);
  std::array<char, 256> name{};
  if (!address.ok() || (address->host != "0.0.0.0" && address->host != "::") ||
      gethostname(name.data(), name.size() - 1) != 0) {
    return listen;
  }
  address->host = name.data();
  return address->ToString();
}

}  // namespace

void AddServeFlags(CLI::App& serve, ServeOptions& options) {
  const auto add = [&serve](const char* flag, auto& value, const char* type, const char* help) {
    return serve.add_option(flag, value, help)->type_name(type)->capture_default_str();
  };
  const CLI::Validator decimal(AsDecimal, "");
  ServerOptions& server = options.server;
  HostOptions& host = server.host;
  serve.add_option("--config", "A YAML file whose keys are these flags, without the --")
      ->type_name("FILE");
  add("--data", options.data, "DIR", "The folder that keeps the brains");
  add("--archetypes", options.archetypes, "PATH", "An archetype file, or a folder of them");
  AddFileLimitOptions(serve, options.file_limits);
  add("--listen", server.listen_address, "HOST:PORT",
      "For games and commands; port 0 picks a free port");
  add("--metrics", server.metrics_address, "HOST:PORT",
      "For Prometheus, at /metrics, and the inspector; port 0 picks a free port");
  serve.add_flag_function(
      "--inspector,!--no-inspector", [&server](int64_t votes) { server.inspector = votes > 0; },
      "Serve the inspector's page, or do not; by default only if --metrics is on loopback");
  add("--seed", host.seed, "N", "Seeds each new brain, together with its id")->transform(decimal);
  AddSeconds(serve, "--save-interval", host.save_interval, {},
             "The longest that a change waits to be saved");
  add("--memory-budget", host.memory_budget, "SIZE",
      "Idle brains leave memory while brains take more than this, such as 512MiB")
      ->transform(CLI::Validator(AsBytes, ""))
      ->default_str("1GiB");
  add("--decision-log", host.decision_log_bytes, "SIZE",
      "Memory for the latest decisions of all NPCs; 0 logs none")
      ->transform(CLI::Validator(AsBytes, ""))
      ->default_str("128MiB");
  add("--frame-threads", host.frame_threads, "N", "How many threads one large frame may use")
      ->transform(decimal)
      ->check(CLI::Range(1, kMaxFrameThreads).description(""))
      ->default_str("all cores");
  add("--shed-above", host.shed_above, "SHARE",
      "Put off refits and trials while frames take more than this share of the time; 0 never does")
      ->check([](const std::string& text) {
        const double share = ParseNumber(text).value_or(-1);
        return share >= 0 && share <= 1 ? "" : "must be from 0 to 1";
      });
  AddSeconds(serve, "--snapshot-interval", server.snapshot_interval,
             {.most = 366 * kSecondsInADay, .or_zero = true},
             "Take a snapshot of everything this often; 0 takes none");
  add("--snapshot-keep", server.snapshot_keep, "N", "How many scheduled snapshots to keep")
      ->transform(decimal)
      ->check([](const std::string& count) { return count == "0" ? "must be at least 1" : ""; });
  add("--backup-dir", server.backup_folder, "DIR", "Where 'mhics backup create' puts backups");
  add("--backup-keep", server.backup_keep, "N", "How many backups to keep; 0 keeps all")
      ->transform(decimal);
  serve.add_flag("--discard-learning", host.discard_learning,
                 "Accept archetype changes that make brains lose some of what they learned");
  AddWordOption(serve, "--log-format", options.log_format, {"text", "json"},
                "text, or json for an object on each line")
      ->type_name("FORMAT");
  AddWordOption(serve, "--log-level", options.log_level, {"info", "warning", "error"},
                "The least that is logged: info, warning or error")
      ->type_name("LEVEL");
  AddAccessFlags(serve, server.access);
  AddClusterFlags(serve, server.cluster);
  AddLimitFlags(serve, server);
}

absl::Status ResolveClusterFlags(const CLI::App& serve, ServerOptions& options) {
  ClusterOptions& cluster = options.cluster;
  if (cluster.conninfo.empty()) {
    // An unset variable must not turn a node into a server of its own.
    for (const char* flag :
         {"--cluster-address", "--cluster-lease", "--cluster-save-interval", "--cluster-grace"}) {
      if (serve.count(flag) > 0)
        return absl::InvalidArgumentError(absl::StrCat(flag, " needs --cluster"));
    }
    return absl::OkStatus();
  }
  if (cluster.grace < cluster.lease) {
    return absl::InvalidArgumentError("--cluster-grace must be at least --cluster-lease");
  }
  sql::RequireTlsOffLoopback(cluster.conninfo);
  if (cluster.address.empty()) cluster.address = OwnAddress(options.listen_address);
  return absl::OkStatus();
}

}  // namespace mhics::cli
