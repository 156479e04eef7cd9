// mhics serve: runs the service until it is told to stop.

#include <CLI/CLI.hpp>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/data_folder.h"
#include "mhics/server/server.h"
#include "mhics/storage/private_folder.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/serve/serve_flags.h"
#include "mhics/tools/cli/serve/server_log.h"
#include "mhics/tools/cli/serve/settings.h"

namespace mhics::cli {
namespace {

// Enough for the store to recover, if the disk was mended just before the signal.
constexpr int kShutdownRetries = 5;

constexpr const char* kServeFooter =
    R"(Each flag is also a variable and a key of the --config file: --save-interval is MHICS_SAVE_INTERVAL
and save-interval. A flag wins over its variable, and that over the file.

Examples:
  mhics serve --data brains --archetypes archetypes/
  mhics serve --config /etc/mhics/mhics.yaml --log-format json
  MHICS_MEMORY_BUDGET=8GiB mhics serve --snapshot-interval 3600)";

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
  if (configured.ok()) configured = ResolveClusterFlags(command, options.server);
  const ServerLog log(options.log_format, options.log_level);
  for (const std::string& warning : UnknownVariables(command))
    log.Write(LogLevel::kWarning, warning);
  const absl::Status status = configured.ok() ? Serve(options, log) : configured;
  if (status.ok()) {
    // Serve has closed the store by now.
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
  AddServeFlags(*command, *options);
  command->footer(kServeFooter);
  command->callback(
      [command, options, &exit_code] { exit_code = ConfigureAndServe(*command, *options); });
}

}  // namespace mhics::cli
