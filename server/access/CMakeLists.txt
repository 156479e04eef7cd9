mhics_library(access
  PUBLIC absl::function_ref mhics::credentials
  PRIVATE absl::strings absl::time mhics::codec nlohmann_json::nlohmann_json Threads::Threads)
