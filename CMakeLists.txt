cmake_minimum_required(VERSION 3.25)
project(mhics VERSION 0.1.0 DESCRIPTION "Brains for game NPCs that learn while they play"
        LANGUAGES C CXX)

include(CMakeDependentOption)
option(MHICS_BUILD_CLIENT "Build the client, which needs gRPC and OpenSSL" ON)
cmake_dependent_option(MHICS_BUILD_SERVER "Build the mhics program" ${PROJECT_IS_TOP_LEVEL}
                       MHICS_BUILD_CLIENT OFF)
cmake_dependent_option(MHICS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       MHICS_BUILD_SERVER OFF)
option(MHICS_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(MHICS_WERROR "Treat compiler warnings as errors" OFF)
option(MHICS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MHICS_FUZZ "Build the fuzzer; needs Clang and MHICS_SANITIZE" OFF)
option(MHICS_SANITIZE_THREADS "Build host_test with ThreadSanitizer" OFF)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

find_package(absl CONFIG REQUIRED)
# gRPC loads Protobuf's own package file where there is one, and CMake's module clashes with it.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
if(MHICS_BUILD_CLIENT)
  find_package(gRPC CONFIG REQUIRED)
  find_package(Threads REQUIRED)
endif()

add_subdirectory(engine)
add_subdirectory(proto)
add_subdirectory(codec)
mhics_for_games(engine proto codec)

if(MHICS_BUILD_CLIENT)
  add_subdirectory(codec/credentials)
  add_subdirectory(client)
  add_subdirectory(client/capi)
  mhics_for_games(proto_grpc credentials client c)
endif()

if(MHICS_BUILD_SERVER)
  find_package(Boost 1.74 CONFIG REQUIRED)
  # conda-forge's jemalloc replaces free but not aligned_alloc, so Asio would crash with that pair.
  target_compile_definitions(Boost::headers INTERFACE BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC)
  add_subdirectory(storage)
  add_subdirectory(server)
  add_subdirectory(tools)
endif()

if(MHICS_INSTALL)
  include(cmake/install.cmake)
  if(MHICS_BUILD_SERVER AND PROJECT_IS_TOP_LEVEL)
    include(cmake/debian.cmake)
  endif()
endif()

if(MHICS_BUILD_TESTS)
  enable_testing()
  if(NOT MHICS_SANITIZE)
    add_subdirectory(examples/crossfire)
    add_subdirectory(examples/zone)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      add_subdirectory(examples/openarena)
    endif()
  endif()
  add_subdirectory(tests)
endif()
