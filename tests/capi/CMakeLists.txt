# Plain C99, with nothing but the header and the shared library.
add_executable(capi_test capi_test.c)
set_target_properties(capi_test PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(capi_test PRIVATE -Wall -Wextra -Wshadow -Wstrict-prototypes -pedantic
                       $<$<BOOL:${MHICS_WERROR}>:-Werror>)
target_link_libraries(capi_test PRIVATE mhics::c)
add_dependencies(capi_test mhics)

set(classes FromC)
if(NOT MHICS_SANITIZE)
  list(APPEND classes Library)
endif()
foreach(class ${classes})
  mhics_python_test(CApi.${class} ${CMAKE_CURRENT_SOURCE_DIR}/library_test.py ${class} LABEL capi
    ENVIRONMENT CAPI_TEST=$<TARGET_FILE:capi_test> LIBMHICS=$<TARGET_FILE:mhics_c>
                MHICS_INCLUDE=${MHICS_INCLUDE_DIR})
endforeach()
