# A game that knows mhics only as a package, or as the git URL in MHICS_URL.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

option(ONLINE "Build the game that needs a server" ON)

if(MHICS_URL)
  set(MHICS_BUILD_CLIENT ${ONLINE})
  include(FetchContent)
  FetchContent_Declare(mhics GIT_REPOSITORY ${MHICS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(mhics)
elseif(ONLINE)
  find_package(mhics 0.1 REQUIRED)
else()
  find_package(mhics 0.1 REQUIRED COMPONENTS engine codec)
endif()

add_executable(offline offline.cc)
target_link_libraries(offline PRIVATE mhics::engine mhics::codec)

if(ONLINE)
  add_library(zone SHARED zone.cc)
  target_link_libraries(zone PRIVATE mhics::client)
  target_link_options(zone PRIVATE LINKER:--no-undefined)
  add_executable(online online.cc)
  target_link_libraries(online PRIVATE zone)
endif()
