# Builds with the rest of mhics, or copied out by itself against an installed mhics.
cmake_minimum_required(VERSION 3.25)
project(zone LANGUAGES C CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(mhics REQUIRED)
endif()

add_executable(zone boss.cc villagers.cc wolves.cc zone.cc zone_main.cc)
target_include_directories(zone PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(zone PRIVATE ${MHICS_WARNINGS})
target_link_libraries(zone PRIVATE mhics::client mhics::codec absl::flags absl::flags_parse)
