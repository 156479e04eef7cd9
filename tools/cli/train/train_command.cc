// mhics train: learns an archetype from the logs of a game's own AI.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/agreement_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/tools/cli/common/agreement_text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/play/frame_reader.h"
#include "mhics/tools/train/train.h"

namespace mhics::cli {
namespace {

constexpr double kContradictionsShown = 0.005;  // From this share of the frames.
constexpr size_t kOthersNamed = 20;

struct TrainFlags {
  std::string archetype;
  std::vector<std::string> logs;
  std::string out;
  bool overwrite = false;
  int max_rules = 25;
  FileLimits file_limits;
  size_t max_line_bytes = kMaxLineBytes;
};

// Takes the NPCs of one archetype from one log. For one thread.
class LogReader {
 public:
  LogReader(size_t max_line_bytes, train::Demonstrations& demonstrations,
            std::set<std::string>& other_archetypes)
      : max_line_bytes_(max_line_bytes),
        demonstrations_(demonstrations),
        other_archetypes_(other_archetypes) {}

  absl::Status Read(const std::string& path) {
    std::ifstream file;
    if (path != "-") file.open(path, std::ios::binary);
    if (path != "-" && (!file || (file.peek(), file.bad()))) {
      return absl::NotFoundError(absl::StrCat("cannot read ", Printable(path), ": ",
                                              std::generic_category().message(errno)));
    }
    demonstrations_.BeginLog();
    LineReader lines(path == "-" ? *std::cin.rdbuf() : *file.rdbuf(), max_line_bytes_);
    while (const std::optional<absl::StatusOr<std::string>> line = NextFrameLine(lines)) {
      const absl::Status status = line->ok() ? ReadLine(**line) : line->status();
      if (status.ok()) continue;
      return {status.code(),
              absl::StrCat(Printable(path), ":", lines.line_number(), ": ", status.message())};
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ReadLine(const std::string& line) {
    const auto of_npc = [](const std::string& id, const absl::Status& status) {
      return absl::Status(status.code(), absl::StrCat("NPC ", Quoted(id), ": ", status.message()));
    };
    RETURN_IF_ERROR(reader_.Read(line, frame_));
    for (const auto& [id, status] : reader_.entries()) RETURN_IF_ERROR(of_npc(id, status));
    std::set<std::string_view> seen;
    for (const v1::NpcFrame& npc : frame_.npcs()) {
      RETURN_IF_ERROR(
          of_npc(npc.id(), seen.insert(npc.id()).second ? ReadNpc(npc) : RepeatedNpcError()));
    }
    return absl::OkStatus();
  }

  absl::Status ReadNpc(const v1::NpcFrame& npc) {
    RETURN_IF_ERROR(CheckNpcId(npc.id()));
    const Archetype& archetype = *demonstrations_.archetype();
    // An NPC need name its archetype only in its first frame.
    if (Composed(npc.archetype()) == archetype.name()) {
      others_.erase(npc.id());
    } else if (!npc.archetype().empty()) {
      others_.insert(npc.id());
      if (other_archetypes_.size() < kOthersNamed)
        other_archetypes_.insert(Quoted(npc.archetype()));
    }
    if (others_.contains(npc.id())) return absl::OkStatus();
    RETURN_IF_ERROR(ReadNpcFrame(npc, frame_.time(), archetype, observation_));
    return demonstrations_.Add(npc.id(), observation_.View(), npc.died());
  }

  const size_t max_line_bytes_;
  train::Demonstrations& demonstrations_;
  std::set<std::string>& other_archetypes_;
  FrameReader reader_{{}, max_line_bytes_};
  v1::DecideRequest frame_;
  ObservationBuilder observation_;
  std::set<std::string> others_;  // The NPCs of other archetypes.
};

absl::Status RunTraining(const TrainFlags& flags) {
  ASSIGN_OR_RETURN(const auto archetype, LoadArchetype(flags.archetype, flags.file_limits));
  for (const std::string& log : flags.logs) {
    std::error_code missing;
    if (std::filesystem::equivalent(log, flags.out, missing)) {
      return absl::InvalidArgumentError("--out would replace the log " + Printable(log));
    }
  }
  WholeFile out;
  RETURN_IF_ERROR(out.Open(flags.out, flags.overwrite));
  train::Demonstrations demonstrations(archetype);
  std::set<std::string> others;
  for (const std::string& log : flags.logs) {
    RETURN_IF_ERROR(LogReader(flags.max_line_bytes, demonstrations, others).Read(log));
  }
  if (!others.empty()) {
    std::cerr << "mhics: leaving out the NPCs of " << absl::StrJoin(others, ", ") << '\n';
  }
  ASSIGN_OR_RETURN(const train::Trained trained, train::Train(demonstrations, flags.max_rules));
  RETURN_IF_ERROR(out.Write(trained.yaml));
  RETURN_IF_ERROR(out.Commit());

  std::cout << Printable(flags.out) << ": " << Count(trained.rules, "rule") << " from "
            << Count(demonstrations.watched(), "frame") << " of " << Printable(archetype->name())
            << '\n'
            << AgreementText(AgreementToProto(trained.held_out, *trained.archetype),
                             "held-out frames");
  const char* heading =
      "the perceptions cannot explain these choices, which differed with all of them the same:\n";
  for (const auto& [action, share] : trained.contradictions) {
    if (share < kContradictionsShown) break;
    std::cout << std::exchange(heading, "")
              << absl::StrFormat("  %s, in %.1f%% of the frames in which it was possible\n",
                                 Printable(action), 100 * share);
  }
  return absl::OkStatus();
}

}  // namespace

void AddTrainCommand(CLI::App& app, int& exit_code) {
  auto flags = std::make_shared<TrainFlags>();
  CLI::App& command =
      *app.add_subcommand("train", "Learn an archetype's rules from logs of the game's own AI");
  command.add_option("ARCHETYPE", flags->archetype, "The file with its perceptions and actions")
      ->required()
      ->type_name("");
  command.add_option("--from", flags->logs, "Frames with \"did\", one a line; - is standard input")
      ->required()
      ->type_name("LOG");
  command.add_option("--out", flags->out, "The archetype to write")->required()->type_name("FILE");
  command.add_flag("--overwrite", flags->overwrite, kOverwriteHelp);
  command.add_option("--max-rules", flags->max_rules, "The most rules to learn")
      ->type_name("N")
      ->transform(CLI::Validator(AsDecimal, ""))
      ->check(CLI::Range(1, 200).description(""))
      ->capture_default_str();
  AddFileLimitOptions(command, flags->file_limits);
  AddLineLimitOption(command, flags->max_line_bytes);
  command.footer(
      "Examples:\n  mhics train ogre.yaml --from monday.jsonl tuesday.jsonl --out "
      "trained/ogre.yaml");
  command.callback([flags, &exit_code] { exit_code = ExitCode(RunTraining(*flags)); });
}

}  // namespace mhics::cli
