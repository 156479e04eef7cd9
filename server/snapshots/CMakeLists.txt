mhics_library(snapshots PUBLIC mhics::host PRIVATE absl::strings absl::time)
