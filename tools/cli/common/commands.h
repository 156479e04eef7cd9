// The command groups of the mhics program, one file each. A group adds its subcommands to `app`;
// the one that runs sets `exit_code`, which starts at 0 and outlives parsing.

#ifndef MHICS_TOOLS_CLI_COMMON_COMMANDS_H_
#define MHICS_TOOLS_CLI_COMMON_COMMANDS_H_

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own namespace.
class App;
}  // namespace CLI

namespace mhics::cli {

// Each is defined in the file of its name, and called from main.cc.
void AddArchetypeCommands(CLI::App& app, int& exit_code);  // In steering_command.cc.
void AddArenaCommand(CLI::App& app, int& exit_code);
void AddBackupCommands(CLI::App& app, int& exit_code);  // In snapshot_command.cc.
void AddBenchCommand(CLI::App& app, int& exit_code);
void AddBrainCommands(CLI::App& app, int& exit_code);
void AddCheckCommand(CLI::App& app, int& exit_code);
void AddExplainCommands(CLI::App& app, int& exit_code);   // Joins the brain group.
void AddSteeringCommands(CLI::App& app, int& exit_code);  // Joins the brain group.
void AddInitCommand(CLI::App& app, int& exit_code);
void AddStoreCommands(CLI::App& app, int& exit_code);
void AddStreamCommands(CLI::App& app, int& exit_code);
void AddPlayCommand(CLI::App& app, int& exit_code);
void AddServeCommand(CLI::App& app, int& exit_code);
void AddSnapshotCommands(CLI::App& app, int& exit_code);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_COMMANDS_H_
