# `cpack` makes a Debian package of each group of components.

# Their paths are fixed, so a plain `cmake --install` leaves these out.
install(FILES deploy/debian/mhics.service DESTINATION /lib/systemd/system
        COMPONENT service EXCLUDE_FROM_ALL)
install(FILES deploy/debian/mhics.yaml DESTINATION /etc/mhics COMPONENT service EXCLUDE_FROM_ALL)
install(DIRECTORY DESTINATION /etc/mhics/archetypes COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mhics maintainers" CACHE STRING "The packages' Maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_COMPONENT_SERVER_GROUP program)
set(CPACK_COMPONENT_SERVICE_GROUP program)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME mhics)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The server and its commands, with a systemd service.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "adduser, init-system-helpers")
set(control conffiles postinst postrm prerm)
list(TRANSFORM control PREPEND ${PROJECT_SOURCE_DIR}/deploy/debian/)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA ${control})

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME libmhics1)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The shared library of the C API.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libmhics-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "Headers and static libraries for a game.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS mhics)
# The CMake files of gRPC look for its plug-in, and those of Protobuf for protoc.
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
       libabsl-dev libgrpc++-dev libprotobuf-dev libssl-dev libutf8proc-dev libyaml-dev
       protobuf-compiler-grpc "libmhics1 (= ${PROJECT_VERSION})")

include(CPack)
