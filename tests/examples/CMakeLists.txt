# example_test(NAME CLASS [VARIABLE=VALUE...]) runs one unittest class of NAME_test.py.
function(example_test name class)
  mhics_python_test(Examples.${class} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${class}
                    LABEL examples ENVIRONMENT ${ARGN})
endfunction()

example_test(init Init)
example_test(imitation Training)
foreach(class TestCommand Explanations)
  example_test(authoring ${class})
endforeach()

# These check the examples and the docs. Other tests take the same library code through sanitizers.
if(NOT MHICS_SANITIZE)
  example_test(any_language PythonGame)
  example_test(imitation Scripts)
  example_test(tutorial Tutorial MHICS_BUILD=${PROJECT_BINARY_DIR})
  foreach(class ZoneInProcess ZoneOnServer)
    example_test(zone ${class} ZONE=$<TARGET_FILE:zone>)
  endforeach()

  foreach(class CrossfireFights CrossfireServer)
    mhics_python_test(Examples.${class} ${CMAKE_CURRENT_SOURCE_DIR}/crossfire_test.py ${class}
                      LABEL crossfire ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
    set_property(TEST Examples.${class} PROPERTY ENVIRONMENT_MODIFICATION
                 PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/examples/crossfire)
  endforeach()

  if(TARGET openarena)
    foreach(class OpenArenaMatch OpenArenaBridge)
      mhics_python_test(Examples.${class} ${CMAKE_CURRENT_SOURCE_DIR}/openarena_test.py ${class}
                        LABEL openarena ENVIRONMENT BRIDGE=$<TARGET_FILE:openarena>)
    endforeach()
  endif()

  # Debian 12 has neither grpcurl nor micromamba. Without them, PythonGame still sends the same JSON.
  mhics_find_tool(grpcurl grpcurl "The test Examples.Grpcurl")
  if(grpcurl)
    example_test(any_language Grpcurl ${grpcurl})
  endif()
endif()
