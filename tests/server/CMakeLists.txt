mhics_library(test_villager SOURCES villager.cc PUBLIC mhics::codec PRIVATE absl::strings)

# Free of gRPC and RocksDB, so it can also run under ThreadSanitizer.
mhics_test(host
  SOURCES chain_test.cc cleanup_test.cc decision_log_test.cc editing_test.cc large_frame_test.cc
          load_watch_test.cc persistence_test.cc racing_test.cc session_test.cc
  LIBRARIES mhics::snapshots mhics::test_villager)
