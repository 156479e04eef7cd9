mhics_library(host
  PUBLIC absl::flat_hash_map absl::function_ref mhics::codec mhics::storage Threads::Threads
  PRIVATE absl::strings)
