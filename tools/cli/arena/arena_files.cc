#include "mhics/tools/cli/arena/arena_files.h"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/drivers/watched_driver.h"
#include "mhics/tools/cli/common/whole_file.h"

namespace mhics::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxResultMebibytes = 256;

absl::Status FileFault(const char* verb, const std::string& path) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot ", verb, " ", path, ": ", std::generic_category().message(errno)));
}

bool SameFile(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || fs::weakly_canonical(fs::absolute(a), ignored) ==
                                              fs::weakly_canonical(fs::absolute(b), ignored);
}

absl::Status CheckWritable(const std::string& path) {
  std::error_code ignored;
  const bool existed = fs::exists(fs::symlink_status(path, ignored));
  if (fs::is_fifo(path, ignored)) return absl::OkStatus();  // Closing it would end its reader.
  if (!std::ofstream(path, std::ios::app)) return FileFault("write", path);
  if (!existed) fs::remove(path, ignored);
  return absl::OkStatus();
}

absl::Status Write(const std::string& path, const absl::StatusOr<std::string>& text) {
  if (!text.ok()) return text.status();
  std::ofstream file(path, std::ios::binary);
  file << *text;
  file.close();
  return file ? absl::OkStatus() : FileFault("write", path);
}

}  // namespace

absl::Status CheckArenaFiles(const ArenaFiles& files, std::vector<std::string> inputs) {
  for (const auto& [path, ending] :
       {std::pair(files.save, ".json"), std::pair(files.report, ".html"),
        std::pair(files.curve, ".svg")}) {
    if (path.empty()) continue;
    for (const std::string& other : inputs) {
      if (!other.empty() && SameFile(path, other)) {
        return absl::InvalidArgumentError(path + " is named twice, and would be overwritten");
      }
    }
    // A run replaces the output of the one before, which its seeds can make again, and no more.
    if (!path.ends_with(ending) && !CheckNothingThere(path).ok()) {
      return absl::AlreadyExistsError(absl::StrCat(path, " already exists, and is no ", ending,
                                                   " file; choose another name, or remove it"));
    }
    RETURN_IF_ERROR(CheckWritable(path));
    inputs.push_back(path);
  }
  return absl::OkStatus();
}

absl::Status WriteArenaFiles(const ArenaFiles& files, std::span<const arena::Results> results) {
  absl::Status status;
  if (!files.save.empty()) status.Update(Write(files.save, results.front().json));
  if (!files.report.empty()) status.Update(Write(files.report, arena::ReportPage(results)));
  if (!files.curve.empty()) status.Update(Write(files.curve, arena::CurveSvg(results)));
  return status;
}

absl::StatusOr<arena::Results> ReadArenaResults(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  arena::Results results = {.source = path};
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    results.json.append(block.data(), file.gcount());
    if (results.json.size() > kMaxResultMebibytes << 20) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is larger than ", kMaxResultMebibytes, " MiB"));
    }
  }
  if (!file.eof()) return FileFault("read", path);
  return results;
}

absl::Status LogMatch(const std::string& path, std::span<arena::Experiment> experiments,
                      std::ofstream& log) {
  arena::Experiment& experiment = experiments.front();
  if (experiments.size() > 1 || experiment.seeds > 1 || experiment.contenders.size() > 1 ||
      experiment.contenders.front().script) {
    return absl::InvalidArgumentError("--log writes one match: give one seed, and no --learner");
  }
  RETURN_IF_ERROR(CheckNothingThere(path));
  log.open(path);
  if (!log) return absl::UnavailableError("cannot write " + Printable(path));
  experiment.watched = true;
  experiment.contenders.front().learner = "scripted";
  experiment.contenders.front().mode.clear();
  experiment.make_driver = [&log](arena::BrainKind, const auto& archetype, uint64_t,
                                  const auto& ids) {
    return arena::MakeLogWriter(archetype, ids, log);
  };
  return absl::OkStatus();
}

absl::Status CheckExports(const std::string& folder,
                          std::span<const arena::Experiment> experiments) {
  const std::vector<arena::Contender>& contenders = experiments.front().contenders;
  if (experiments.size() > 1 || contenders.size() > 1 || contenders.front().script) {
    return absl::InvalidArgumentError("--export needs one learner with brains, in one mode");
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && std::filesystem::is_empty(folder, error)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("cannot export to ", Printable(folder), ": ",
                                                    error ? error.message() : "it is not empty"));
}

absl::Status WriteExports(const std::string& folder, const arena::Played& played) {
  for (const arena::Outcome& outcome : played.outcomes.front()) {
    const auto of_seed = std::filesystem::path(folder) / absl::StrCat(outcome.seed);
    std::error_code shown_by_open;
    std::filesystem::create_directory(of_seed, shown_by_open);
    for (size_t role = 0; role < outcome.exports.size(); ++role) {
      // The task's name for it, as a user's could be any text.
      const std::string& name = played.experiment.originals[role]->name();
      WholeFile file;
      RETURN_IF_ERROR(file.Open(of_seed / (name + ".yaml"), /*overwrite=*/false));
      RETURN_IF_ERROR(file.Write(ArchetypeToYaml(outcome.exports[role])));
      RETURN_IF_ERROR(file.Commit());
    }
  }
  return absl::OkStatus();
}

}  // namespace mhics::cli
