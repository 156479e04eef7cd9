# python_test(NAME CLASS) runs one unittest class of NAME_test.py, in the root of the source tree.
# Debian's modules are for its own Python, which need not be the first on the path.
function(python_test name class)
  add_test(NAME Deploy.${class}
           COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${class}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(variables MHICS=$<TARGET_FILE:mhics> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
                MHICS_NPM_FOLDER=${CMAKE_CURRENT_BINARY_DIR}/grafana_schema)
  set_tests_properties(Deploy.${class} PROPERTIES LABELS deploy TIMEOUT 600
                       ENVIRONMENT "${variables}")
endfunction()

python_test(scrape Metrics)
python_test(scrape RealPrometheus)
python_test(command Help)
python_test(command Logs)
python_test(command Settings)
python_test(ports Addresses)
python_test(ports HttpClients)

# These run none of our C++, or none that the others do not.
if(NOT MHICS_SANITIZE)
  python_test(config PrometheusFiles)
  python_test(config GrafanaFiles)
  python_test(container Containers)
  python_test(ports Descriptors)  # UBSan itself needs descriptors.

  execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(user EQUAL 0)
    set(classes Bundle Podman Systemd)
    set(labels container container systemd)
    foreach(test IN ZIP_LISTS classes labels)
      mhics_python_test(Deploy.${test_0} ${CMAKE_CURRENT_SOURCE_DIR}/bare_system_test.py ${test_0}
                        LABEL ${test_1} ENVIRONMENT LIBMHICS=$<TARGET_FILE:mhics_c>)
    endforeach()
  else()
    mhics_left_out("The tests on a bare system cannot run without root.")
  endif()

  mhics_find_tool(kubernetes kube-apiserver "The tests of the Helm chart")
  if(kubernetes)
    foreach(class HelmTemplates HelmApiServer HelmContainer)
      mhics_python_test(Deploy.${class} ${CMAKE_CURRENT_SOURCE_DIR}/helm_test.py ${class}
                        LABEL cluster ENVIRONMENT ${kubernetes})
    endforeach()
  endif()
endif()
