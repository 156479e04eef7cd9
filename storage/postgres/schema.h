// The tables of a cluster, in the schema "mhics". docs/storage.md says what they hold.

#ifndef MHICS_STORAGE_POSTGRES_SCHEMA_H_
#define MHICS_STORAGE_POSTGRES_SCHEMA_H_

#include <span>

#include "absl/status/status.h"
#include "mhics/storage/postgres/sql.h"

namespace mhics {

// The script for each version of the schema, from 1 on. A released one never changes.
std::span<const char* const> SchemaMigrations();

// Runs those that the database lacks, all or none. Many processes may call it at once. A database
// that has more of them is kFailedPrecondition.
absl::Status MigrateSchema(sql::Pool& pool,
                           std::span<const char* const> migrations = SchemaMigrations());

}  // namespace mhics

#endif  // MHICS_STORAGE_POSTGRES_SCHEMA_H_
