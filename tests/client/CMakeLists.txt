mhics_test(client
  SOURCES client_test.cc outage_test.cc session_test.cc
  LIBRARIES mhics::client mhics::codec mhics::scrape mhics::test_support absl::flat_hash_map
            absl::strings)
add_dependencies(client_test mhics)
