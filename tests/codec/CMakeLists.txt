mhics_test(codec
  SOURCES archetype_extends_test.cc archetype_round_trip_test.cc archetype_warnings_test.cc
          archetype_yaml_test.cc file_limits_test.cc frame_test.cc text_test.cc
          ../fuzz/fuzz_test.cc
  LIBRARIES mhics::codec mhics::fuzz_targets mhics::test_support absl::strings)
add_dependencies(codec_test mhics)

# Debian's modules are for its own Python, which need not be the first on the path.
add_test(NAME ArchetypeSchema COMMAND /usr/bin/python3 tests/codec/schema_test.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(ArchetypeSchema PROPERTIES LABELS codec TIMEOUT 600
                     ENVIRONMENT "MHICS=$<TARGET_FILE:mhics>")
