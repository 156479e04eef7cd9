find_package(CLI11 CONFIG REQUIRED)

add_executable(mhics
  main.cc
  report.cc
)
target_link_libraries(mhics PRIVATE
  CLI11::CLI11
  absl::strings
  mhics::codec
)
# Every command file compiles all of CLI11 again, and none holds a hot loop.
target_compile_options(mhics PRIVATE ${MHICS_WARNINGS} $<$<CONFIG:Release>:-O1>)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS MHICS_VERSION="${PROJECT_VERSION}")
set_target_properties(mhics PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
