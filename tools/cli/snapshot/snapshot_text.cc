#include "mhics/tools/cli/snapshot/snapshot_text.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/table.h"
#include "mhics/tools/cli/common/words.h"

namespace mhics::cli {
namespace {

std::string Scope(const v1::SnapshotInfo& info) {
  if (!info.reason().empty()) return "before " + info.reason();
  const v1::SnapshotFilter& filter = info.filter();
  std::vector<std::string> parts;
  if (!filter.npc().empty()) parts.push_back("npc " + Quoted(filter.npc()));
  if (!filter.prefix().empty()) parts.push_back("prefix " + Quoted(filter.prefix()));
  if (!filter.archetype().empty()) parts.push_back("archetype " + Quoted(filter.archetype()));
  return parts.empty() ? "everything" : absl::StrJoin(parts, ", ");
}

std::string Strength(bool present, double strength) {
  return present ? absl::StrFormat("%+.3g", strength) : "";
}

const char* Sign(v1::DiffKind kind) {
  if (kind == v1::DIFF_KIND_ADDED) return "+";
  return kind == v1::DIFF_KIND_REMOVED ? "-" : "~";
}

}  // namespace

std::string DescribeSnapshot(const v1::SnapshotInfo& info) {
  std::string text =
      absl::StrCat("snapshot ", Quoted(info.name()), ": ", Count(info.brain_count(), "brain"), ", ",
                   SizeText(info.size_bytes()), "\n");
  if (info.damaged_count() > 0) {
    absl::StrAppend(&text, "left out as damaged: ", Count(info.damaged_count(), "brain"),
                    "; the server's log names them\n");
  }
  return text;
}

std::string DescribeRestore(const v1::RestoreOutcome& outcome) {
  std::string text = "restored " + Count(outcome.restored_count(), "brain");
  if (outcome.removed_count() > 0)
    text += " and removed " + Count(outcome.removed_count(), "brain");
  text += '\n';
  for (const std::string& change : outcome.archetype_changes()) text += Printable(change) + "\n";
  for (const std::string& loss : outcome.losses()) text += "discarded: " + Printable(loss) + "\n";
  if (outcome.undo().damaged_count() > 0) {
    text += "replaced for good, being damaged: " + Count(outcome.undo().damaged_count(), "brain") +
            "\n";
  }
  return text;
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
                         Count(totals.changed_count(), "brain"), totals.added_count(),
                         totals.removed_count(), totals.same_count());
}

std::string SnapshotTable(const v1::ListSnapshotsResponse& all) {
  std::vector<v1::SnapshotInfo> infos(all.snapshots().begin(), all.snapshots().end());
  std::stable_sort(infos.begin(), infos.end(), [](const auto& a, const auto& b) {
    return a.created_unix_ms() < b.created_unix_ms();
  });
  TextTable table({{"NAME"}, {"KIND"}, {"CREATED"}, {"BRAINS", kRight}, {"SIZE", kRight}, {"OF"}});
  for (const v1::SnapshotInfo& info : infos) {
    table.AddRow({info.name(), Word(v1::SnapshotInfo::Kind_Name(info.kind())),
                  TimeText(info.created_unix_ms()), absl::StrCat(info.brain_count()),
                  SizeText(info.size_bytes()), Scope(info)});
  }
  return table.Text();
}

}  // namespace mhics::cli
