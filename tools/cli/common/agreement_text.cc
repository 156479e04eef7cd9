#include "mhics/tools/cli/common/agreement_text.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/tools/cli/common/words.h"

namespace mhics::cli {
namespace {

constexpr int kDisagreementsShown = 8;

// Rounded down, so that only all of them read as 100%.
std::string PercentOf(uint64_t part, uint64_t whole) {
  return absl::StrFormat(
      "%.1f%%", std::floor(1000 * static_cast<double>(part) / static_cast<double>(whole)) / 10);
}

}  // namespace

std::string AgreementText(const v1::GetAgreementResponse& agreement, const char* frames) {
  std::string text =
      absl::StrFormat("agreement: %s of %d %s", PercentOf(agreement.agreed(), agreement.frames()),
                      agreement.frames(), frames);
  if (agreement.changes() > 0) {
    absl::StrAppendFormat(&text, "; %s of the %d in which the AI started or dropped an action",
                          PercentOf(agreement.agreed_changes(), agreement.changes()),
                          agreement.changes());
  }
  text += '\n';
  if (agreement.ties() > 0) {
    absl::StrAppendFormat(&text,
                          "  that includes %s in which the AI took another of the targets that the "
                          "rules rank equal\n",
                          PercentOf(agreement.ties(), agreement.frames()));
  }
  if (!agreement.disagreements().empty()) text += "commonest disagreements:\n";
  for (int i = 0; i < std::min(agreement.disagreements_size(), kDisagreementsShown); ++i) {
    const auto& one = agreement.disagreements(i);
    const std::string when =
        one.when().empty() ? "" : "; always when " + absl::StrJoin(one.when(), " and ");
    absl::StrAppendFormat(&text, "  %s: %s\n", Count(one.frames(), "frame"),
                          Printable(one.text() + when));
  }
  return text;
}

}  // namespace mhics::cli
