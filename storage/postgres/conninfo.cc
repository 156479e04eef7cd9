#include "mhics/storage/postgres/conninfo.h"

#include <arpa/inet.h>
#include <libpq-fe.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace mhics::sql {
namespace {

bool IsLocalHost(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return host.starts_with("127.");
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host.empty() || host[0] == '/' || host[0] == '@' || host == "localhost";
}

// Hosts can also come from variables and a service file, which libpq reads only as it connects. An
// invalid sslmode stops it after that, and before it opens a socket.
bool AllHostsAreLocal(const std::string& conninfo) {
  const std::array<const char*, 3> keys = {"dbname", "sslmode", nullptr};
  const std::array<const char*, 3> values = {conninfo.c_str(), "invalid", nullptr};
  PGconn* connection = PQconnectStartParams(keys.data(), values.data(), /*expand_dbname=*/1);
  PQconninfoOption* options = PQconninfo(connection);
  bool local = options != nullptr;
  for (const PQconninfoOption* at = options; local && at->keyword != nullptr; ++at) {
    const std::string_view key = at->keyword;
    if (at->val == nullptr || (key != "host" && key != "hostaddr")) continue;
    const std::vector<std::string> hosts = absl::StrSplit(at->val, ',');
    for (const std::string& host : hosts) local = local && IsLocalHost(host);
  }
  PQconninfoFree(options);
  PQfinish(connection);
  return local;
}

}  // namespace

// libpq's own complaints quote the string. A password with a bare @ or / would be taken for a
// host, port or database, which errors name.
absl::Status CheckConninfo(const std::string& conninfo) {
  PQconninfoOption* options = PQconninfoParse(conninfo.c_str(), nullptr);
  bool sound = options != nullptr;
  for (const PQconninfoOption* at = options; sound && at->keyword != nullptr; ++at) {
    const std::string_view key = at->keyword;
    if (at->val == nullptr || (key != "host" && key != "port" && key != "dbname")) continue;
    sound = !absl::StrContains(at->val, '@') || !conninfo.starts_with("postgres");
  }
  PQconninfoFree(options);
  if (sound) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "--cluster is not a connection string such as 'host=db dbname=mhics user=mhics' or "
      "postgresql://mhics@db/mhics; in a URI, write a password's @ as %40 and / as %2F");
}

// The variable comes last in libpq's order, so the string and a service file still win.
void RequireTlsOffLoopback(const std::string& conninfo) {
  if (!AllHostsAreLocal(conninfo)) setenv("PGSSLMODE", "verify-full", /*overwrite=*/0);
}

}  // namespace mhics::sql
