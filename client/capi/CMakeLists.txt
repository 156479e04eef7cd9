mhics_sources(sources)
add_library(mhics_c SHARED ${sources})
add_library(mhics::c ALIAS mhics_c)
target_include_directories(mhics_c PUBLIC $<BUILD_INTERFACE:${MHICS_INCLUDE_DIR}>)
target_compile_options(mhics_c PRIVATE ${MHICS_WARNINGS})
target_compile_definitions(mhics_c PRIVATE MHICS_VERSION="${PROJECT_VERSION}")
target_link_libraries(mhics_c PRIVATE mhics::client mhics::codec)

# The 1 is the ABI's version, which tests/capi pins. It does not follow the project's.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mhics_c PROPERTIES OUTPUT_NAME mhics SOVERSION 1 LINK_DEPENDS ${exports})
# Editors unload and reload plug-ins. Protobuf would keep pointers into an unloaded library, and
# aborts if the same messages are registered twice, so the library stays once it is loaded.
target_link_options(mhics_c PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
