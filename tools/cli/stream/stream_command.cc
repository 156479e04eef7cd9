// mhics stream: lists the games' streams, and records one for mhics play.

#include <google/protobuf/util/json_util.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <thread>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

constexpr const char* kRecordFooter =
    R"(It ends with the stream, at a limit, or on Ctrl-C. To replay the file:
mhics play archetypes/ < FILE)";

// Turns the signals that would end the program into the cancellation of a call. Threads inherit
// the blocking of signals, so it must be made before any other thread.
class Interruption {
 public:
  explicit Interruption(grpc::ClientContext& context) {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    waiter_ = std::thread([this, &context] {
      int signal = 0;
      sigwait(&signals_, &signal);
      happened_ = true;
      context.TryCancel();
    });
  }

  ~Interruption() {
    pthread_kill(waiter_.native_handle(), SIGINT);
    waiter_.join();
  }

  bool happened() const { return happened_; }

 private:
  sigset_t signals_{};
  std::atomic<bool> happened_ = false;
  std::thread waiter_;
};

struct StreamFlags : RemoteFlags {
  bool overwrite = false;
  std::string first;
  std::optional<std::string> second;
  std::optional<std::string> frames;
  std::optional<std::string> seconds;
};

absl::Status PrintStreams(const StreamFlags& flags) {
  ASSIGN_OR_RETURN(const auto all, AllPages(flags.server, &Stub::ListStreams));
  if (flags.json) {
    std::cout << ToJsonList("streams", all.streams()) << '\n';
    return absl::OkStatus();
  }
  TextTable table({{"STREAM", kRight}, {"NPCS", kRight}, {"FRAMES", kRight}, {"PEER"}});
  for (const v1::StreamSummary& stream : all.streams()) {
    table.AddRow({absl::StrCat(stream.id()), absl::StrCat(stream.npcs()),
                  absl::StrCat(stream.frames()),
                  stream.peer() + (stream.has_node() ? " on " + stream.node() : "")});
  }
  table.Print(std::cout);
  return absl::OkStatus();
}

absl::StatusOr<v1::RecordStreamRequest> ReadRequest(const StreamFlags& flags) {
  const auto wrong = [](const char* rule, const std::string& given) {
    return absl::InvalidArgumentError(absl::StrCat(rule, ", not ", Quoted(given)));
  };
  v1::RecordStreamRequest request;
  uint64_t number = 0;
  const bool numbered = absl::SimpleAtoi(flags.first, &number) && number > 0;
  if (flags.second && !numbered) {
    return wrong("STREAM is a number from 'mhics stream list'", flags.first);
  }
  if (!flags.second && numbered) {
    return absl::InvalidArgumentError(absl::StrCat("give a FILE to record stream ", number, " in"));
  }
  if (numbered) request.set_stream(number);
  if (flags.frames) {
    if (!absl::SimpleAtoi(*flags.frames, &number) || number == 0) {
      return wrong("--frames takes a whole number from 1", *flags.frames);
    }
    request.set_max_frames(number);
  }
  if (flags.seconds) {
    request.set_max_seconds(ParseNumber(*flags.seconds).value_or(0));
    if (request.max_seconds() <= 0)
      return wrong("--seconds takes a number above 0", *flags.seconds);
  }
  return request;
}

// Unlike ToJson, it leaves out what is empty: a recording is long.
std::string FrameLine(const v1::DecideRequest& frame) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string line;
  // It fails only for types that are not linked in.
  std::ignore = google::protobuf::util::MessageToJsonString(frame, &line, options);
  return line + '\n';
}

absl::Status Record(const StreamFlags& flags, const v1::RecordStreamRequest& request) {
  const std::string path = flags.second.value_or(flags.first);
  if (!flags.overwrite) RETURN_IF_ERROR(CheckNothingThere(path));
  std::ofstream file;
  uint64_t frames = 0;
  const auto write = [&](const v1::RecordStreamResponse& response, Progress&) {
    // The file is not touched until the server has agreed.
    if (!file.is_open()) file.open(path, std::ios::binary);
    if (response.has_frame()) file << FrameLine(response.frame()) << std::flush;
    if (!file) return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", Quoted(path)));
    if (response.has_frame()) {
      ++frames;
    } else if (request.stream() == 0) {
      std::cerr << "waiting to record the next stream that opens; Ctrl-C stops\n";
    } else {
      std::cerr << "recording stream " << request.stream() << "; Ctrl-C stops\n";
    }
    return absl::OkStatus();
  };
  grpc::ClientContext context;
  const Interruption interruption(context);
  const absl::Status status = Follow(flags.server, &Stub::RecordStream, request, write, context);
  if (file.is_open())
    std::cout << "recorded " << Count(frames, "frame") << " in " << Printable(path) << '\n';
  return interruption.happened() && absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace

void AddStreamCommands(CLI::App& app, int& exit_code) {
  CommandGroup<StreamFlags> group(
      *app.add_subcommand("stream", "List the games' streams, or record one"), exit_code);
  StreamFlags& flags = group.flags();
  group.Add("list", "List the open streams, oldest first", PrintStreams);

  CLI::App& record = group.AddBare(
      "record", "Write a stream's frames for 'mhics play'", [](const StreamFlags& given) {
        if (given.first.empty()) throw CLI::RequiredError("FILE");
        const absl::StatusOr<v1::RecordStreamRequest> request = ReadRequest(given);
        if (!request.ok()) throw CLI::ValidationError(std::string(request.status().message()));
        return Record(given, *request);
      });
  record.add_option("STREAM", flags.first, "Its number; if left out, the next stream that opens")
      ->type_name("");
  record.add_option("FILE", flags.second, "Where to write, one frame a line")->type_name("");
  record.add_option("--frames", flags.frames, "Stop after this many frames")->type_name("N");
  record.add_option("--seconds", flags.seconds, "Stop this long after the first frame")
      ->type_name("S");
  record.add_flag("--overwrite", flags.overwrite, kOverwriteHelp);
  AddRemoteFlags(record, flags.server);
  record.footer(kRecordFooter);
}

}  // namespace mhics::cli
