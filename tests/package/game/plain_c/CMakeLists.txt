# A game in C, which needs no C++ compiler and none of the libraries' headers.
cmake_minimum_required(VERSION 3.25)
project(plain_c LANGUAGES C)

find_package(mhics 0.1 REQUIRED COMPONENTS c)
add_executable(plain_c plain.c)
target_link_libraries(plain_c PRIVATE mhics::c)
