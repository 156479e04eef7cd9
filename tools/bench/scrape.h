#ifndef MHICS_TOOLS_BENCH_SCRAPE_H_
#define MHICS_TOOLS_BENCH_SCRAPE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace mhics::bench {

// A server's metrics at one moment.
class Scrape {
 public:
  // For a server on an IPv4 address, without TLS or tokens.
  static absl::StatusOr<Scrape> Of(const std::string& metrics_address);

  // Over the series of this name, leaving out those of the control group. 0 if there are none.
  double Sum(const std::string& name) const;
  double Least(const std::string& name) const;

 private:
  std::map<std::string, std::vector<double>> series_;
};

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_SCRAPE_H_
