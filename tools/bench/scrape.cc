#include "mhics/tools/bench/scrape.h"

#include <httplib.h>

#include <algorithm>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace mhics::bench {

absl::StatusOr<Scrape> Scrape::Of(const std::string& metrics_address) {
  const httplib::Result page = httplib::Client("http://" + metrics_address).Get("/metrics");
  if (!page) {
    return absl::UnavailableError(
        absl::StrCat("cannot read the server's metrics: ", httplib::to_string(page.error())));
  }

  Scrape scrape;
  for (const absl::string_view line : absl::StrSplit(page->body, '\n')) {
    double value = 0;
    if (absl::StartsWith(line, "mhics_") && !absl::StrContains(line, R"(group="control")") &&
        absl::SimpleAtod(line.substr(line.rfind(' ') + 1), &value)) {
      scrape.series_[std::string(line.substr(0, line.find_first_of("{ ")))].push_back(value);
    }
  }
  if (scrape.series_.empty()) return absl::UnavailableError("the server gave no metrics");
  return scrape;
}

double Scrape::Sum(const std::string& name) const {
  const auto found = series_.find(name);
  if (found == series_.end()) return 0;
  return std::accumulate(found->second.begin(), found->second.end(), 0.0);
}

double Scrape::Least(const std::string& name) const {
  const auto found = series_.find(name);
  return found == series_.end() ? 0 : std::ranges::min(found->second);
}

}  // namespace mhics::bench
