// mhics serve: runs the service until it is told to stop.

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <csignal>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/cli/access_flags.h"
#include "mhics/cli/commands.h"
#include "mhics/cli/decimal_option.h"
#include "mhics/cli/file_limit_options.h"
#include "mhics/cli/limit_flags.h"
#include "mhics/cli/report.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/server/server.h"
#include "mhics/storage/rocksdb_store.h"

namespace mhics::cli {
namespace {

constexpr double kLeastSaveInterval = 0.01;
constexpr double kMostSaveInterval = 86400;
constexpr double kMostSnapshotInterval = 366 * 86400;
// Enough for the store to recover, if the disk was mended just before the signal.
constexpr int kShutdownRetries = 5;

struct ServeOptions {
  std::string data = "mhics-data";
  std::string archetypes = "archetypes";
  FileLimits file_limits;
  double save_interval = HostOptions().save_interval.count();
  double snapshot_interval = 0;
  ServerOptions server{.listen_address = kDefaultServer, .metrics_address = "127.0.0.1:7412"};
};

// Must come before any thread starts: threads inherit the mask, so only sigwait sees the signals.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed log pipe, or a limit on file sizes, should fail one write and not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return signals;
}

absl::Status Serve(ServeOptions options) {
  if (!(options.save_interval >= kLeastSaveInterval &&
        options.save_interval <= kMostSaveInterval)) {
    return absl::InvalidArgumentError(absl::StrCat("--save-interval must be from ",
                                                   kLeastSaveInterval, " to ", kMostSaveInterval,
                                                   " seconds"));
  }
  if (options.snapshot_interval != 0 && !(options.snapshot_interval >= kLeastSaveInterval &&
                                          options.snapshot_interval <= kMostSnapshotInterval)) {
    return absl::InvalidArgumentError(absl::StrCat("--snapshot-interval must be 0, or from ",
                                                   kLeastSaveInterval, " seconds to a year"));
  }
  if (options.server.snapshot_keep == 0)
    return absl::InvalidArgumentError("--snapshot-keep must be at least 1");
  options.server.snapshot_interval = std::chrono::duration<double>(options.snapshot_interval);
  const auto archetypes = LoadArchetypes(options.archetypes, options.file_limits);
  if (!archetypes.ok()) return archetypes.status();

  const sigset_t stop_signals = BlockStopSignals();
  spdlog::logger log("mhics", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  log.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  const auto warn = [&log](const std::string& line) {
    log.log(spdlog::level::warn, Printable(line));
  };
  const auto info = [&log](const std::string& line) { log.log(spdlog::level::info, line); };

  const auto store = OpenRocksDbStore(options.data, warn);
  if (!store.ok()) return store.status();
  options.server.host.save_interval = std::chrono::duration<double>(options.save_interval);
  options.server.host.warn = warn;
  options.server.access.warn = warn;
  options.server.access.info = info;
  const auto started = Server::Start(**store, *archetypes, options.server);
  if (!started.ok()) return started.status();
  Server& server = **started;
  if (server.serves_inspector()) {
    info(absl::StrCat("inspector at ", options.server.access.HasTls() ? "https://" : "http://",
                      server.metrics_address(), "/"));
  }
  info(absl::StrCat("serving on ", server.listen_address(), " with metrics on ",
                    server.metrics_address()));

  int received = 0;
  sigwait(&stop_signals, &received);
  info("stopping");
  absl::Status saved = server.Shutdown();
  for (int retry = 0; retry < kShutdownRetries && !saved.ok(); ++retry) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    saved = server.Shutdown();
  }
  if (saved.ok()) info("every brain is saved");
  return saved;
}

}  // namespace

void AddServeCommand(CLI::App& app, int& exit_code) {
  CLI::App* command = app.add_subcommand("serve", "Run the service until SIGTERM or SIGINT");
  const auto options = std::make_shared<ServeOptions>();
  const auto add = [command](const char* flag, auto& value, const char* type, const char* help) {
    return command->add_option(flag, value, help)->type_name(type)->capture_default_str();
  };
  HostOptions& host = options->server.host;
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
      "The longest that a change waits to be saved");
  add("--memory-budget", host.memory_budget, "SIZE",
      "Idle brains leave memory while brains take more than this, such as 512MiB")
      ->transform(CLI::Validator(AsBytes, ""))
      ->default_str("1GiB");
  add("--frame-threads", host.frame_threads, "N", "How many threads one large frame may use")
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check(CLI::Range(1, kMaxFrameThreads).description(""))
      ->default_str("all cores");
  add("--snapshot-interval", options->snapshot_interval, "SECONDS",
      "Take a snapshot of everything this often; 0 takes none");
  add("--snapshot-keep", options->server.snapshot_keep, "N", "How many scheduled snapshots to keep")
      ->transform(CLI::Validator(AsDecimal, ""));
  add("--backup-dir", options->server.backup_folder, "DIR",
      "Where 'mhics backup create' puts backups");
  command->add_flag("--discard-learning", host.discard_learning,
                    "Accept archetype changes that make brains lose some of what they learned");
  AddAccessFlags(*command, options->server.access);
  AddLimitFlags(*command, options->server);
  command->callback([options, &exit_code] { exit_code = ExitCode(Serve(*options)); });
}

}  // namespace mhics::cli
