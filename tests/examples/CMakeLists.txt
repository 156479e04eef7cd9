# example_test(NAME CLASS [VARIABLE=VALUE...]) runs one unittest class of NAME_test.py.
function(example_test name class)
  mhics_python_test(Examples.${class} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${class}
                    LABEL examples ENVIRONMENT ${ARGN})
endfunction()

example_test(init Init)

# These check the examples and the docs. Other tests take the same library code through sanitizers.
if(NOT MHICS_SANITIZE)
  example_test(any_language PythonGame)
  example_test(tutorial Tutorial MHICS_BUILD=${PROJECT_BINARY_DIR})
  foreach(class ZoneInProcess ZoneOnServer)
    example_test(zone ${class} ZONE=$<TARGET_FILE:zone>)
  endforeach()

  # Debian 12 has neither grpcurl nor micromamba. Without them, PythonGame still sends the same JSON.
  find_program(MHICS_GRPCURL_SOURCE NAMES grpcurl micromamba)
  if(MHICS_GRPCURL_SOURCE)
    example_test(any_language Grpcurl GRPCURL_SOURCE=${MHICS_GRPCURL_SOURCE}
                 GRPCURL_FOLDER=${CMAKE_CURRENT_BINARY_DIR}/grpcurl)
  else()
    set(severity WARNING)
    if(DEFINED ENV{CI})
      set(severity FATAL_ERROR)
    endif()
    message(${severity} "The test Examples.Grpcurl cannot run: it needs grpcurl on the PATH, or "
                        "micromamba to install it from conda-forge.")
  endif()
endif()
