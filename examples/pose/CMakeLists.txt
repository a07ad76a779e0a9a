cmake_minimum_required(VERSION 3.25)
project(pose LANGUAGES CXX)

find_package(orrery 0.1 REQUIRED)
add_executable(pose pose.cpp)
target_link_libraries(pose PRIVATE orrery::vision)
