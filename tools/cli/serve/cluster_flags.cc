#include "mhics/tools/cli/serve/cluster_flags.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/server/access/address.h"
#include "mhics/storage/postgres/conninfo.h"

namespace mhics::cli {
namespace {

constexpr const char* kClusterGroup = "Cluster";

void AddSeconds(CLI::App& serve, const char* flag, std::chrono::duration<double>& value,
                double least, const char* help) {
  constexpr int kMost = 86400;
  const auto read = [least](std::string& text) {
    const absl::StatusOr<double> seconds = ParseNumber(text);
    if (!seconds.ok()) return std::string(seconds.status().message());
    text = FormatNumber(*seconds);
    return *seconds >= least && *seconds <= kMost
               ? std::string()
               : absl::StrCat("must be from ", least, " to ", kMost, " seconds");
  };
  serve
      .add_option_function<double>(
          flag, [&value](double seconds) { value = std::chrono::duration<double>(seconds); }, help)
      ->type_name("SECONDS")
      ->default_str(absl::StrCat(value.count()))
      ->transform(CLI::Validator(read, ""))
      ->group(kClusterGroup);
}

std::string OwnAddress(const std::string& listen) {
  absl::StatusOr<Address> address = ParseAddress(listen);
  std::array<char, 256> name{};
  if (!address.ok() || (address->host != "0.0.0.0" && address->host != "::") ||
      gethostname(name.data(), name.size() - 1) != 0) {
    return listen;
  }
  address->host = name.data();
  return address->ToString();
}

}  // namespace

void AddClusterFlags(CLI::App& serve, ClusterOptions& options) {
  serve.add_option("--cluster", options.conninfo, "Join the cluster of this PostgreSQL database")
      ->type_name("CONNINFO")
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; })
      ->group(kClusterGroup);
  serve
      .add_option("--cluster-address", options.address,
                  "Where this node is reached, for listings and errors; by default --listen")
      ->type_name("HOST:PORT")
      ->check([](const std::string& text) {
        return IsValidUtf8(text) ? std::string(ParseAddress(text).status().message())
                                 : "must be UTF-8 text";
      })
      ->group(kClusterGroup);
  AddSeconds(serve, "--cluster-lease", options.lease, 1,
             "A silent node's brains can be claimed after this long");
  AddSeconds(serve, "--cluster-save-interval", options.save_interval, 0.01,
             "The longest that a change waits to reach the database");
  AddSeconds(serve, "--cluster-grace", options.grace, 1,
             "Attached brains go on for this long without the database");
}

absl::Status SettleClusterFlags(const CLI::App& serve, ServerOptions& options) {
  ClusterOptions& cluster = options.cluster;
  if (cluster.conninfo.empty()) {
    // An unset variable must not turn a node into a server of its own.
    for (const char* flag :
         {"--cluster-address", "--cluster-lease", "--cluster-save-interval", "--cluster-grace"}) {
      if (serve.count(flag) > 0)
        return absl::InvalidArgumentError(absl::StrCat(flag, " needs --cluster"));
    }
    return absl::OkStatus();
  }
  if (cluster.grace < cluster.lease) {
    return absl::InvalidArgumentError("--cluster-grace must be at least --cluster-lease");
  }
  sql::RequireTlsOffLoopback(cluster.conninfo);
  if (cluster.address.empty()) cluster.address = OwnAddress(options.listen_address);
  return absl::OkStatus();
}

}  // namespace mhics::cli
