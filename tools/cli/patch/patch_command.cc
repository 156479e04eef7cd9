// mhics archetype and mhics brain export: archetype files to and from a running server.

#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/agreement_text.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/whole_file.h"
#include "mhics/tools/cli/common/words.h"
#include "mhics/tools/cli/remote/command_group.h"

namespace mhics::cli {
namespace {

struct PatchFlags : RemoteFlags {
  std::string subject;  // An archetype's name, or a brain's id.
  std::string file;
  FileLimits file_limits;
  std::optional<std::string> name;
  uint64_t version = 0;
  bool dry_run = false;
  bool discard_learning = false;
  bool no_snapshot = false;
  bool overwrite = false;
};

std::string DescribePatch(const v1::PatchOutcome& patch, const PatchFlags& flags) {
  const std::string name = Quoted(patch.archetype());
  if (!patch.changed())
    return absl::StrCat(name, " is unchanged at version ", patch.previous_version(), "\n");
  std::string text;
  if (!flags.dry_run) {
    text = absl::StrCat("published ", name, " as version ", patch.version());
  } else if (patch.previous_version() == 0) {
    text = absl::StrCat("would publish ", name, " as a new archetype");
  } else {
    text = absl::StrCat("would migrate ", Count(patch.brains(), "brain"), " of ", name,
                        " from version ", patch.previous_version(), "\nrules: ", patch.rules_kept(),
                        " kept, ", patch.rules_added(), " added, ", patch.rules_dropped(),
                        " dropped, of which ", patch.learned_rules_dropped(), " learned");
  }
  if (patch.damaged_brains() != 0) {
    absl::StrAppend(&text, "\nnot counted: ", Count(patch.damaged_brains(), "damaged brain"));
  }
  for (const auto* losses : {&patch.losses(), &patch.dropped_rules()}) {
    for (const std::string& loss : *losses) absl::StrAppend(&text, "\nloss: ", Printable(loss));
  }
  if (patch.goes_back_to() != 0) {
    absl::StrAppend(&text, "\nit goes back to version ", patch.goes_back_to());
  } else if (flags.dry_run && !flags.discard_learning && !patch.losses().empty()) {
    absl::StrAppend(&text, "\napplying it needs --discard-learning");
  }
  return text + "\n";
}

// A family shares its snapshots, so their commands come once, at the end.
std::string DescribeFamily(const v1::PatchOutcome& base, const PatchFlags& flags) {
  std::string text = DescribePatch(base, flags);
  for (const v1::PatchOutcome& child : base.children()) text += DescribePatch(child, flags);
  return absl::StrCat(
      text, RestoreLine(flags, base.earlier_snapshot(), "to bring back what was dropped since"),
      RestoreLine(flags, base.undo_snapshot()));
}

absl::StatusOr<std::shared_ptr<const Archetype>> FetchBase(const Remote& server,
                                                           const std::string& name) {
  v1::GetArchetypeRequest request;
  request.set_name(name);
  const auto answer = Call(server, &Stub::GetArchetype, request);
  if (answer.ok()) return ArchetypeFromProto(answer->archetype());
  if (!absl::IsInvalidArgument(answer.status())) return answer.status();
  return absl::InvalidArgumentError(
      absl::StrCat("the base must be on the server first: ", answer.status().message()));
}

absl::Status Apply(const PatchFlags& flags) {
  const auto find_base = [&](const std::string& name) { return FetchBase(flags.server, name); };
  ASSIGN_OR_RETURN(const auto archetype, LoadArchetype(flags.file, flags.file_limits, find_base));
  v1::ApplyArchetypeRequest request;
  *request.mutable_archetype() = ArchetypeToProto(*archetype);
  request.set_dry_run(flags.dry_run);
  request.set_discard_learning(flags.discard_learning);
  request.set_no_snapshot(flags.no_snapshot);
  return Print(
      flags,
      Await(flags.server, &Stub::ApplyArchetype, request, &v1::ApplyArchetypeResponse::outcome),
      [&](const auto& patch) { return DescribeFamily(patch, flags); });
}

absl::Status PrintArchetypes(const PatchFlags& flags) {
  ASSIGN_OR_RETURN(const auto all, AllPages(flags.server, &Stub::ListArchetypes));
  if (flags.json) {
    std::cout << ToJsonList("archetypes", all.archetypes()) << '\n';
    return absl::OkStatus();
  }
  TextTable table(
      {{"NAME"}, {"VERSION", kRight}, {"SOURCE"}, {"MODE"}, {"EXPLORATION", kRight}, {"PROMOTED"}});
  for (const v1::ArchetypeSummary& archetype : all.archetypes()) {
    const char* source = archetype.applied() ? "applied" : "file";
    table.AddRow({archetype.name(), absl::StrCat(archetype.version()),
                  archetype.served() ? source : "removed",
                  Word(v1::LearningSpec::Mode_Name(archetype.mode())),
                  FormatNumber(archetype.exploration()),
                  archetype.promoted_from().empty() ? "-" : archetype.promoted_from()});
  }
  table.Print(std::cout);
  return absl::OkStatus();
}

// To the file, or to standard output if there is none.
template <typename Answer>
absl::Status WriteArchetype(const PatchFlags& flags, absl::StatusOr<Answer> answer) {
  if (!answer.ok()) return answer.status();
  if (flags.name) answer->mutable_archetype()->set_name(*flags.name);
  ASSIGN_OR_RETURN(const auto archetype, ArchetypeFromProto(answer->archetype()));
  std::string text = flags.json ? ToJson(*answer) + "\n" : ArchetypeToYaml(archetype->spec());
  if (const std::string& base = archetype->spec().extends; !base.empty() && !flags.json) {
    text.insert(0, "# Merged with its base " + Quoted(base) + ". As a file, this has no base.\n");
  }
  if (flags.file.empty() || flags.file == "-") {
    std::cout << text;
    return absl::OkStatus();
  }
  WholeFile out;
  RETURN_IF_ERROR(out.Open(flags.file, flags.overwrite));
  RETURN_IF_ERROR(out.Write(text));
  return out.Commit();
}

absl::Status ShowArchetype(const PatchFlags& flags) {
  v1::GetArchetypeRequest request;
  request.set_name(flags.subject);
  request.set_version(flags.version);
  return WriteArchetype(flags, Call(flags.server, &Stub::GetArchetype, request));
}

absl::Status ShowAgreement(const PatchFlags& flags) {
  v1::GetAgreementRequest request;
  request.set_archetype(flags.subject);
  return Print(flags, Call(flags.server, &Stub::GetAgreement, request), [&](const auto& answer) {
    if (answer.frames() > 0) return AgreementText(answer, "watched frames");
    return "no frame of " + Quoted(flags.subject) +
           " has had \"did\" since its last patch, or the server's start\n";
  });
}

absl::Status ExportRules(const PatchFlags& flags) {
  v1::ExportBrainRequest request;
  request.set_id(flags.subject);
  return WriteArchetype(flags, Call(flags.server, &Stub::ExportBrain, request));
}

}  // namespace

void AddArchetypeCommands(CLI::App& app, int& exit_code) {
  CommandGroup<PatchFlags> group(
      *app.add_subcommand("archetype", "Patch the archetypes of a running server"), exit_code);
  PatchFlags& flags = group.flags();

  CLI::App& apply = group.Add("apply", "Publish a new version, or a new archetype", Apply);
  apply.add_option("FILE", flags.file, "The archetype's YAML file")->required();
  AddFileLimitOptions(apply, flags.file_limits);
  apply.add_flag("--dry-run", flags.dry_run, "Only report the brains and rules that it touches");
  apply.add_flag("--discard-learning", flags.discard_learning, "Accept changes that lose learning");
  apply.add_flag("--no-snapshot", flags.no_snapshot, kNoSnapshotHelp);

  group.Add("list", "List archetypes, and what their new brains start with", PrintArchetypes);

  CLI::App& show = group.Add("show", "Print an archetype as YAML", ShowArchetype);
  AddText(show, "NAME", flags.subject, "The archetype's name")->required();
  show.add_option("--version", flags.version, "An earlier version; 1 is its first")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));

  AddText(
      group.Add("agreement", "Say how often its brains would have done as the game's own AI did",
                ShowAgreement),
      "NAME", flags.subject, "The archetype's name")
      ->required();
}

void AddExportCommand(CLI::App& app, int& exit_code) {
  CommandGroup<PatchFlags> group(*app.get_subcommand("brain"), exit_code);
  PatchFlags& flags = group.flags();
  CLI::App& write = group.Add("export", "Write a brain's rules as archetype YAML", ExportRules);
  AddText(write, "ID", flags.subject, "The brain's id")->required();
  write.add_option("FILE", flags.file, "Standard output if left out");
  AddText(write, "--name", flags.name, "Give the archetype another name");
  write.add_flag("--overwrite", flags.overwrite, kOverwriteHelp);
}

}  // namespace mhics::cli
