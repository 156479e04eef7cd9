find_package(yaml-cpp CONFIG REQUIRED)
find_library(MHICS_UTF8PROC utf8proc REQUIRED)

mhics_library(codec
  PUBLIC mhics::engine mhics::proto absl::function_ref absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings yaml-cpp
          $<BUILD_INTERFACE:${MHICS_UTF8PROC}> $<INSTALL_INTERFACE:utf8proc>)
