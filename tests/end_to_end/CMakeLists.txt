find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# Tests that call a server over gRPC.
mhics_test(serve
  SOURCES
    access_test.cc
    brain_command_test.cc
    live_game_test.cc
    serve_test.cc
    serving_fixture.cc
    snapshot_test.cc
    snapshot_transfer_test.cc
    steering_test.cc
  LIBRARIES gRPC::grpc++ mhics::client mhics::server mhics::test_support mhics::test_villager
            nlohmann_json::nlohmann_json)
add_dependencies(serve_test mhics)

# Tests that need only the program and a browser.
mhics_test(program
  SOURCES arena_report_test.cc arena_test.cc bench_test.cc inspector_test.cc play_test.cc tls_test.cc
  LIBRARIES absl::strings mhics::server mhics::test_browser PkgConfig::httplib)
add_dependencies(program_test mhics)
