#include "mhics/bench/scrape.h"

#include <civetweb.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "mhics/server/address.h"

namespace mhics::bench {

absl::StatusOr<Scrape> Scrape::Of(const std::string& metrics_address) {
  const absl::StatusOr<Address> address = ParseAddress(metrics_address);
  if (!address.ok()) return address.status();
  [[maybe_unused]] static const unsigned kFeatures = mg_init_library(0);
  std::array<char, 4096> buffer{};
  mg_connection* connection =
      mg_download(address->host.c_str(), address->port, /*use_ssl=*/0, buffer.data(), buffer.size(),
                  "GET /metrics HTTP/1.0\r\nHost: %s\r\n\r\n", metrics_address.c_str());
  if (connection == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot read the server's metrics: ", buffer.data()));
  }
  std::string page;
  for (int size = 0; (size = mg_read(connection, buffer.data(), buffer.size())) > 0;) {
    page.append(buffer.data(), size);
  }
  mg_close_connection(connection);

  Scrape scrape;
  for (const absl::string_view line : absl::StrSplit(page, '\n')) {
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
