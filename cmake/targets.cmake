# How a folder declares its library and its tests.

# Headers are included as "mhics/<folder>/<file>.h", so that they cannot collide with a game's own
# engine/ or client/. A link for each folder gives the source tree that prefix.
set(MHICS_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${MHICS_INCLUDE_DIR}/mhics)
foreach(folder client client/capi codec engine server storage tests tools)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${MHICS_INCLUDE_DIR}/mhics/${name} SYMBOLIC)
endforeach()

# mhics_sources(VARIABLE) lists the C++ sources of the current folder, and of those below it that
# have no CMakeLists.txt of their own.
function(mhics_sources variable)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cc)
  file(GLOB others RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(other ${others})
    cmake_path(GET other PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# mhics_library(NAME [SOURCES file...] [PUBLIC target...] [PRIVATE target...]) makes mhics::NAME,
# by default of mhics_sources.
function(mhics_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  if(NOT arg_SOURCES)
    mhics_sources(arg_SOURCES)
  endif()
  add_library(mhics_${name} STATIC ${arg_SOURCES})
  add_library(mhics::${name} ALIAS mhics_${name})
  target_include_directories(mhics_${name} PUBLIC $<BUILD_INTERFACE:${MHICS_INCLUDE_DIR}>)
  target_compile_features(mhics_${name} PUBLIC cxx_std_20)
  target_compile_options(mhics_${name} PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(mhics_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# mhics_for_games(NAME...) marks libraries that a game links, maybe into a shared plug-in. Without
# interposition their code is as fast as a program's. Inside a game's build, only those that it
# links are compiled.
function(mhics_for_games)
  foreach(name ${ARGN})
    set_target_properties(mhics_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
    target_compile_options(mhics_${name} PRIVATE -fno-semantic-interposition)
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT MHICS_INSTALL)
      set_target_properties(mhics_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
endfunction()

# mhics_built_in_files(TARGET HEADER header NAMESPACE namespace FILES file...) adds a source that
# defines the header's BuiltInFile, with each text as a string literal.
function(mhics_built_in_files target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;NAMESPACE" "FILES")
  set(lookups "")
  foreach(file ${arg_FILES})
    set(path ${PROJECT_SOURCE_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND lookups "  if (file == \"${file}\") return R\"file(${text})file\";\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/built_in_files.cc.in built_in_files.cc @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cc)
endfunction()

# mhics_test(NAME SOURCES file... LIBRARIES target... [LABEL label]) makes the program NAME_test.
# It runs in the root of the source tree, and names its input files from there.
function(mhics_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  if(NOT arg_LABEL)
    set(arg_LABEL ${name})
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  target_compile_options(${name}_test PRIVATE ${MHICS_WARNINGS})
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600)
endfunction()

# mhics_python_test(NAME FILE CLASS LABEL label [ENVIRONMENT variable=value...]) runs a unittest
# class in the root of the source tree, with Debian's own Python and tests/support/serving.py.
function(mhics_python_test name file class)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "LABEL" "ENVIRONMENT")
  add_test(NAME ${name} COMMAND /usr/bin/python3 ${file} ${class}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  list(APPEND arg_ENVIRONMENT MHICS=$<TARGET_FILE:mhics>
       PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
  set_tests_properties(${name} PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600
                       ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# mhics_find_tool(VARIABLE PROGRAM TESTS) looks for a program that Debian 12 lacks, or for micromamba.
# VARIABLE gets the environment for tests/support/conda_forge.py, or is empty if TESTS cannot run.
function(mhics_find_tool variable program tests)
  find_program(tool_source NAMES ${program} micromamba NO_CACHE)
  if(tool_source)
    set(${variable} TOOL_SOURCE=${tool_source}
        TOOL_FOLDER=${PROJECT_BINARY_DIR}/conda-forge/${program} PARENT_SCOPE)
    return()
  endif()
  set(${variable} "" PARENT_SCOPE)
  mhics_left_out("${tests} cannot run without ${program} on the PATH, or micromamba to install it "
                 "from conda-forge.")
endfunction()

# mhics_left_out(TEXT...) says why some tests cannot run. In CI that is an error.
function(mhics_left_out)
  set(severity WARNING)
  if(DEFINED ENV{CI})
    set(severity FATAL_ERROR)
  endif()
  message(${severity} ${ARGN})
endfunction()
