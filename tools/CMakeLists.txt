add_subdirectory(arena)
add_subdirectory(bench)
add_subdirectory(cli)
