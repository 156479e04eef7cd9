// Snapshots and backups as a terminal shows them. Any thread may call these.

#ifndef MHICS_TOOLS_CLI_SNAPSHOT_SNAPSHOT_TEXT_H_
#define MHICS_TOOLS_CLI_SNAPSHOT_SNAPSHOT_TEXT_H_

#include <cstdint>
#include <string>

#include "mhics/tools/cli/remote/remote.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics::cli {

// Parts of a line.
std::string SizeText(uint64_t bytes);
std::string DescribeBackup(const v1::BackupInfo& info);

// Whole lines.
std::string DescribeSnapshot(const v1::SnapshotInfo& info);
std::string DescribeRestore(const v1::RestoreOutcome& outcome, const Remote& server);
std::string DescribeDiff(const v1::BrainDiff& brain);
std::string DescribeTotals(const v1::DiffTotals& totals);
std::string SnapshotTable(const v1::ListSnapshotsResponse& all);
std::string BackupTable(const v1::ListBackupsResponse& all);

std::string RestoreCommand(const std::string& snapshot, const Remote& server);
// The line that gives that command for an automatic snapshot.
std::string UndoLine(const std::string& snapshot, const Remote& server);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SNAPSHOT_SNAPSHOT_TEXT_H_
