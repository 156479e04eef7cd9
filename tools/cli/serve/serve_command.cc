// mhics serve: runs the service until it is told to stop.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/data_folder.h"
#include "mhics/server/server.h"
#include "mhics/storage/private_folder.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/decimal_option.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/remote/access_flags.h"
#include "mhics/tools/cli/serve/cluster_flags.h"
#include "mhics/tools/cli/serve/limit_flags.h"
#include "mhics/tools/cli/serve/server_log.h"
#include "mhics/tools/cli/serve/settings.h"

namespace mhics::cli {
namespace {

constexpr double kLeastSaveInterval = 0.01;
constexpr double kMostSaveInterval = 86400;
constexpr double kMostSnapshotInterval = 366 * 86400;
// Enough for the store to recover, if the disk was mended just before the signal.
constexpr int kShutdownRetries = 5;

constexpr const char* kServeFooter =
    R"(Each flag is also a variable and a key of the --config file: --save-interval is MHICS_SAVE_INTERVAL
and save-interval. A flag wins over its variable, and that over the file.

Examples:
  mhics serve --data brains --archetypes archetypes/
  mhics serve --config /etc/mhics/mhics.yaml --log-format json
  MHICS_MEMORY_BUDGET=8GiB mhics serve --snapshot-interval 3600)";

struct ServeOptions {
  std::string data = "mhics-data";
  std::string archetypes = "archetypes";
  FileLimits file_limits;
  double save_interval = HostOptions().save_interval.count();
  double snapshot_interval = 0;
  LogFormat log_format = LogFormat::kText;
  LogLevel log_level = LogLevel::kInfo;
  ServerOptions server{.listen_address = kDefaultServer, .metrics_address = "127.0.0.1:7412"};
};

// Must come before any thread starts: threads inherit the mask, so only sigwait sees the signals.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  // A terminal that closes stops the server too, unless it runs under nohup.
  struct sigaction hang_up = {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed log pipe, or a limit on file sizes, should fail one write and not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return signals;
}

// A CLI11 transform for seconds from kLeastSaveInterval to `most`.
CLI::Validator AsInterval(double most, bool or_zero) {
  const auto read = [most, or_zero](std::string& text) {
    const absl::StatusOr<double> seconds = ParseNumber(text);
    if (!seconds.ok()) return std::string(seconds.status().message());
    text = FormatNumber(*seconds);
    if ((*seconds >= kLeastSaveInterval && *seconds <= most) || (or_zero && *seconds == 0)) {
      return std::string();
    }
    return absl::StrCat("must be ", or_zero ? "0, or " : "", "from ", kLeastSaveInterval, " to ",
                        static_cast<int64_t>(most), " seconds");
  };
  return {read, ""};
}

// `words` spells the enum's values in order, and the first is the default.
template <typename Enum>
CLI::Option* AddWordOption(CLI::App& command, const char* flag, Enum& value,
                           const std::vector<std::string>& words, const char* help) {
  const auto read = [words](std::string& text) {
    const auto found = std::ranges::find(words, absl::AsciiStrToLower(text));
    if (found == words.end()) return UnknownName("value", text, words);
    text = absl::StrCat(found - words.begin());
    return std::string();
  };
  return command.add_option(flag, value, help)
      ->transform(CLI::Validator(read, ""))
      ->default_str(words.front());
}

// It need not exist yet.
absl::Status CheckBackupFolder(const std::string& folder) {
  std::error_code error;
  const std::filesystem::file_status found = std::filesystem::status(folder, error);
  if (error != std::errc::not_a_directory && (!exists(found) || is_directory(found))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("--backup-dir " + Quoted(folder) + " cannot be a folder");
}

// A node's working store keeps what the database does not take. A single server's unsaved brains
// are nowhere else, so only another signal makes it give them up.
absl::Status ShutDown(Server& server, bool is_node, const sigset_t& stop_signals,
                      const ServerLog& log) {
  absl::Status saved = server.Shutdown();
  for (int retry = 0; retry < kShutdownRetries && !saved.ok(); ++retry) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    saved = server.Shutdown();
  }
  if (saved.ok() || is_node) return saved;
  log.Write(LogLevel::kError,
            absl::StrCat(saved.message(), "; trying until it works. Signal again to give them up"));
  const timespec pause = {.tv_sec = 1};
  while (!saved.ok() && sigtimedwait(&stop_signals, nullptr, &pause) < 0) saved = server.Shutdown();
  return saved;
}

absl::Status Serve(ServeOptions options, const ServerLog& log) {
  options.server.snapshot_interval = std::chrono::duration<double>(options.snapshot_interval);
  ASSIGN_OR_RETURN(const auto archetypes, LoadArchetypes(options.archetypes, options.file_limits));

  const sigset_t stop_signals = BlockStopSignals();
  log.CaptureLibraries();
  const auto warn = [&log](const std::string& line) { log.Write(LogLevel::kWarning, line); };
  const auto info = [&log](const std::string& line) { log.Write(LogLevel::kInfo, line); };

  const std::string& cluster = options.server.cluster.conninfo;
  // No error, because the package's and the image's settings name a folder.
  if (!cluster.empty() && !std::exchange(options.server.backup_folder, {}).empty())
    warn("--backup-dir has no use in a cluster; back the database up instead");
  RETURN_IF_ERROR(CheckBackupFolder(options.server.backup_folder));
  std::error_code ignored;
  const std::filesystem::path data = std::filesystem::absolute(options.data, ignored);
  const bool is_new = !std::filesystem::exists(data / "store", ignored);
  RestrictToOwner(options.server.backup_folder, warn);
  options.server.cluster.upload.discard_learning = options.server.host.discard_learning;
  ASSIGN_OR_RETURN(const auto store,
                   cluster.empty()
                       ? OpenSingleStore(options.data, warn)
                       : OpenWorkingStore(options.data, options.server.cluster.upload, warn));
  options.server.host.save_interval = std::chrono::duration<double>(options.save_interval);
  options.server.host.warn = warn;
  options.server.access.warn = warn;
  options.server.access.info = info;
  options.server.access.audit = [&log](const std::string& record) { log.Audit(record); };
  ASSIGN_OR_RETURN(const auto started, Server::Start(*store, archetypes, options.server));
  Server& server = *started;
  if (!cluster.empty()) info("joined the cluster as " + options.server.cluster.address);
  if (is_new && cluster.empty()) info("made a new store, with no brains, in " + data.string());
  if (server.serves_inspector()) {
    info(absl::StrCat("inspector at ", options.server.access.HasTls() ? "https://" : "http://",
                      server.metrics_address(), "/"));
  }
  log.Write(LogLevel::kInfo,
            absl::StrCat("serving on ", server.listen_address(), " with metrics on ",
                         server.metrics_address()),
            {{"listen", server.listen_address()},
             {"metrics", server.metrics_address()},
             {"version", MHICS_VERSION}});

  int received = 0;
  sigwait(&stop_signals, &received);
  info("stopping");
  return ShutDown(server, /*is_node=*/!cluster.empty(), stop_signals, log);
}

int ConfigureAndServe(CLI::App& command, ServeOptions& options) {
  absl::Status configured = ApplySettings(command);  // Fills `options`.
  if (configured.ok()) configured = SettleClusterFlags(command, options.server);
  const ServerLog log(options.log_format, options.log_level);
  for (const std::string& warning : UnknownVariables(command))
    log.Write(LogLevel::kWarning, warning);
  const absl::Status status = configured.ok() ? Serve(options, log) : configured;
  if (status.ok()) {
    // Only now is the store closed, and in need of no log.
    log.Write(LogLevel::kInfo, "every brain is saved");
    return 0;
  }
  if (options.log_format == LogFormat::kJson) {
    log.Write(LogLevel::kError, std::string(status.message()));
  } else {
    Fail(std::string(status.message()));
  }
  return configured.ok() ? kExitFailure : kExitUsage;
}

}  // namespace

