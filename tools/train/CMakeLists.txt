mhics_library(train
  PUBLIC mhics::engine mhics::proto absl::status absl::statusor
  PRIVATE mhics::codec absl::flat_hash_map absl::strings)
