# Builds with the rest of mhics, or copied out by itself against an installed mhics.
cmake_minimum_required(VERSION 3.25)
project(openarena LANGUAGES C CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(mhics REQUIRED)
endif()

add_library(openarena MODULE game.cc goals.cc merit.cc module.cc senses.cc team.cc)
target_compile_features(openarena PRIVATE cxx_std_20)
target_compile_options(openarena PRIVATE ${MHICS_WARNINGS})
target_link_libraries(openarena PRIVATE mhics::c ${CMAKE_DL_LIBS})
# The game's module takes any function that this one exports in place of its own.
set_target_properties(openarena PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
