// Brains as the admin service shows them. Any thread may call these.

#ifndef MHICS_SERVER_REPORTS_BRAIN_REPORT_H_
#define MHICS_SERVER_REPORTS_BRAIN_REPORT_H_

#include <cstddef>

#include "mhics/server/host/brain_reader.h"
#include "mhics/v1/admin.pb.h"

namespace mhics {

v1::LearningSpec::Mode ReportMode(Mode mode);

v1::BrainSummary ReportSummary(const BrainSummary& summary, const Catalog& catalog);

// May wait for the disk.
absl::StatusOr<v1::ListBrainsResponse> ListBrains(Host& host, const v1::ListBrainsRequest& request);

// Gives at most `top_rules` rules of each motivation, or all if that is 0.
v1::GetBrainResponse ReportBrain(const InspectedBrain& inspected, const Catalog& catalog,
                                 size_t top_rules);

// Of this node alone.
absl::StatusOr<v1::GetAgreementResponse> GetAgreement(Host& host,
                                                      const v1::GetAgreementRequest& request);

}  // namespace mhics

#endif  // MHICS_SERVER_REPORTS_BRAIN_REPORT_H_
