mhics_library(cluster PUBLIC mhics::postgres mhics::reports mhics::snapshots PRIVATE absl::strings)
