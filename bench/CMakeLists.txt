find_package(CLI11 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

mhics_library(scrape SOURCES scrape.cc PUBLIC absl::statusor PRIVATE absl::strings PkgConfig::httplib)

mhics_library(bench
  SOURCES mature_brains.cc skirmish.cc zone.cc
  PUBLIC mhics::codec mhics::engine absl::status absl::statusor
  PRIVATE absl::strings mhics::host)

# What `mhics bench` runs.
mhics_library(service_bench
  SOURCES baseline.cc child.cc in_process.cc load_generator.cc machine.cc service_bench.cc
  PUBLIC mhics::bench
  PRIVATE absl::str_format absl::strings absl::synchronization mhics::proto_grpc mhics::scrape
          mhics::server)

# It starts its server as the tests do.
if(MHICS_BUILD_TESTS)
  add_executable(snapshot_bench snapshot_bench.cc)
  target_compile_options(snapshot_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(snapshot_bench PRIVATE
    absl::str_format CLI11::CLI11 mhics::proto_grpc mhics::service_bench mhics::test_support)
  add_dependencies(snapshot_bench mhics)

  add_executable(cluster_bench cluster_bench.cc)
  target_compile_options(cluster_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(cluster_bench PRIVATE
    absl::str_format CLI11::CLI11 mhics::postgres mhics::scrape mhics::service_bench
    mhics::test_support)
  add_dependencies(cluster_bench mhics)

  add_executable(metrics_bench metrics_bench.cc)
  target_compile_options(metrics_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(metrics_bench PRIVATE
    absl::str_format CLI11::CLI11 mhics::bench mhics::server mhics::test_support)

  add_executable(client_bench client_bench.cc)
  target_compile_options(client_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(client_bench PRIVATE
    absl::str_format absl::strings mhics::client mhics::codec mhics::test_support)
  add_dependencies(client_bench mhics)
  # As deep as a test program, from where the support library finds mhics.
  set_target_properties(client_bench cluster_bench snapshot_bench PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

  find_package(benchmark CONFIG REQUIRED)
  add_executable(engine_bench engine_bench.cc ../tests/engine/plain_matcher.cc)
  target_compile_options(engine_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(engine_bench PRIVATE benchmark::benchmark mhics::bench mhics::codec)
endif()
