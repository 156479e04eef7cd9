// mhics rollout: gives a trained brain to a share of spawns, and completes or undoes that.

#include <cmath>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"
#include "mhics/tools/cli/test/case_runner.h"

namespace mhics::cli {
namespace {

struct RolloutFlags : RemoteFlags {
  TestRun tests;  // With the brain's id.
  std::string share;
  std::string archetype;
};

const char* StateText(v1::RolloutReport::State state) {
  if (state == v1::RolloutReport::STATE_RUNNING) return "running";
  if (state == v1::RolloutReport::STATE_FINISHED) return "finished";
  return state == v1::RolloutReport::STATE_FAILED ? "aborted by itself" : "aborted";
}

std::string Verdict(double lead) {
  constexpr double kClearLead = 2.5;  // People look again and again.
  if (std::abs(lead) < kClearLead) return "not known to differ";
  return absl::StrFormat("%s by %.1f standard errors", lead > 0 ? "better" : "worse",
                         std::abs(lead));
}

std::string RolloutText(const v1::RolloutReport& rollout) {
  std::string text = absl::StrFormat("%s: the rollout of %s to %g%% of spawns is %s\n",
                                     Printable(rollout.archetype()), Printable(rollout.brain()),
                                     100 * rollout.share(), StateText(rollout.state()));
  if (rollout.candidates() + rollout.incumbents() == 0) return text + "  no spawn has played yet\n";
  absl::StrAppendFormat(&text, "  %s with it, %d without: %s\n",
                        Count(rollout.candidates(), "spawn"), rollout.incumbents(),
                        Verdict(rollout.lead()));
  for (const v1::RolloutReport::Motivation& motivation : rollout.motivations()) {
    if (!motivation.has_error()) continue;
    absl::StrAppendFormat(
        &text, "  %s: %s %s with it, %s without, give or take %s\n", Printable(motivation.name()),
        motivation.need() ? "mean need" : "reward of a spawn", Figure(motivation.candidate()),
        Figure(motivation.incumbent()), Figure(motivation.error()));
  }
  return text;
}

absl::Status StartRollout(const RolloutFlags& flags) {
  const absl::StatusOr<double> share = ParseNumber(flags.share);
  if (!share.ok())
    return absl::InvalidArgumentError(absl::StrCat("--share: ", share.status().message()));
  v1::StartRolloutRequest request;
  request.set_brain(flags.tests.brain);
  request.set_share(*share);
  if (!flags.tests.paths.empty()) {
    v1::ExportBrainRequest wanted;
    wanted.set_id(request.brain());
    wanted.set_with_copy(true);
    ASSIGN_OR_RETURN(const auto exported, Call(flags.server, &Stub::ExportBrain, wanted));
    ASSIGN_OR_RETURN(const auto trained, ArchetypeFromProto(exported.archetype()));
    if (RunTestFiles(flags.tests, trained, flags.json ? std::cerr : std::cout) != 0) {
      return absl::FailedPreconditionError(Quoted(request.brain()) +
                                           " did not pass its tests, so no rollout was started");
    }
    request.set_copy(exported.copy());
  }
  return Print(flags, Call(flags.server, &Stub::StartRollout, request),
               [](const auto& answer) { return RolloutText(answer.rollout()); });
}

absl::Status ShowRollouts(const RolloutFlags& flags) {
  if (!flags.archetype.empty()) {
    v1::GetArchetypeRequest known;
    known.set_name(flags.archetype);
    RETURN_IF_ERROR(Call(flags.server, &Stub::GetArchetype, known).status());
  }
  ASSIGN_OR_RETURN(const auto all,
                   Call(flags.server, &Stub::ListRollouts, v1::ListRolloutsRequest()));
  v1::ListRolloutsResponse shown;
  std::string text;
  for (const v1::RolloutReport& rollout : all.rollouts()) {
    if (!flags.archetype.empty() && rollout.archetype() != flags.archetype) continue;
    text += RolloutText(*shown.add_rollouts() = rollout);
  }
  if (text.empty()) text = "there has been no rollout\n";
  std::cout << (flags.json ? ToJsonList("rollouts", shown.rollouts()) + "\n" : text);
  return absl::OkStatus();
}

absl::Status FinishRollout(const RolloutFlags& flags) {
  v1::FinishRolloutRequest request;
  request.set_archetype(flags.archetype);
  return Print(
      flags,
      Await(flags.server, &Stub::FinishRollout, request, &v1::FinishRolloutResponse::outcome),
      [&](const v1::RolloutReport& rollout) {
        return absl::StrCat(
            RolloutText(rollout), "its rules went to ", Count(rollout.replaced(), "brain"),
            ", and new brains start with them\n", RestoreLine(flags, rollout.undo_snapshot()));
      });
}

absl::Status AbortRollout(const RolloutFlags& flags) {
  v1::AbortRolloutRequest request;
  request.set_archetype(flags.archetype);
  return Print(flags, Call(flags.server, &Stub::AbortRollout, request),
               [](const auto& answer) { return RolloutText(answer.rollout()); });
}

}  // namespace

void AddRolloutCommands(CLI::App& app, int& exit_code) {
  CommandGroup<RolloutFlags> group(
      *app.add_subcommand("rollout", "Try a trained brain on a share of the spawns"), exit_code);
  RolloutFlags& flags = group.flags();

  CLI::App& start =
      group.Add("start", "Give a brain's rules to a share of its archetype's spawns", StartRollout);
  AddText(start, "BRAIN", flags.tests.brain, "The trained brain's id")->required();
  start.add_option("--share", flags.share, "Above 0 and below 1")->required()->type_name("X");
  start
      .add_option("--test", flags.tests.paths,
                  "Start only if it passes these files, as with mhics test")
      ->type_name("FILE");
  AddFileLimitOptions(start, flags.tests.file_limits);

  AddText(group.Add("status", "Compare it with the brains that it would replace", ShowRollouts),
          "ARCHETYPE", flags.archetype, "Only this one's");
  for (CLI::App* end : {&group.Add("finish", "Give it to every spawn", FinishRollout),
                        &group.Add("abort", "Give every NPC its own brain back", AbortRollout)}) {
    AddText(*end, "ARCHETYPE", flags.archetype, "Needed if several rollouts are running");
  }
}

}  // namespace mhics::cli
