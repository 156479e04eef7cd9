cmake_minimum_required(VERSION 3.25)
project(mhics VERSION 0.1.0 LANGUAGES C CXX)

option(MHICS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MHICS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MHICS_FUZZ "Build the fuzzer; needs Clang and MHICS_SANITIZE" OFF)
option(MHICS_SANITIZE_THREADS "Build host_test with ThreadSanitizer" OFF)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

find_package(absl CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(engine)
add_subdirectory(proto)
add_subdirectory(codec)
add_subdirectory(credentials)
add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(arena)
add_subdirectory(cli)
add_subdirectory(bench)

# A game may link these into a shared plug-in. Without interposition their code is as fast as a
# program's.
foreach(library engine proto proto_grpc codec credentials client)
  set_target_properties(mhics_${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(mhics_${library} PRIVATE -fno-semantic-interposition)
endforeach()

if(MHICS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
