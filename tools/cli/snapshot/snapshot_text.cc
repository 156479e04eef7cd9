#include "mhics/tools/cli/snapshot/snapshot_text.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/table.h"

namespace mhics::cli {
namespace {

std::string Brains(uint64_t count) {
  return absl::StrCat(count, count == 1 ? " brain" : " brains");
}

std::string TimeText(int64_t unix_ms) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%SZ", absl::FromUnixMillis(unix_ms), absl::UTCTimeZone());
}

std::string Scope(const v1::SnapshotInfo& info) {
  if (!info.reason().empty()) return "before " + info.reason();
  const v1::SnapshotFilter& filter = info.filter();
  std::vector<std::string> parts;
  if (!filter.npc().empty()) parts.push_back("npc " + Quoted(filter.npc()));
  if (!filter.prefix().empty()) parts.push_back("prefix " + Quoted(filter.prefix()));
  if (!filter.archetype().empty()) parts.push_back("archetype " + Quoted(filter.archetype()));
  return parts.empty() ? "everything" : absl::StrJoin(parts, ", ");
}

std::string Text(const TextTable& table) {
  std::ostringstream text;
  table.Print(text);
  return text.str();
}

std::string Strength(bool present, double strength) {
  return present ? absl::StrFormat("%+.3g", strength) : "";
}

const char* Sign(v1::DiffKind kind) {
  if (kind == v1::DIFF_KIND_ADDED) return "+";
  return kind == v1::DIFF_KIND_REMOVED ? "-" : "~";
}

}  // namespace

std::string SizeText(uint64_t bytes) {
  auto size = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (size < 1024) return absl::StrFormat("%.1f %s", size, unit);
    size /= 1024;
  }
  return absl::StrFormat("%.1f GiB", size);
}

std::string DescribeBackup(const v1::BackupInfo& info) {
  return absl::StrCat("backup ", info.id(), " (", TimeText(info.created_unix_ms()), ", ",
                      SizeText(info.size_bytes()), ")");
}

std::string DescribeSnapshot(const v1::SnapshotInfo& info) {
  std::string text =
      absl::StrCat("snapshot ", Quoted(info.name()), ": ", Brains(info.brain_count()), ", ",
                   SizeText(info.size_bytes()), "\n");
  if (info.damaged_count() > 0) {
    absl::StrAppend(&text, "left out as damaged: ", Brains(info.damaged_count()),
                    "; the server's log names them\n");
  }
  return text;
}

std::string RestoreCommand(const std::string& snapshot, const Remote& server) {
  return absl::StrCat("mhics snapshot restore ", Printable(snapshot), server.Arguments());
}

std::string UndoLine(const std::string& snapshot, const Remote& server) {
  return "to undo: " + RestoreCommand(snapshot, server);
}

std::string DescribeRestore(const v1::RestoreOutcome& outcome, const Remote& server) {
  std::string text = "restored " + Brains(outcome.restored_count());
  if (outcome.removed_count() > 0) text += " and removed " + Brains(outcome.removed_count());
  text += '\n';
  for (const std::string& change : outcome.archetype_changes()) text += Printable(change) + "\n";
  for (const std::string& loss : outcome.losses()) text += "discarded: " + Printable(loss) + "\n";
  if (outcome.undo().damaged_count() > 0) {
    text += "replaced for good, being damaged: " + Brains(outcome.undo().damaged_count()) + "\n";
  }
  return text + UndoLine(outcome.undo().name(), server) + "\n";
}

std::string DescribeDiff(const v1::BrainDiff& brain) {
  std::string text = absl::StrFormat("%s %s (%s)\n", Sign(brain.kind()), Printable(brain.id()),
                                     Printable(brain.archetype()));
  const std::string* motivation = nullptr;
  for (const v1::RuleDiff& rule : brain.rules()) {
    if (motivation == nullptr || *motivation != rule.motivation()) {
      motivation = &rule.motivation();
      absl::StrAppend(&text, "  ", Printable(*motivation), "\n");
    }
    absl::StrAppendFormat(&text, "    %s %9s %2s %-9s  %s%s\n", Sign(rule.kind()),
                          Strength(rule.has_strength_before(), rule.strength_before()),
                          rule.kind() == v1::DIFF_KIND_CHANGED ? "->" : "",
                          Strength(rule.has_strength_after(), rule.strength_after()),
                          Printable(rule.text()),
                          rule.name().empty() ? "" : "  (" + Printable(rule.name()) + ")");
  }
  return text;
}

std::string DescribeTotals(const v1::DiffTotals& totals) {
  return absl::StrFormat("%s changed, %d added, %d removed, %d the same\n",
                         Brains(totals.changed_count()), totals.added_count(),
                         totals.removed_count(), totals.same_count());
}

std::string SnapshotTable(const v1::ListSnapshotsResponse& all) {
  std::vector<v1::SnapshotInfo> infos(all.snapshots().begin(), all.snapshots().end());
  std::stable_sort(infos.begin(), infos.end(), [](const auto& a, const auto& b) {
    return a.created_unix_ms() < b.created_unix_ms();
  });
  TextTable table({{"NAME"}, {"KIND"}, {"CREATED"}, {"BRAINS", kRight}, {"SIZE", kRight}, {"OF"}});
  for (const v1::SnapshotInfo& info : infos) {
    const std::string& kind = v1::SnapshotInfo::Kind_Name(info.kind());
    table.AddRow({info.name(), absl::AsciiStrToLower(kind.substr(kind.find('_') + 1)),
                  TimeText(info.created_unix_ms()), absl::StrCat(info.brain_count()),
                  SizeText(info.size_bytes()), Scope(info)});
  }
  return Text(table);
}

std::string BackupTable(const v1::ListBackupsResponse& all) {
  TextTable table({{"ID", kRight}, {"CREATED"}, {"SIZE", kRight}});
  for (const v1::BackupInfo& info : all.backups()) {
    table.AddRow(
        {absl::StrCat(info.id()), TimeText(info.created_unix_ms()), SizeText(info.size_bytes())});
  }
  return Text(table);
}

}  // namespace mhics::cli
