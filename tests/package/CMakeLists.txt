# A game could not link sanitized libraries without the same flags.
if(MHICS_SANITIZE OR MHICS_SANITIZE_THREADS OR NOT MHICS_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

foreach(class DebianPackages GitUrl PlainInstall)
  add_test(NAME Package.${class} COMMAND python3 tests/package/package_test.py ${class}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # The cost makes them start first, while other tests can use the other cores.
  set_tests_properties(Package.${class} PROPERTIES LABELS package TIMEOUT 1200 COST 100 ENVIRONMENT
    "MHICS=$<TARGET_FILE:mhics>;CXX=${CMAKE_CXX_COMPILER};CC=${CMAKE_C_COMPILER}")
endforeach()
