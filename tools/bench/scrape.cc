#include "mhics/tools/bench/scrape.h"

#include <algorithm>
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace mhics::bench {

absl::StatusOr<Scrape> Scrape::Of(const std::string& metrics_address) {
  const size_t colon = metrics_address.rfind(':');
  boost::asio::ip::tcp::iostream page;
  page.expires_after(std::chrono::minutes(1));
  page.connect(metrics_address.substr(0, colon), metrics_address.substr(colon + 1));
  page << "GET /metrics HTTP/1.0\r\n\r\n" << std::flush;

  Scrape scrape;
  for (std::string line; std::getline(page, line);) {
    double value = 0;
    if (absl::StartsWith(line, "mhics_") && !absl::StrContains(line, R"(group="control")") &&
        absl::SimpleAtod(line.substr(line.rfind(' ') + 1), &value)) {
      scrape.series_[line.substr(0, line.find_first_of("{ "))].push_back(value);
    }
  }
  if (page.error() != boost::asio::error::eof) {
    return absl::UnavailableError("cannot read the server's metrics: " + page.error().message());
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
