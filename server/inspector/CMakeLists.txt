mhics_library(inspector
  PUBLIC mhics::http mhics::metrics
  PRIVATE absl::strings absl::time nlohmann_json::nlohmann_json)

file(GLOB page RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS page/[a-z]*)
mhics_built_in_files(mhics_inspector HEADER mhics/server/inspector/page_files.h
                     NAMESPACE mhics::inspector FILES ${page})
