cmake_minimum_required(VERSION 3.16)
project(user CXX)

find_package(pleat 999 QUIET)
if(pleat_FOUND)
  message(FATAL_ERROR "pleat claims a version that it does not have")
endif()

find_package(pleat REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE pleat::pleat)

find_package(pleat ${VERSION} REQUIRED)

find_package(pleat QUIET COMPONENTS nothing)
if(pleat_FOUND)
  message(FATAL_ERROR "pleat claims a part that it does not have")
endif()

find_package(pleat REQUIRED COMPONENTS fft npz safetensors)
add_executable(parts parts.cpp)
target_link_libraries(parts PRIVATE pleat::fft pleat::npz pleat::safetensors)
