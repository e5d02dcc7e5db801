cmake_minimum_required(VERSION 3.18)
project(user CXX)

include(FetchContent)
FetchContent_Declare(pleat GIT_REPOSITORY ${PLEAT_URL} GIT_TAG main)
FetchContent_MakeAvailable(pleat)

add_executable(user main.cpp)
target_link_libraries(user PRIVATE pleat::pleat)
target_compile_options(user PRIVATE $<$<CONFIG:Debug>:-Og>)

add_executable(parts parts.cpp)
target_link_libraries(parts PRIVATE pleat::fft pleat::npz pleat::safetensors)
