mhics_library(reports PUBLIC mhics::host PRIVATE absl::strings)
