# Compiler and linker settings for every target of this project.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Fused multiply-add would make a brain's choices depend on the processor it was compiled for.
add_compile_options(-ffp-contract=off)

# Debug code needs symbols that a release build of a newer Abseil may lack.
if(NOT MHICS_SANITIZE)
  add_compile_definitions($<$<NOT:$<CONFIG:Release>>:NDEBUG>)
endif()

set(MHICS_WARNINGS -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(MHICS_WERROR)
  list(APPEND MHICS_WARNINGS -Werror)
endif()

# Most of a build goes on the headers of gRPC, Protobuf and GoogleTest, so a target's sources are
# compiled together. Names in their unnamed namespaces must therefore differ.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 13)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND MHICS_SANITIZE)
    set(CMAKE_BUILD_TYPE Debug CACHE STRING "Build type" FORCE)
  elseif(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

  add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

  find_program(MHICS_CCACHE ccache)
  if(MHICS_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                    CCACHE_NOHASHDIR=1 ${MHICS_CCACHE})
  endif()
  find_program(MHICS_MOLD mold)
  if(MHICS_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

# GCC takes a joined source for a header, whose types should not be in an unnamed namespace.
list(APPEND MHICS_WARNINGS $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

if(MHICS_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
  # -Og compiles in two thirds of the time of -O1, which is kept for the code that tests run most.
  set(hot $<IN_LIST:$<TARGET_PROPERTY:NAME>,mhics_engine$<SEMICOLON>mhics_arena>)
  add_compile_options($<IF:${hot},-O1,-Og>)
  set(CMAKE_CXX_FLAGS_DEBUG -g1)
  # Instrumented code makes GCC see uninitialized values inside the standard library.
  list(APPEND MHICS_WARNINGS -Wno-maybe-uninitialized)
endif()

if(MHICS_FUZZ)
  # The fuzzer changes messages field by field, and needs no guidance through generated code.
  set(generated $<STREQUAL:$<TARGET_PROPERTY:NAME>,mhics_proto>)
  add_compile_options($<IF:${generated},-fno-sanitize=all,-fsanitize=fuzzer-no-link>)
  set(MHICS_WARNINGS "")
endif()

if(MHICS_SANITIZE_THREADS)
  # Only what threads share is instrumented. The rest is compiled as for a release, and so comes
  # from ccache.
  set(watched client_test host_test mhics_client mhics_codec mhics_engine mhics_host mhics_test_villager)
  list(JOIN watched $<SEMICOLON> watched)
  set(watched $<IN_LIST:$<TARGET_PROPERTY:NAME>,${watched}>)
  add_compile_options("$<${watched}:-fsanitize=thread;-Og;-g1;-Wno-maybe-uninitialized>")
  # Protobuf's and Abseil's headers must not see it, or their classes differ from the libraries'.
  add_compile_options("$<${watched}:-U__SANITIZE_THREAD__;-D_GLIBCXX_TSAN=1>")
  add_link_options($<${watched}:-fsanitize=thread>)
endif()
