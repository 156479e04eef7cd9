find_package(yaml-cpp CONFIG REQUIRED)

mhics_library(codec
  SOURCES
    named_frame.cc
    packed_frame.cc
    text.cc
  PUBLIC mhics::engine mhics::proto absl::function_ref absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings yaml-cpp)
