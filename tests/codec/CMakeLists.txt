mhics_test(frame_codec SOURCES frame_test.cc LIBRARIES mhics::codec)
