# Other runtimes cannot load a sanitized library.
if(MHICS_SANITIZE OR MHICS_SANITIZE_THREADS)
  return()
endif()

function(binding_test language class)
  mhics_python_test(Bindings.${class} ${CMAKE_CURRENT_SOURCE_DIR}/${language}_test.py ${class}
                    LABEL ${language} ENVIRONMENT LIBMHICS=$<TARGET_FILE:mhics_c> ${ARGN})
endfunction()

binding_test(lua Lua)
binding_test(lua Minetest)
mhics_find_tool(dotnet dotnet "The tests of the C# library")
if(dotnet)
  binding_test(csharp CSharp ${dotnet})
endif()
