# find_package(mhics [COMPONENTS engine codec client c]) defines mhics::COMPONENT, and looks only
# for the libraries that those need. Without components it takes all that are installed.

include(CMakeFindDependencyMacro)

# Reached through the link /lib, the files below would take / for their prefix.
get_filename_component(_mhics_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)

set(_mhics_parts ${mhics_FIND_COMPONENTS})
if(NOT _mhics_parts)
  set(_mhics_parts engine codec client c)
endif()
foreach(_mhics_part IN LISTS _mhics_parts)
  if(_mhics_part MATCHES "^(engine|codec|client|c)$"
     AND EXISTS "${_mhics_folder}/mhics-${_mhics_part}.cmake")
    set(mhics_${_mhics_part}_FOUND TRUE)
  elseif(mhics_FIND_REQUIRED_${_mhics_part})
    set(mhics_FOUND FALSE)
    set(mhics_NOT_FOUND_MESSAGE
        "No component \"${_mhics_part}\" is installed. A full mhics has engine, codec, client and c.")
    return()
  endif()
endforeach()

if(mhics_engine_FOUND OR mhics_codec_FOUND OR mhics_client_FOUND)
  find_dependency(absl CONFIG)
  include("${_mhics_folder}/mhics-engine.cmake")
endif()
if(mhics_codec_FOUND OR mhics_client_FOUND)
  # gRPC loads Protobuf's own package file where there is one, and CMake's module clashes with it.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_dependency(Protobuf)
  endif()
  include("${_mhics_folder}/mhics-codec.cmake")
endif()
if(mhics_client_FOUND)
  find_dependency(OpenSSL 3)
  find_dependency(Threads)
  find_dependency(gRPC CONFIG)
  include("${_mhics_folder}/mhics-client.cmake")
endif()
if(mhics_c_FOUND)
  include("${_mhics_folder}/mhics-c.cmake")
endif()
