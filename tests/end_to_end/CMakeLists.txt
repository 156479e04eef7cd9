find_package(nlohmann_json CONFIG REQUIRED)
mhics_test(play SOURCES play_test.cc
  LIBRARIES mhics::test_support absl::strings nlohmann_json::nlohmann_json)
mhics_test(live_game SOURCES live_game_test.cc serving_fixture.cc
  LIBRARIES gRPC::grpc++ mhics::client mhics::server mhics::test_support mhics::test_villager
            nlohmann_json::nlohmann_json)
add_dependencies(live_game_test mhics)
mhics_test(serve
  SOURCES brain_command_test.cc serve_test.cc serving_fixture.cc steering_test.cc
  LIBRARIES gRPC::grpc++ mhics::server mhics::test_support mhics::test_villager)
add_dependencies(serve_test mhics)
mhics_test(arena_command SOURCES arena_report_test.cc arena_test.cc
  LIBRARIES mhics::test_browser absl::strings)
add_dependencies(arena_command_test mhics)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
mhics_test(inspector SOURCES inspector_test.cc
  LIBRARIES mhics::server mhics::test_browser absl::strings PkgConfig::httplib)
add_dependencies(inspector_test mhics)
mhics_test(snapshot
  SOURCES serving_fixture.cc snapshot_test.cc snapshot_transfer_test.cc
  LIBRARIES gRPC::grpc++ mhics::snapshots mhics::test_support mhics::test_villager)
add_dependencies(snapshot_test mhics)
