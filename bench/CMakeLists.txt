find_package(CLI11 CONFIG REQUIRED)

mhics_library(bench
  SOURCES load_generator.cc mature_brains.cc skirmish.cc
  PUBLIC mhics::engine absl::status absl::statusor
  PRIVATE absl::strings mhics::host mhics::proto_grpc)

# It starts its server as the tests do.
if(MHICS_BUILD_TESTS)
  add_executable(snapshot_bench snapshot_bench.cc)
  target_compile_options(snapshot_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(snapshot_bench PRIVATE
    absl::str_format CLI11::CLI11 mhics::bench mhics::codec mhics::proto_grpc mhics::test_support)
  add_dependencies(snapshot_bench mhics)

  add_executable(metrics_bench metrics_bench.cc)
  target_compile_options(metrics_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(metrics_bench PRIVATE
    absl::str_format CLI11::CLI11 mhics::bench mhics::server mhics::test_support)
  # As deep as a test program, from where the support library finds mhics.
  set_target_properties(snapshot_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

  find_package(benchmark CONFIG REQUIRED)
  add_executable(engine_bench engine_bench.cc)
  target_compile_options(engine_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(engine_bench PRIVATE benchmark::benchmark mhics::bench mhics::codec)
endif()
