find_package(RocksDB CONFIG REQUIRED)
find_library(MHICS_XXHASH xxhash REQUIRED)

mhics_library(storage
  SOURCES envelope.cc record_file.cc folder_faults.cc rocksdb_backup.cc rocksdb_store.cc store.cc walk.cc
  PUBLIC absl::status absl::statusor
  PRIVATE absl::strings RocksDB::rocksdb-shared ${MHICS_XXHASH})
