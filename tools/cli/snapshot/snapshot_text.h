// Snapshots in words. Each function gives whole lines.

#ifndef MHICS_TOOLS_CLI_SNAPSHOT_SNAPSHOT_TEXT_H_
#define MHICS_TOOLS_CLI_SNAPSHOT_SNAPSHOT_TEXT_H_

#include <string>

#include "mhics/v1/snapshot.pb.h"

namespace mhics::cli {

std::string DescribeSnapshot(const v1::SnapshotInfo& info);
std::string DescribeRestore(const v1::RestoreOutcome& outcome);
std::string DescribeDiff(const v1::BrainDiff& brain);
std::string DescribeTotals(const v1::DiffTotals& totals);
std::string SnapshotTable(const v1::ListSnapshotsResponse& all);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SNAPSHOT_SNAPSHOT_TEXT_H_
