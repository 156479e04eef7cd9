#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/client/client.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/line_reader.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/common/file_limit_options.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/play/frame_reader.h"
#include "mhics/tools/cli/play/reply_json.h"
#include "mhics/tools/cli/remote/access_flags.h"
#include "mhics/tools/cli/remote/admin_channel.h"
#include "mhics/tools/cli/remote/admin_stub.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics::cli {
namespace {

using Archetypes = std::vector<std::shared_ptr<const Archetype>>;

constexpr const char* kFooter = R"(Examples:
  echo '{"time": 0, "npcs": [{"id": "red-1", "perceptions": {"health": 30}}]}' |
    mhics play archetypes/soldier.yaml
  mhics play archetypes/ --server 127.0.0.1:7411 < frames.jsonl

A bad line or NPC gets an "error" in its reply and play goes on; the exit status is then 1.)";

struct PlayFlags {
  std::vector<std::string> files;
  FileLimits file_limits;
  size_t max_line_bytes = kMaxLineBytes;
  bool explain = false;
  std::optional<std::string> seed;
  std::optional<std::string> server;
  Credentials credentials;
};

// The first thing that went wrong in a frame that was answered.
absl::Status FirstFault(std::span<const Reply::Npc> npcs) {
  for (const Reply::Npc& npc : npcs) {
    if (npc.status.ok()) continue;
    return {npc.status.code(), absl::StrCat("NPC ", Quoted(npc.id), ": ", npc.status.message())};
  }
  return absl::OkStatus();
}

// One entry for each NPC: empty if it was refused, or was a member and has died.
absl::Status ExplainNpcs(std::span<const Reply::Npc> npcs, Client& client,
                         std::vector<std::string>& explanations) {
  v1::Explanation explanation;
  for (const Reply::Npc& npc : npcs) {
    std::string& json = explanations.emplace_back();
    if (!npc.status.ok()) continue;
    absl::Status status = client.Explain(npc.id, explanation);
    if (absl::IsNotFound(status)) continue;
    if (!status.ok()) {
      return {status.code(),
              absl::StrCat("cannot explain ", Quoted(npc.id), ": ", status.message())};
    }
    json = ToJson(explanation);
  }
  return absl::OkStatus();
}

absl::StatusOr<Archetypes> LoadAll(const std::vector<std::string>& paths,
                                   const FileLimits& limits) {
  Archetypes all;
  for (const absl::StatusOr<CheckedArchetype>& checked : CheckArchetypes(paths, limits)) {
    if (!checked.ok()) return checked.status();
    const std::string& name = checked->archetype->name();
    if (std::ranges::find(all, name, &Archetype::name) != all.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat(checked->file, ": archetype ", Quoted(name), " is given twice"));
    }
    all.push_back(checked->archetype);
  }
  return all;
}

int PlayLines(const Archetypes& archetypes, const PlayFlags& flags, Client& client) {
  LineReader lines(*std::cin.rdbuf(), flags.max_line_bytes);
  FrameReader reader(archetypes, flags.max_line_bytes);
  v1::DecideRequest request;
  Frame frame;
  Reply reply;
  int exit_code = 0;
  while (std::cout) {
    const std::optional<absl::StatusOr<std::string>> line = NextFrameLine(lines);
    if (!line) break;
    absl::Status status = line->ok() ? reader.Read(**line, request) : line->status();
    if (status.ok()) {
      frame.Begin(request.time());
      for (const v1::NpcFrame& npc : request.npcs()) frame.AddNpc(npc);
      status = client.Decide(frame, reply);
    }
    const std::vector npcs = status.ok() ? reader.Answers(reply) : std::vector<Reply::Npc>();
    std::vector<std::string> explanations;
    absl::Status explained;
    if (flags.explain) explained = ExplainNpcs(npcs, client, explanations);
    std::cout << (status.ok() ? ReplyJson(npcs, explanations) : RefusalJson(status)) << '\n'
              << std::flush;

    const bool connected = status.ok() || absl::IsInvalidArgument(status);
    status.Update(FirstFault(npcs));
    status.Update(explained);
    if (!status.ok()) {
      exit_code = Fail(absl::StrCat("line ", lines.line_number(), ": ", status.message()));
    }
    if (!connected) return exit_code;
  }
  if (std::ferror(stdin) != 0) exit_code = Fail("cannot read the input");
  return ExitCode(client.Close()) | exit_code;
}

// Editing a file and playing it again would otherwise seem to change nothing.
void WarnOfUnpublishedEdits(const Remote& server, const Archetypes& archetypes) {
  // A game's token may not ask, and the refusal would go into the audit log.
  const absl::StatusOr<Credentials> credentials = server.credentials();
  if (!credentials.ok() || !credentials->token_file.empty()) return;
  for (const std::shared_ptr<const Archetype>& own : archetypes) {
    v1::GetArchetypeRequest request;
    request.set_name(own->name());
    const auto answer = Call(server, &Stub::GetArchetype, request);
    if (!answer.ok()) continue;
    const auto published = ArchetypeFromProto(answer->archetype());
    if (!published.ok() || (*published)->spec() == own->spec()) continue;
    Fail(absl::StrCat("warning: the server decides by its own ", Quoted(own->name()),
                      ", which differs from this file; 'mhics archetype apply' publishes a file"));
  }
}

int Play(const PlayFlags& flags) {
  ClientOptions options;
  // CLI11 would read -1 as the largest seed, and 010 as eight.
  if (flags.seed && !absl::SimpleAtoi(*flags.seed, &options.seed.emplace())) {
    Fail(absl::StrCat("--seed takes a whole number from 0 to 18446744073709551615, not ",
                      Quoted(*flags.seed)));
    return kExitUsage;
  }
  const absl::StatusOr<Archetypes> archetypes = LoadAll(flags.files, flags.file_limits);
  if (!archetypes.ok()) return ExitCode(archetypes.status());
  options.known_archetypes = *archetypes;
  absl::StatusOr<Client> client = flags.server
                                      ? Remote{*flags.server, flags.credentials}.Connect(options)
                                      : Client::InProcess(*archetypes, options);
  if (!client.ok()) return ExitCode(client.status());
  if (flags.server) WarnOfUnpublishedEdits({*flags.server, flags.credentials}, *archetypes);
  // If the reader of the replies goes away, the brains are still to be saved.
  std::signal(SIGPIPE, SIG_IGN);
  return PlayLines(*archetypes, flags, *client);
}

}  // namespace

void AddPlayCommand(CLI::App& app, int& exit_code) {
  auto flags = std::make_shared<PlayFlags>();
  CLI::App* play = app.add_subcommand(
      "play", "Answer each line of JSON on standard input, a frame, with a line of actions");
  play->add_option("FILE", flags->files, "The NPCs' archetypes: files, or folders of them")
      ->required()
      ->type_name("");
  play->add_option("--seed", flags->seed, "Seeds new brains (default: 0, or the server's seed)")
      ->type_name("N");
  CLI::Option* server =
      play->add_option("--server", flags->server,
                       "Use this server's brains, in place of new ones in this process")
          ->type_name("HOST:PORT");
  AddCredentialFlags(*play, flags->credentials, server);
  play->add_flag("--explain", flags->explain, "Add to each NPC's reply why it does what it does");
  AddFileLimitOptions(*play, flags->file_limits);
  AddLineLimitOption(*play, flags->max_line_bytes);
  play->footer(kFooter);
  play->callback([flags, &exit_code] { exit_code = Play(*flags); });
}

}  // namespace mhics::cli
