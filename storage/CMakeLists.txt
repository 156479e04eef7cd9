find_package(RocksDB CONFIG REQUIRED)
find_library(MHICS_XXHASH xxhash REQUIRED)

mhics_library(storage
  PUBLIC absl::status absl::statusor
  PRIVATE absl::core_headers absl::strings RocksDB::rocksdb-shared ${MHICS_XXHASH})

add_subdirectory(postgres)
