#include "mhics/tools/cli/test/case_runner.h"

#include <algorithm>
#include <iostream>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/last_input.h"
#include "mhics/engine/steering.h"
#include "mhics/tools/cli/brain/explanation_text.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/common/words.h"

namespace mhics::cli {
namespace {

// Both a sequence and its current step count.
std::vector<ActionRef> Doing(const Brain& brain) {
  std::vector<ActionRef> doing = brain.running();
  for (const Blackboard::Sequence& sequence : BlackboardOf(brain, nullptr).sequences) {
    doing.push_back(sequence.action.ref);
  }
  return doing;
}

bool Passes(const ActionCheck& check, const std::vector<ActionRef>& doing) {
  if (!check.action) return doing.empty() == check.expected;
  const auto named = [&](const ActionRef& ref) { return Lists({&*check.action, 1}, ref); };
  return std::ranges::any_of(doing, named) == check.expected;
}

// Stops after the frame whose check fails, and returns that check; null if all pass.
absl::StatusOr<const ActionCheck*> PlayCase(const TestCase& test, Brain& brain,
                                            Workspace& workspace) {
  Decision decision;
  for (const TestFrame& frame : test.frames) {
    Observation observation = frame.observation.View();
    if (!brain.last_time() && !(test.start.memory.empty() && test.start.timers.empty())) {
      observation.resume = true;
      observation.blackboard = &test.start;
    }
    if (const absl::Status status = brain.Decide(observation, workspace, decision); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(frame.place, ": ", Printable(std::string(status.message()))));
    }
    const std::vector<ActionRef> doing = Doing(brain);
    for (const ActionCheck& check : frame.checks) {
      if (!Passes(check, doing)) return &check;
    }
  }
  return nullptr;
}

std::string Complaint(const ActionCheck& check, const Brain& brain) {
  const auto text = [&](const ActionRef& ref) {
    return Printable(brain.archetype()->spec().actions[ref.action].name) +
           (ref.target ? absl::StrCat(" ", *ref.target) : "");
  };
  std::vector<std::string> doing;
  for (const ActionRef& ref : Doing(brain)) doing.push_back(text(ref));
  return absl::StrCat(check.action ? text(*check.action) : "idle", " is ",
                      check.expected ? "expected" : "forbidden", " at time ",
                      GameTimeText(brain.last_time().value_or(0)), ", but the NPC ",
                      doing.empty() ? "is idle" : "runs " + absl::StrJoin(doing, ", "));
}

// Returns whether it passed. A frame that a brain refuses is kInvalidArgument.
absl::StatusOr<bool> RunCase(const TestCase& test,
                             const std::shared_ptr<const Archetype>& archetype,
                             const std::string& id, int runs, std::ostream& out) {
  Workspace workspace;
  int passed = 0;
  std::optional<std::pair<const ActionCheck*, Brain>> first_failure;
  for (int seed = 0; seed < runs; ++seed) {
    // A fixed id, so that equal rules get equal results under any name.
    Brain brain(archetype, seed, "test");
    SetMode(brain, Mode::kFrozen);
    ASSIGN_OR_RETURN(const ActionCheck* failed, PlayCase(test, brain, workspace));
    if (failed == nullptr) {
      ++passed;
    } else if (!first_failure) {
      first_failure.emplace(failed, std::move(brain));
    }
  }
  if (!first_failure || static_cast<double>(passed) / runs >= test.share) return true;

  const auto& [check, brain] = *first_failure;
  out << check->place << ": " << Quoted(test.name) << " failed in " << runs - passed << " of "
      << Count(runs, "run");
  if (test.share < 1) out << ", and a share of " << FormatNumber(test.share) << " must pass";
  out << ": " << Complaint(*check, brain) << "\n\n";
  v1::ExplainBrainResponse shown;
  shown.set_id(id);
  ASSIGN_OR_RETURN(*shown.mutable_explanation(), ExplainByName(brain, nullptr));
  PrintExplanation(shown, /*all=*/false, out);
  out << '\n';
  return false;
}

// Returns whether no case failed.
absl::StatusOr<bool> RunTestFile(const TestFile& file, const TestRun& run, std::ostream& out) {
  if (file.cases.empty()) {
    out << Printable(file.file) << ": skipped: it tests another archetype, "
        << Quoted(file.archetype->name()) << '\n';
    return true;
  }
  const std::string id = run.brain.empty() ? "a new brain" : run.brain;
  int failed = 0;
  for (const TestCase& test : file.cases) {
    ASSIGN_OR_RETURN(const bool passed, RunCase(test, file.archetype, id, run.runs, out));
    if (!passed) ++failed;
  }
  const std::string cases = Count(file.cases.size(), "case");
  out << Printable(file.file)
      << (failed == 0 ? absl::StrCat(": ok: ", cases, " passed\n")
                      : absl::StrCat(": ", failed, " of ", cases, " failed\n"));
  return failed == 0;
}

}  // namespace

int RunTestFiles(const TestRun& run, const std::shared_ptr<const Archetype>& trained,
                 std::ostream& out) {
  int exit_code = 0;
  bool ran = false;
  for (const std::string& path : run.paths) {
    for (const absl::StatusOr<TestFile>& file : LoadTestFiles(path, trained, run.file_limits)) {
      const absl::StatusOr<bool> passed = file.ok() ? RunTestFile(*file, run, out) : file.status();
      // As in `mhics check`, the place starts the line.
      if (!passed.ok()) std::cerr << passed.status().message() << '\n';
      if (!passed.value_or(false)) exit_code = kExitFailure;
      ran |= file.ok() && !file->cases.empty();
    }
  }
  if (ran || exit_code != 0) return exit_code;
  return Fail(absl::StrCat("no file tests ", Quoted(trained->name()), ", the archetype of ",
                           Quoted(run.brain)));
}

}  // namespace mhics::cli
