mhics_test(frame_codec SOURCES frame_test.cc LIBRARIES mhics::codec)
mhics_test(archetype_codec
  SOURCES archetype_round_trip_test.cc archetype_yaml_test.cc text_test.cc
  LIBRARIES mhics::codec mhics::test_support absl::strings)
