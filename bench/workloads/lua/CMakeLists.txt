# Builds Lua as a shared library, and main.c with it.

cmake_minimum_required(VERSION 3.16)
project(lua C)

file(GLOB sources library/*.c)
add_library(lua SHARED ${sources})
target_include_directories(lua PUBLIC library)
target_link_libraries(lua PRIVATE m)

add_executable(main main.c)
target_link_libraries(main PRIVATE lua)
