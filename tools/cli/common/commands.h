// The command groups of the mhics program, one file each. A group adds its subcommands to `app`;
// the one that runs sets `exit_code`, which starts at 0 and outlives parsing.

#ifndef MHICS_TOOLS_CLI_COMMON_COMMANDS_H_
#define MHICS_TOOLS_CLI_COMMON_COMMANDS_H_

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own namespace.
class App;
}  // namespace CLI

namespace mhics::cli {

// main.cc calls each.
void AddArchetypeCommands(CLI::App& app, int& exit_code);
void AddArenaCommand(CLI::App& app, int& exit_code);
void AddBackupCommands(CLI::App& app, int& exit_code);
void AddBenchCommand(CLI::App& app, int& exit_code);
void AddBrainCommands(CLI::App& app, int& exit_code);
void AddCheckCommand(CLI::App& app, int& exit_code);
void AddInitCommand(CLI::App& app, int& exit_code);
void AddPlayCommand(CLI::App& app, int& exit_code);
void AddRolloutCommands(CLI::App& app, int& exit_code);
void AddServeCommand(CLI::App& app, int& exit_code);
void AddSnapshotCommands(CLI::App& app, int& exit_code);
void AddStoreCommands(CLI::App& app, int& exit_code);
void AddStreamCommands(CLI::App& app, int& exit_code);
void AddTestCommand(CLI::App& app, int& exit_code);
void AddTrainCommand(CLI::App& app, int& exit_code);

// These join the group of AddBrainCommands.
void AddExplainCommands(CLI::App& app, int& exit_code);
void AddExportCommand(CLI::App& app, int& exit_code);
void AddSteeringCommands(CLI::App& app, int& exit_code);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_COMMANDS_H_
