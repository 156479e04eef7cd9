add_subdirectory(arena)
add_subdirectory(bench)
add_subdirectory(train)
add_subdirectory(cli)
