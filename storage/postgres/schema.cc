#include "mhics/storage/postgres/schema.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

constexpr const char* kFirstSchema = R"(
  CREATE SEQUENCE mhics.incarnations;
  CREATE SEQUENCE mhics.serials;

  CREATE TABLE mhics.cluster (id uuid PRIMARY KEY, revision bigint NOT NULL);
  INSERT INTO mhics.cluster VALUES (gen_random_uuid(), 0);

  CREATE TABLE mhics.nodes (
    incarnation bigint PRIMARY KEY, address text NOT NULL, expires timestamptz NOT NULL);

  -- Volatile, so that it sees a node that has joined since its statement began.
  CREATE FUNCTION mhics.holds(node bigint, trust_expiry boolean) RETURNS boolean
  LANGUAGE sql VOLATILE AS $$
    SELECT EXISTS (SELECT FROM mhics.nodes WHERE incarnation = node
                   AND (expires > clock_timestamp() OR NOT trust_expiry)) $$;

  -- Every save rewrites a row, so vacuum must come soon and run at full speed.
  CREATE TABLE mhics.brains (
    id bytea PRIMARY KEY,
    owner bigint,
    epoch bigint NOT NULL,
    seq bigint NOT NULL DEFAULT 0,
    replaced boolean NOT NULL DEFAULT false,
    summary bytea,
    state bytea
  ) WITH (fillfactor = 70,
          autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0,
          toast.autovacuum_vacuum_scale_factor = 0.05, toast.autovacuum_vacuum_cost_delay = 0,
          vacuum_truncate = false, toast.vacuum_truncate = false);
  ALTER TABLE mhics.brains ALTER state SET STORAGE EXTERNAL;

  CREATE TABLE mhics.records (
    kind text COLLATE "C", key bytea, value bytea NOT NULL, PRIMARY KEY (kind, key));
  ALTER TABLE mhics.records ALTER value SET STORAGE EXTERNAL;

  CREATE UNLOGGED TABLE mhics.calls (
    id bigint PRIMARY KEY, caller bigint NOT NULL, callee bigint NOT NULL,
    request bytea NOT NULL, reply bytea, made timestamptz NOT NULL DEFAULT now());
)";

constexpr std::array kSchemaMigrations = {kFirstSchema};

absl::StatusOr<uint64_t> LockSchemaVersion(sql::Connection& connection) {
  // The number spells "mhics".
  RETURN_IF_ERROR(connection.RunScript("SELECT pg_advisory_xact_lock(x'6d68696373'::bigint)"));
  ASSIGN_OR_RETURN(const auto exists, connection.Run(R"(
    SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'mhics'),
           EXISTS (SELECT FROM pg_tables WHERE schemaname = 'mhics' AND tablename = 'migrations'))"));
  if (exists.Int(0, 0) == 0) RETURN_IF_ERROR(connection.RunScript("CREATE SCHEMA mhics"));
  if (exists.Int(0, 1) == 0) {
    RETURN_IF_ERROR(connection.RunScript(R"(
      CREATE TABLE mhics.migrations (
        version bigint PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now()))"));
  }
  ASSIGN_OR_RETURN(const auto latest, connection.Run("SELECT max(version) FROM mhics.migrations"));
  return latest.Int(0, 0);
}

}  // namespace

std::span<const char* const> SchemaMigrations() { return kSchemaMigrations; }

absl::Status MigrateSchema(sql::Pool& pool, std::span<const char* const> migrations) {
  return pool.Transact([&](sql::Connection& connection) {
    ASSIGN_OR_RETURN(const uint64_t found, LockSchemaVersion(connection));
    if (found > migrations.size()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the cluster's database has schema version ", found, ", but this mhics knows only up to ",
          migrations.size(), "; run the newer mhics that migrated it"));
    }
    for (uint64_t done = found; done < migrations.size(); ++done) {
      RETURN_IF_ERROR(connection.RunScript(migrations[done]));
      RETURN_IF_ERROR(
          connection.Run("INSERT INTO mhics.migrations VALUES ($1)", {sql::Int(done + 1)})
              .status());
    }
    return absl::OkStatus();
  });
}

}  // namespace mhics
