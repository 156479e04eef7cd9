mhics_library(host
  PUBLIC absl::function_ref mhics::codec mhics::storage Threads::Threads
  PRIVATE absl::strings)
