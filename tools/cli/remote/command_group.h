// What the commands that talk to a server share: their flags, their output and their exit status.

#ifndef MHICS_TOOLS_CLI_REMOTE_COMMAND_GROUP_H_
#define MHICS_TOOLS_CLI_REMOTE_COMMAND_GROUP_H_

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/report.h"
#include "mhics/tools/cli/remote/access_flags.h"
#include "mhics/tools/cli/remote/admin_stub.h"

namespace mhics::cli {

struct RemoteFlags {
  Remote server;
  bool json = false;
};

// Adds subcommands that share one `Flags`, which extends RemoteFlags, as only one of them runs.
template <typename Flags>
class CommandGroup {
 public:
  using Run = std::function<absl::Status(const Flags&)>;

  CommandGroup(CLI::App& group, int& exit_code)
      : group_(*group.require_subcommand(1)), exit_code_(exit_code) {}

  Flags& flags() { return *flags_; }

  // With --server, the credentials and --json.
  CLI::App& Add(const char* name, const char* help, Run run) {
    CLI::App& command = AddBare(name, help, std::move(run));
    command.add_flag("--json", flags_->json, "Print JSON");
    AddRemoteFlags(command, flags_->server);
    return command;
  }

  CLI::App& AddBare(const char* name, const char* help, Run run) {
    return *group_.add_subcommand(name, help)
                ->callback([flags = flags_, run = std::move(run), &exit_code = exit_code_] {
                  exit_code = ExitCode(run(*flags));
                });
  }

 private:
  CLI::App& group_;
  int& exit_code_;
  const std::shared_ptr<Flags> flags_ = std::make_shared<Flags>();
};

// An option that goes into a request as an id or a name. An empty one could pick every brain, as a
// script with an unset variable would find too late.
template <typename Value>
CLI::Option* AddText(CLI::App& command, const char* flag, Value& value, const char* help) {
  return command.add_option(flag, value, help)->check([](const std::string& text) {
    if (text.empty()) return "it must not be empty";
    return IsValidUtf8(text) ? "" : "it must be UTF-8 text";
  });
}

// Prints a call's answer as JSON, or as the whole lines that `describe` makes of it.
template <typename Answer, typename Describe>
absl::Status Print(const RemoteFlags& flags, const absl::StatusOr<Answer>& answer,
                   Describe describe) {
  if (answer.ok()) std::cout << (flags.json ? ToJson(*answer) + "\n" : describe(*answer));
  return answer.status();
}

// A line with the command that restores an automatic snapshot; nothing if there is none.
inline std::string RestoreLine(const RemoteFlags& flags, const std::string& snapshot,
                               const std::string& purpose = "to undo") {
  if (snapshot.empty()) return "";
  return purpose + ": mhics snapshot restore " + Printable(snapshot) + flags.server.Arguments() +
         "\n";
}

inline constexpr const char* kNoSnapshotHelp =
    "Take no automatic snapshot, so that it cannot be undone";

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_COMMAND_GROUP_H_
