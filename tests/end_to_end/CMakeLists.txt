find_package(nlohmann_json CONFIG REQUIRED)
# Debian's cpp-httplib comes with a file for pkg-config only, and conda-forge's with one for CMake.
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()

mhics_library(test_serving SOURCES serving_fixture.cc
  PUBLIC mhics::test_support mhics::test_villager PRIVATE gRPC::grpc++)

# Tests that call a server over gRPC.
mhics_test(serve
  SOURCES
    access_test.cc
    brain_command_test.cc
    live_game_test.cc
    retention_test.cc
    serve_test.cc
    snapshot_test.cc
    snapshot_transfer_test.cc
    steering_test.cc
  LIBRARIES gRPC::grpc++ mhics::client mhics::server mhics::test_serving
            nlohmann_json::nlohmann_json)
add_dependencies(serve_test mhics)

# Makes the disk fail for a server that it is preloaded into.
add_library(failing_disk MODULE failing_disk.cc)
target_compile_options(failing_disk PRIVATE ${MHICS_WARNINGS} -fno-sanitize=all)
target_link_options(failing_disk PRIVATE -fno-sanitize=all)

# The proofs of docs/guarantees.md.
mhics_test(safety
  SOURCES crash_test.cc damage_test.cc failing_disk_test.cc fixture_test.cc limits_test.cc
          soak_test.cc
  LIBRARIES absl::strings mhics::snapshots mhics::test_serving)
add_dependencies(safety_test failing_disk mhics)

# Tests that need only the program and a browser.
mhics_test(program
  SOURCES arena_report_test.cc arena_test.cc bench_test.cc decision_log_test.cc inspector_test.cc
          play_test.cc tls_test.cc
  LIBRARIES absl::strings mhics::server mhics::test_browser httplib::httplib)
add_dependencies(program_test mhics)
