# Builds with the rest of mhics, or copied out by itself against an installed mhics.
cmake_minimum_required(VERSION 3.25)
project(crossfire LANGUAGES C CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(mhics REQUIRED)
endif()

add_library(crossfire MODULE game.cc merit.cc monsters.cc orders.cc plugin.cc senses.cc settings.cc)
target_link_libraries(crossfire PRIVATE mhics::c)
add_library(crossfire_referee MODULE game.cc plugin.cc referee.cc)
set_target_properties(crossfire PROPERTIES OUTPUT_NAME mhics)
set_target_properties(crossfire_referee PROPERTIES OUTPUT_NAME referee)

foreach(target crossfire crossfire_referee)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE ${MHICS_WARNINGS})
  # The game loads its plug-ins into one scope, where equal names would be taken for each other.
  set_target_properties(${target} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
endforeach()
