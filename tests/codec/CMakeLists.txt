mhics_test(codec
  SOURCES archetype_round_trip_test.cc archetype_yaml_test.cc frame_test.cc text_test.cc
  LIBRARIES mhics::codec mhics::test_support absl::strings)
