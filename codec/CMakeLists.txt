find_package(yaml-cpp CONFIG REQUIRED)

mhics_library(codec
  SOURCES
    text.cc
  PUBLIC mhics::engine mhics::proto absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings yaml-cpp)
