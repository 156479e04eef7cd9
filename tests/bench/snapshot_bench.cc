// Frame times of a real server with and without a snapshot of everything being made. The two
// conditions alternate, so that both meet the same machine. docs/snapshots.md has the command.

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <future>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/tools/bench/load_generator.h"
#include "mhics/tools/bench/mature_brains.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::bench {
namespace {

constexpr double kMostRatio = 1.5;
constexpr const char* kSnapshotName = "bench";

struct Options {
  std::string archetype = "archetypes/soldier.yaml";
  LoadOptions load{.frames_per_second = 30};
  int mature_brains = 4;
  int rounds = 10;
  double warm_up = 12;  // Seconds; longer than the server's save interval.
};

using Times = std::vector<Milliseconds>;

// Throws what goes wrong; main reports it.
class Run {
 public:
  Run(const Options& options, const std::vector<MatureBrain>& mature_brains,
      const std::string& address)
      : load_(LoadGenerator::Attach(address, mature_brains, options.load).value()) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // An operator's own connection.
    admin_ = v1::AdminService::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  }

  Times Play(size_t frames) {
    Times times;
    while (times.size() < frames) times.push_back(load_->PlayFrame().value().server);
    return times;
  }

  Times PlayWhileCreating(v1::SnapshotInfo& made) {
    return PlayDuring([&] {
      grpc::ClientContext context;
      v1::CreateSnapshotRequest request;
      request.set_name(kSnapshotName);
      const auto call = admin_->CreateSnapshot(&context, request);
      for (v1::CreateSnapshotResponse event; call->Read(&event);) made = event.snapshot();
      return call->Finish();
    });
  }

  void PlayWhileDeleting() {
    PlayDuring([&] {
      grpc::ClientContext context;
      v1::DeleteSnapshotRequest request;
      request.set_name(kSnapshotName);
      v1::DeleteSnapshotResponse response;
      return admin_->DeleteSnapshot(&context, request, &response);
    });
  }

 private:
  Times PlayDuring(const std::function<grpc::Status()>& call) {
    std::future<grpc::Status> outcome = std::async(std::launch::async, call);
    Times times;
    do {
      times.push_back(load_->PlayFrame().value().server);
    } while (outcome.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
    if (const grpc::Status status = outcome.get(); !status.ok()) {
      throw std::runtime_error(status.error_message());
    }
    return times;
  }

  std::unique_ptr<LoadGenerator> load_;
  std::unique_ptr<v1::AdminService::Stub> admin_;
};

void PrintRow(const char* label, const Times& times) {
  std::cout << absl::StrFormat("%-14s %7d %8.2f %8.2f %8.2f %8.2f\n", label, times.size(),
                               Percentile(times, 0.5).count(), Percentile(times, 0.9).count(),
                               Percentile(times, 0.99).count(), Percentile(times, 1).count());
}

int Measure(const Options& options) {
  const auto archetype = LoadArchetype(options.archetype).value();
  const std::vector<MatureBrain> mature_brains =
      TrainMatureBrains(archetype, options.mature_brains, 1).value();
  std::cout << "rules by motivation:";
  for (const MatureBrain& mature_brain : mature_brains) {
    for (int m = 0; m < std::ssize(archetype->spec().motivations); ++m) {
      std::cout << (m == 0 ? ' ' : '/') << mature_brain.brain.rule_count(m);
    }
  }
  std::cout << '\n';

  test::TestServer server(options.archetype, {"--memory-budget", "64GiB"});
  server.Stop();
  if (const absl::Status status =
          StoreMatureBrains(mature_brains, options.load.npcs, server.data());
      !status.ok()) {
    throw std::runtime_error(status.ToString());
  }
  server.Start();
  Run run(options, mature_brains, server.address());
  run.Play(static_cast<size_t>(options.warm_up * options.load.frames_per_second));

  Times without;
  Times with;
  for (int round = 1; round <= options.rounds; ++round) {
    v1::SnapshotInfo made;
    const auto start = std::chrono::steady_clock::now();
    const Times busy = run.PlayWhileCreating(made);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    run.PlayWhileDeleting();
    const Times quiet = run.Play(busy.size());
    with.insert(with.end(), busy.begin(), busy.end());
    without.insert(without.end(), quiet.begin(), quiet.end());
    std::cerr << absl::StrFormat("round %d: %d brains, %d MB in %.1f s\n", round,
                                 made.brain_count(), made.size_bytes() / 1'000'000, taken.count());
  }
  std::cout << "                frames   p50 ms   p90 ms   p99 ms   max ms\n";
  PrintRow("no snapshot", without);
  PrintRow("snapshotting", with);
  const double ratio = Percentile(with, 0.99) / Percentile(without, 0.99);
  std::cout << absl::StrFormat("p99 ratio %.2f; the limit is %.1f\n", ratio, kMostRatio);
  return ratio <= kMostRatio ? 0 : 1;
}

int Main(int argc, char** argv) {
  CLI::App app(
      "Frame times while a snapshot is being made. Exits with 1 if p99 is over the limit.");
  Options options;
  app.option_defaults()->always_capture_default();
  app.add_option("--archetype", options.archetype, "The archetype's file");
  const auto add = [&](const char* flag, auto& value, const char* help) {
    app.add_option(flag, value, help)->check(CLI::PositiveNumber.description(""));
  };
  add("--npcs", options.load.npcs, "Brains on the server");
  add("--npcs-per-frame", options.load.npcs_per_frame, "NPCs in each frame");
  add("--frame-rate", options.load.frames_per_second, "Frames a second");
  add("--mature_brains", options.mature_brains, "Brains to train, of which the others are copies");
  add("--rounds", options.rounds, "Snapshots to make");
  add("--warm-up", options.warm_up, "Seconds to play before measuring");
  CLI11_PARSE(app, argc, argv);
  return Measure(options);
}

}  // namespace
}  // namespace mhics::bench

int main(int argc, char** argv) {
  try {
    return mhics::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "snapshot_bench: " << error.what() << '\n';
    return 2;
  }
}
