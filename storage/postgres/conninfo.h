// libpq's connection strings, as operators give them.

#ifndef MHICS_STORAGE_POSTGRES_CONNINFO_H_
#define MHICS_STORAGE_POSTGRES_CONNINFO_H_

#include <string>

#include "absl/status/status.h"

namespace mhics::sql {

// kInvalidArgument, without repeating the string, if it cannot be read. Any thread may call it.
absl::Status CheckConninfo(const std::string& conninfo);

// Makes verify-full this process's default sslmode, unless every host of `conninfo` is a loopback
// address or a unix socket. It sets a variable, so call it before any thread starts.
void RequireTlsOffLoopback(const std::string& conninfo);

}  // namespace mhics::sql

#endif  // MHICS_STORAGE_POSTGRES_CONNINFO_H_
