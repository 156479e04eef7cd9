find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

# What `mhics init` can write.
set(starting_points soldier starter villager zone/boss zone/farmer zone/wolf)
list(TRANSFORM starting_points REPLACE "(.+)" "archetypes/\\1.yaml")
mhics_built_in_files(HEADER mhics/cli/built_in_files.h NAMESPACE mhics::cli FILES ${starting_points})

# Joined by what they include: CLI11, gRPC, or neither.
set(commands
    access_flags.cc cluster_flags.cc init_command.cc
    arena_command.cc bench_command.cc brain_command.cc check_command.cc explain_command.cc main.cc
    play_command.cc serve_command.cc snapshot_command.cc steering_command.cc stream_command.cc
    examples.cc limit_flags.cc settings.cc store_command.cc)
set(calls
    admin_channel.cc arena_server_archetype.cc arena_server_driver.cc explain_calls.cc
    snapshot_calls.cc steering_calls.cc)
set(text
    ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cc
    arena_files.cc arena_tables.cc bench_text.cc explanation_text.cc frame_json.cc json_tree.cc
    config_file.cc server_log.cc
    line_reader.cc progress.cc remote.cc report.cc snapshot_text.cc table.cc whole_file.cc)
add_executable(mhics ${commands} ${calls} ${text})
set_target_properties(mhics PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(group commands calls text)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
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
