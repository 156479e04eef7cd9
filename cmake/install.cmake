# What `cmake --install` puts where. The components are server, runtime and development.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mhics)
set(data_folder ${CMAKE_INSTALL_DATADIR}/mhics)

# mhics_install_part(NAME TARGETS name... HEADERS folder/file... [REQUIRES module...] [LIBS flag...])
# installs a component of find_package(mhics), and mhics-NAME.pc.
function(mhics_install_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TARGETS;HEADERS;REQUIRES;LIBS")
  list(TRANSFORM arg_TARGETS PREPEND mhics_)
  install(TARGETS ${arg_TARGETS} EXPORT mhics-${name}
          ARCHIVE COMPONENT development
          LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT mhics-${name} NAMESPACE mhics:: DESTINATION ${package_folder}
          COMPONENT development)

  foreach(header ${arg_HEADERS})
    cmake_path(GET header PARENT_PATH folder)
    string(REGEX REPLACE "^client/capi$" capi folder ${folder})
    if(folder STREQUAL v1)
      set(header ${PROJECT_BINARY_DIR}/generated/mhics/${header})
    endif()
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mhics/${folder}
            COMPONENT development)
  endforeach()

  # Paths are relative to the file, so that the installed tree can be moved.
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN arg_REQUIRES ", " requires)
  list(JOIN arg_LIBS " " libs)
  configure_file(cmake/mhics.pc.in pkgconfig/mhics-${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/mhics-${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endfunction()

file(GLOB engine_headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     engine/*.h engine/population/*.h engine/statistics/*.h)
mhics_install_part(engine
  TARGETS engine
  HEADERS ${engine_headers}
  REQUIRES absl_flat_hash_map absl_statusor absl_strings
  LIBS -lmhics_engine)

mhics_install_part(codec
  TARGETS codec proto
  HEADERS codec/archetype_proto.h codec/archetype_yaml.h codec/brain_codec.h
          codec/explanation_proto.h codec/file_limits.h
          v1/archetype.pb.h v1/explanation.pb.h v1/frame.pb.h
  REQUIRES mhics-engine libutf8proc protobuf yaml-0.1
  LIBS -lmhics_codec -lmhics_proto)

if(MHICS_BUILD_CLIENT)
  mhics_install_part(client
    TARGETS client credentials proto_grpc
    HEADERS client/client.h client/credentials.h
    REQUIRES mhics-codec grpc++ openssl
    LIBS -lmhics_client -lmhics_credentials -lmhics_proto_grpc -pthread)
  mhics_install_part(c TARGETS c HEADERS client/capi/mhics.h LIBS -lmhics)
endif()

write_basic_package_version_file(mhics-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/mhics-config.cmake ${PROJECT_BINARY_DIR}/mhics-config-version.cmake
        DESTINATION ${package_folder} COMPONENT development)

# With the server, these serve games in other languages too.
set(data_component development)
if(MHICS_BUILD_SERVER)
  set(data_component server)
  install(TARGETS mhics COMPONENT server)
  install(DIRECTORY deploy/grafana deploy/prometheus DESTINATION ${data_folder}/deploy
          COMPONENT server FILES_MATCHING PATTERN *.json PATTERN *.yml PATTERN *_test.yml EXCLUDE
          PATTERN __pycache__ EXCLUDE)
  # The chart has symbolic links into those two.
  install(DIRECTORY deploy/helm DESTINATION ${data_folder}/deploy COMPONENT server)
endif()
# Laid out as in the source tree, so that the links of the docs hold.
install(DIRECTORY archetypes docs examples proto schema DESTINATION ${data_folder}
        COMPONENT ${data_component} REGEX "/proto/CMakeLists.txt$|/__pycache__$" EXCLUDE)
install(FILES CHANGELOG.md README.md DESTINATION ${data_folder} COMPONENT ${data_component})
