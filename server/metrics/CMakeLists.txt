find_package(prometheus-cpp CONFIG REQUIRED)

mhics_library(metrics
  PUBLIC mhics::access mhics::cluster
  PRIVATE absl::strings prometheus-cpp::core)
