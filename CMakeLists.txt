cmake_minimum_required(VERSION 3.25)
project(mhics VERSION 0.1.0 LANGUAGES C CXX)

option(MHICS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MHICS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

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

if(MHICS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
