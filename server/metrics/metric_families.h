// The series that are read off other parts' counts at each scrape. Any thread may call these.

#ifndef MHICS_SERVER_METRICS_METRIC_FAMILIES_H_
#define MHICS_SERVER_METRICS_METRIC_FAMILIES_H_

#include <prometheus/metric_family.h>

#include <span>
#include <vector>

#include "mhics/server/metrics/learning_totals.h"
#include "mhics/server/metrics/metrics.h"

namespace mhics {

using MetricFamilies = std::vector<prometheus::MetricFamily>;

MetricFamilies LearningFamilies(std::span<const ArchetypeTotals> archetypes);
MetricFamilies ServiceFamilies(const MetricSources& sources);

}  // namespace mhics

#endif  // MHICS_SERVER_METRICS_METRIC_FAMILIES_H_
