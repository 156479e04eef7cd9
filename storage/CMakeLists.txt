find_package(RocksDB CONFIG REQUIRED)
find_library(MHICS_XXHASH xxhash REQUIRED)

mhics_library(storage
  SOURCES commit_counter.cc envelope.cc folder_faults.cc private_folder.cc record_file.cc
          rocksdb_backup.cc rocksdb_store.cc store.cc walk.cc
  PUBLIC absl::status absl::statusor
  PRIVATE absl::strings RocksDB::rocksdb-shared ${MHICS_XXHASH})

find_package(PostgreSQL REQUIRED)

# What the nodes of a cluster share.
mhics_library(postgres
  SOURCES postgres/claims.cc postgres/conninfo.cc postgres/lease.cc postgres/mailbox.cc
          postgres/postgres_store.cc postgres/schema.cc postgres/sql.cc postgres/sql_values.cc
  PUBLIC mhics::storage Threads::Threads
  PRIVATE absl::strings PostgreSQL::PostgreSQL)
