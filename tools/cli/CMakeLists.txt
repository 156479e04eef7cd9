find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

mhics_sources(sources)
list(REMOVE_ITEM sources allocator.cc)
add_executable(mhics ${sources})

# What `mhics init` can write.
set(starting_points soldier starter villager zone/boss zone/farmer zone/wolf)
list(TRANSFORM starting_points REPLACE "(.+)" "archetypes/\\1.yaml")
mhics_built_in_files(mhics HEADER mhics/tools/cli/archetype/built_in_files.h NAMESPACE mhics::cli
                     FILES ${starting_points})

# Sources are compiled together by what they include: CLI11, gRPC, or neither.
set_target_properties(mhics PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  set(group text)
  if(source MATCHES "_command|_flags|main|examples|settings")
    set(group commands)
  elseif(source MATCHES "_channel|_server_")
    set(group calls)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_link_libraries(mhics PRIVATE
  CLI11::CLI11
  mhics::arena
  absl::flat_hash_set
  absl::strings
  mhics::client
  mhics::codec
  mhics::credentials
  nlohmann_json::nlohmann_json
  mhics::proto_grpc
  mhics::server
  mhics::service_bench
  mhics::train
  spdlog::spdlog
  absl::str_format
  absl::time
)
# No command holds a hot loop.
target_compile_options(mhics PRIVATE ${MHICS_WARNINGS} $<$<CONFIG:Release>:-O1>)
target_compile_definitions(mhics PRIVATE MHICS_VERSION="${PROJECT_VERSION}")
set_target_properties(mhics PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The sanitizers bring their own allocator.
find_library(MHICS_JEMALLOC jemalloc)
if(MHICS_JEMALLOC AND NOT MHICS_SANITIZE)
  target_sources(mhics PRIVATE allocator.cc)
  target_link_libraries(mhics PRIVATE ${MHICS_JEMALLOC})
endif()
