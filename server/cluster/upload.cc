#include "mhics/server/cluster/upload.h"

#include "absl/strings/str_cat.h"
#include "mhics/storage/postgres/postgres_store.h"
#include "mhics/storage/postgres/schema.h"

namespace mhics {

absl::StatusOr<bool> ClusterHasData(const std::string& conninfo) {
  sql::Pool pool({.conninfo = conninfo}, 1);
  if (absl::Status status = MigrateSchema(pool); !status.ok()) return status;
  const auto any = pool.Run("SELECT FROM mhics.records LIMIT 1");
  if (!any.ok()) return any.status();
  return any->size() > 0;
}

absl::StatusOr<StoreCensus> UploadStore(Store& from, const std::string& conninfo,
                                        const FaultReport& report) {
  constexpr const char* kStartOver =
      "run DROP SCHEMA mhics CASCADE in the database, and upload again";
  const absl::StatusOr<bool> used = ClusterHasData(conninfo);
  if (!used.ok()) return used.status();
  if (*used) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the cluster has data already; add these brains with 'mhics snapshot export', 'import' and "
        "'restore'. To discard the cluster's instead, ",
        kStartOver));
  }
  sql::Pool pool({.conninfo = conninfo}, 1);
  PostgresStore to(pool);
  if (const absl::Status status = SalvageStore(from, to, report); !status.ok()) {
    return absl::Status(status.code(),
                        absl::StrCat(status.message(), "; the copy is not whole: ", kStartOver));
  }
  return VerifyStore(to, report);
}

}  // namespace mhics
