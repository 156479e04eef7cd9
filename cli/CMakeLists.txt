find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

add_executable(mhics
  arena_command.cc
  arena_files.cc
  arena_server_archetype.cc
  arena_server_driver.cc
  arena_tables.cc
  progress.cc
  check_command.cc
  explain_calls.cc
  explain_command.cc
  explanation_text.cc
  stream_command.cc
  frame_json.cc
  json_tree.cc
  line_reader.cc
  main.cc
  play_command.cc
  report.cc
  admin_channel.cc
  brain_command.cc
  serve_command.cc
  snapshot_calls.cc
  snapshot_command.cc
  snapshot_text.cc
  steering_calls.cc
  steering_command.cc
  table.cc
  whole_file.cc
)
target_link_libraries(mhics PRIVATE
  CLI11::CLI11
  mhics::arena
  absl::flat_hash_set
  absl::strings
  mhics::client
  mhics::codec
  nlohmann_json::nlohmann_json
  mhics::proto_grpc
  mhics::server
  spdlog::spdlog
  absl::str_format
  absl::time
)
# Every command file compiles all of CLI11 again, and none holds a hot loop.
target_compile_options(mhics PRIVATE ${MHICS_WARNINGS} $<$<CONFIG:Release>:-O1>)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS MHICS_VERSION="${PROJECT_VERSION}")
set_target_properties(mhics PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
