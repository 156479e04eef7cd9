mhics_library(engine
  SOURCES
    observation.cc
  PUBLIC absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings)
