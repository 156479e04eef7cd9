mhics_test(client
  SOURCES client_test.cc outage_test.cc session_test.cc
  LIBRARIES mhics::client mhics::codec mhics::scrape mhics::test_support absl::flat_hash_map
            absl::strings)
add_dependencies(client_test mhics)

# These load libmhics.so into Python, which has no sanitizer's runtime.
if(NOT MHICS_SANITIZE)
  foreach(class Failover Revocation Warnings)
    string(TOLOWER ${class} name)
    mhics_python_test(Client.${class} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${class}
                      LABEL client ENVIRONMENT LIBMHICS=$<TARGET_FILE:mhics_c>)
  endforeach()
endif()