void AddServeCommand(CLI::App& app, int& exit_code) {
  CLI::App* command = app.add_subcommand("serve", "Run the service until SIGTERM or SIGINT");
  const auto options = std::make_shared<ServeOptions>();
  const auto add = [command](const char* flag, auto& value, const char* type, const char* help) {
    return command->add_option(flag, value, help)->type_name(type)->capture_default_str();
  };
  HostOptions& host = options->server.host;
  AddConfigFlag(*command);
  add("--data", options->data, "DIR", "The folder that keeps the brains");
  add("--archetypes", options->archetypes, "PATH", "An archetype file, or a folder of them");
  AddFileLimitOptions(*command, options->file_limits);
  add("--listen", options->server.listen_address, "HOST:PORT",
      "For games and commands; port 0 picks a free port");
  add("--metrics", options->server.metrics_address, "HOST:PORT",
      "For Prometheus, at /metrics, and the inspector; port 0 picks a free port");
  command->add_flag_function(
      "--inspector,!--no-inspector",
      [options](int64_t votes) { options->server.inspector = votes > 0; },
      "Serve the inspector's page, or do not; by default only if --metrics is on loopback");
  add("--seed", host.seed, "N", "Seeds each new brain, together with its id")
      ->transform(CLI::Validator(AsDecimal, ""));
  add("--save-interval", options->save_interval, "SECONDS",
      "The longest that a change waits to be saved")
      ->transform(AsInterval(kMostSaveInterval, /*or_zero=*/false));
  add("--memory-budget", host.memory_budget, "SIZE",
      "Idle brains leave memory while brains take more than this, such as 512MiB")
      ->transform(CLI::Validator(AsBytes, ""))
      ->default_str("1GiB");
  add("--frame-threads", host.frame_threads, "N", "How many threads one large frame may use")
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check(CLI::Range(1, kMaxFrameThreads).description(""))
      ->default_str("all cores");
  add("--snapshot-interval", options->snapshot_interval, "SECONDS",
      "Take a snapshot of everything this often; 0 takes none")
      ->transform(AsInterval(kMostSnapshotInterval, /*or_zero=*/true));
  add("--snapshot-keep", options->server.snapshot_keep, "N", "How many scheduled snapshots to keep")
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check([](const std::string& count) { return count == "0" ? "must be at least 1" : ""; });
  add("--backup-dir", options->server.backup_folder, "DIR",
      "Where 'mhics backup create' puts backups");
  add("--backup-keep", options->server.backup_keep, "N", "How many backups to keep; 0 keeps all")
      ->transform(CLI::Validator(AsDecimal, ""));
  command->add_flag("--discard-learning", host.discard_learning,
                    "Accept archetype changes that make brains lose some of what they learned");
  AddWordOption(*command, "--log-format", options->log_format, {"text", "json"},
                "text, or json for an object on each line")
      ->type_name("FORMAT");
  AddWordOption(*command, "--log-level", options->log_level, {"info", "warning", "error"},
                "The least that is logged: info, warning or error")
      ->type_name("LEVEL");
  AddAccessFlags(*command, options->server.access);
  AddClusterFlags(*command, options->server.cluster);
  AddLimitFlags(*command, options->server);
  command->footer(kServeFooter);
  command->callback(
      [command, options, &exit_code] { exit_code = ConfigureAndServe(*command, *options); });
}

}  // namespace mhics::cli
