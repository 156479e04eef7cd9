// mhics stream: lists the games' streams, and records one for mhics play.

#include <google/protobuf/util/json_util.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/remote/access_flags.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/tools/cli/remote/explain_calls.h"

namespace mhics::cli {
namespace {

constexpr const char* kRecordFooter =
    R"(It ends with the stream, at a limit, or on Ctrl-C. To replay the file:
mhics play archetypes/ < FILE)";

struct StreamFlags {
  Remote server;
  bool json = false;
  bool overwrite = false;
  std::string first;
  std::optional<std::string> second;
  std::optional<std::string> frames;
  std::optional<std::string> seconds;
};

absl::Status List(const StreamFlags& flags) {
  ASSIGN_OR_RETURN(const auto streams, CallListStreams(flags.server));
  if (flags.json) {
    std::cout << ToJsonList("streams", streams) << '\n';
    return absl::OkStatus();
  }
  constexpr TextTable::Align kRight = TextTable::Align::kRight;
  TextTable table({{"STREAM", kRight}, {"NPCS", kRight}, {"FRAMES", kRight}, {"PEER"}});
  for (const v1::StreamSummary& stream : streams) {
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

int Record(const StreamFlags& flags) {
  const absl::StatusOr<v1::RecordStreamRequest> request = ReadRequest(flags);
  if (!request.ok()) {
    Fail(absl::StrCat(request.status().message()));
    return kExitUsage;
  }
  const std::string path = flags.second.value_or(flags.first);
  if (absl::Status status = CheckNothingThere(path); !status.ok() && !flags.overwrite)
    return ExitCode(status);
  std::ofstream file;
  uint64_t frames = 0;
  const absl::Status status =
      CallRecordStream(flags.server, *request, [&](const v1::RecordStreamResponse& response) {
        // The file is not touched until the server has agreed.
        if (!file.is_open()) file.open(path, std::ios::binary);
        if (response.has_frame()) file << FrameLine(response.frame()) << std::flush;
        if (!file) return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", Quoted(path)));
        if (response.has_frame()) {
          ++frames;
        } else if (request->stream() == 0) {
          std::cerr << "waiting to record the next stream that opens; Ctrl-C stops\n";
        } else {
          std::cerr << "recording stream " << request->stream() << "; Ctrl-C stops\n";
        }
        return absl::OkStatus();
      });
  if (file.is_open()) {
    std::cout << "recorded " << frames << (frames == 1 ? " frame" : " frames") << " in "
              << Printable(path) << '\n';
  }
  return ExitCode(status);
}

}  // namespace

void AddStreamCommands(CLI::App& app, int& exit_code) {
  const auto flags = std::make_shared<StreamFlags>();
  CLI::App* group = app.add_subcommand("stream", "List the games' streams, or record one");
  group->require_subcommand(1);

  CLI::App* list = group->add_subcommand("list", "List the open streams, oldest first");
  list->add_flag("--json", flags->json, "Print JSON");
  list->callback([flags, &exit_code] { exit_code = ExitCode(List(*flags)); });

  CLI::App* record = group->add_subcommand("record", "Write a stream's frames for 'mhics play'");
  record->add_option("STREAM", flags->first, "Its number; if left out, the next stream that opens")
      ->type_name("");
  record->add_option("FILE", flags->second, "Where to write, one frame a line")->type_name("");
  record->add_option("--frames", flags->frames, "Stop after this many frames")->type_name("N");
  record->add_option("--seconds", flags->seconds, "Stop this long after the first frame")
      ->type_name("S");
  record->add_flag("--overwrite", flags->overwrite, kOverwriteHelp);
  record->footer(kRecordFooter);
  record->callback([flags, &exit_code] {
    if (flags->first.empty()) throw CLI::RequiredError("FILE");
    exit_code = Record(*flags);
  });

  for (CLI::App* command : {list, record}) AddRemoteFlags(*command, flags->server);
}

}  // namespace mhics::cli
