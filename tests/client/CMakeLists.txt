mhics_test(client
  SOURCES blackboard_test.cc client_test.cc outage_test.cc quiet_test.cc
  LIBRARIES mhics::client mhics::codec mhics::scrape mhics::test_support absl::strings)

if(MHICS_SANITIZE_THREADS)
  # gRPC's server does not work under TSan, so the tests run the program of build/.
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/build/mhics ${PROJECT_BINARY_DIR}/mhics SYMBOLIC)
  return()
endif()

target_sources(client_test PRIVATE session_test.cc)
target_link_libraries(client_test PRIVATE mhics::proto_grpc)
add_dependencies(client_test mhics)

# These load libmhics.so into Python, which has no sanitizer's runtime.
if(NOT MHICS_SANITIZE)
  foreach(class Failover Revocation Warnings)
    string(TOLOWER ${class} name)
    mhics_python_test(Client.${class} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${class}
                      LABEL client ENVIRONMENT LIBMHICS=$<TARGET_FILE:mhics_c>)
  endforeach()
endif()
