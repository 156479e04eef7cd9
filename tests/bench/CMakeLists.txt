find_package(benchmark CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)

# developer_bench(NAME FOLDER LIBRARY...) makes the program build/FOLDER/NAME_bench. One that starts
# a server lies as deep as a test program, from where the support library finds mhics.
function(developer_bench name folder)
  add_executable(${name}_bench ${name}_bench.cc)
  target_compile_options(${name}_bench PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(${name}_bench PRIVATE absl::str_format absl::strings CLI11::CLI11
                        mhics::test_support ${ARGN})
  set_target_properties(${name}_bench PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  if(folder STREQUAL bench/bin)
    add_dependencies(${name}_bench mhics)
  endif()
endfunction()

developer_bench(client bench/bin mhics::client)
developer_bench(cluster bench/bin mhics::postgres mhics::scrape mhics::service_bench)
developer_bench(snapshot bench/bin mhics::proto_grpc mhics::service_bench)
developer_bench(decision_log bench/bin mhics::scrape mhics::service_bench)
developer_bench(metrics bench mhics::bench mhics::server)
developer_bench(engine bench benchmark::benchmark mhics::bench)
target_sources(engine_bench PRIVATE ../engine/plain_matcher.cc)
