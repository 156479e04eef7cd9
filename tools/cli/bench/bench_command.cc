// mhics bench: what a real server costs, against a service that does nothing.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/frames/frame_pool.h"
#include "mhics/tools/arena/built_in_files.h"
#include "mhics/tools/bench/baseline.h"
#include "mhics/tools/bench/service_bench.h"
#include "mhics/tools/cli/bench/bench_text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/decimal_option.h"
#include "mhics/tools/cli/common/progress.h"
#include "mhics/tools/cli/common/report.h"

namespace mhics::cli {
namespace {

constexpr double kQuickBenchSeconds = 10;
constexpr double kLeastBenchSeconds = 0.1;
constexpr double kMostBenchSeconds = 3600;
constexpr int kMostBenchBrains = 1'000'000;
constexpr int kMostBenchFrameNpcs = 10'000;  // More soldiers do not fit in a request.

constexpr const char* kBenchFooter =
    R"(A full run takes about ten minutes, and leaves out the parts 'world' and 'year', which take as long
again. 'scale' and 'world' need about 5 GB of memory and 6 GB under TMPDIR, and are left out if the
machine lacks them; the others need a fifth of that at most.
Examples:
  mhics bench
  mhics bench --quick --json
  mhics bench --parts world,year
  mhics bench --parts typical,unsaved --frame-threads 1)";

struct BenchOptions {
  bench::Plan plan{.frame_threads = std::min(UsableCores(), kMaxFrameThreads)};
  std::optional<double> seconds;
  std::vector<std::string> parts;
  bool quick = false;
  bool json = false;
  std::string baseline_reply;
};

// In the order of bench::Part.
std::vector<std::string> PartNames() {
  return {"typical", "worst",   "unsaved", "grown", "scale", "frozen",
          "threads", "patches", "resting", "burst", "world", "year"};
}

absl::StatusOr<bench::Plan> PlanOf(const BenchOptions& options) {
  bench::Plan plan = options.plan;
  plan.seconds = options.seconds.value_or(options.quick ? kQuickBenchSeconds : plan.seconds);
  if (!(plan.seconds >= kLeastBenchSeconds && plan.seconds <= kMostBenchSeconds)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--seconds must be from ", kLeastBenchSeconds, " to ", kMostBenchSeconds));
  }
  plan.npcs_per_frame = std::min(plan.npcs_per_frame, plan.brains);
  const std::vector<std::string> names = PartNames();
  std::vector<std::string> parts = options.parts;
  if (parts.empty()) {
    parts.assign(names.begin(), std::ranges::find(names, options.quick ? "unsaved" : "world"));
  }
  for (const std::string& part : parts) {
    const auto found = std::ranges::find(names, part);
    if (found == names.end()) return absl::InvalidArgumentError(UnknownName("part", part, names));
    plan.parts.insert(static_cast<bench::Part>(found - names.begin()));
  }
  return plan;
}

std::atomic<int> bench_stopped_by = 0;

extern "C" void StopBench(int signal) { bench_stopped_by = signal; }

// A signal ends the run at its next step, so that its servers and files are removed first.
absl::StatusOr<bench::Figures> MeasureUntilSignal(const bench::Plan& plan) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, StopBench) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  Progress progress;
  std::string last_step;
  int last_percent = -1;
  return bench::MeasureService(plan, arena::BuiltInFile("archetypes/soldier.yaml"),
                               [&](std::string_view step, double share) {
                                 const int percent = static_cast<int>(100 * share);
                                 if (step != last_step) {
                                   progress.Wipe();
                                   last_step = step;
                                   std::cerr << last_step + "\n";
                                   last_percent = -1;
                                 }
                                 if (std::exchange(last_percent, percent) != percent)
                                   progress.Show(share);
                                 return bench_stopped_by == 0;
                               });
}

absl::Status RunBench(const BenchOptions& options) {
  if (!options.baseline_reply.empty()) return bench::ServeBaseline(options.baseline_reply);
  ASSIGN_OR_RETURN(const bench::Plan plan, PlanOf(options));
  const absl::StatusOr<bench::Figures> figures = MeasureUntilSignal(plan);
  if (const int signal = bench_stopped_by; signal != 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  if (!figures.ok()) return figures.status();
  (options.json ? PrintBenchJson : PrintBenchTables)(plan, *figures, std::cout);
  return absl::OkStatus();
}

}  // namespace

void AddBenchCommand(CLI::App& app, int& exit_code) {
  CLI::App* command = app.add_subcommand("bench", "Measure a server's CPU, latency and memory");
  command->footer(kBenchFooter);
  const auto options = std::make_shared<BenchOptions>();
  const auto add_count = [command](const char* flag, int& count, int most, const char* help) {
    command->add_option(flag, count, help)
        ->type_name("N")
        ->capture_default_str()
        ->transform(CLI::Validator(AsDecimal, ""))
        ->check(CLI::Range(1, most).description(""));
  };
  command->add_flag("--quick", options->quick,
                    "Only the typical and worst loads, in half a minute");
  command->add_flag("--json", options->json, "Print JSON");
  command->add_option("--parts", options->parts, "Any of " + absl::StrJoin(PartNames(), ", "))
      ->type_name("A,B")
      ->delimiter(',');
  add_count("--brains", options->plan.brains, kMostBenchBrains, "Mature soldiers on the server");
  add_count("--npcs-per-frame", options->plan.npcs_per_frame, kMostBenchFrameNpcs,
            "How many of them are in each frame");
  add_count("--frame-threads", options->plan.frame_threads, kMaxFrameThreads,
            "As for 'mhics serve'");
  command
      ->add_option("--seconds", options->seconds,
                   "How long to measure the typical load: 50, or 10 with --quick")
      ->type_name("SECONDS");
  command->add_option("--serve-baseline", options->baseline_reply)->group("");
  command->callback([options, &exit_code] { exit_code = ExitCode(RunBench(*options)); });
}

}  // namespace mhics::cli
