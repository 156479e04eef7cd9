find_library(MHICS_YAML yaml REQUIRED)
find_library(MHICS_UTF8PROC utf8proc REQUIRED)
find_path(MHICS_RAPIDJSON_INCLUDE rapidjson/reader.h REQUIRED)

mhics_library(codec
  PUBLIC mhics::engine mhics::proto absl::function_ref absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::hash absl::strings
          $<BUILD_INTERFACE:${MHICS_YAML}> $<INSTALL_INTERFACE:yaml>
          $<BUILD_INTERFACE:${MHICS_UTF8PROC}> $<INSTALL_INTERFACE:utf8proc>)
# RapidJSON is only headers, so users of the installed library do not need it.
target_include_directories(mhics_codec SYSTEM PRIVATE ${MHICS_RAPIDJSON_INCLUDE})
