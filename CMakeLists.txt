cmake_minimum_required(VERSION 3.25)
project(orrery VERSION 0.1.0 LANGUAGES C CXX)

option(ORRERY_APP "Build the program as well as the libraries" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_CUDA "Build the CUDA back end if a usable nvcc is found" ON)
option(ORRERY_PYTHON "Build the Python module, as pip does" OFF)
option(ORRERY_TESTS "Build the tests, which need the program" OFF)
option(ORRERY_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O3)  # The build type is the parent's to choose.
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ORRERY_WERROR})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wdouble-promotion;-Wno-missing-field-initializers>")

include(cmake/sanitize.cmake)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(Threads REQUIRED)
include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/opencv.cmake)

add_library(orrery_layout INTERFACE)  # The one header that the shaders share with C++ and CUDA.
target_include_directories(orrery_layout INTERFACE shaders)

add_subdirectory(cuda)
include(cmake/install.cmake)
if(NOT ORRERY_APP AND NOT ORRERY_PYTHON)
  return()
endif()

# For a target whose files spend most of their time in the same headers, such as Vulkan's or doctest's.
function(join_sources target)
  if(NOT CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
  endif()
endfunction()

find_package(PkgConfig REQUIRED)
include(cmake/embed.cmake)
if(NOT ORRERY_APP)
  add_subdirectory(app)
  return()
endif()
add_subdirectory(shaders)
add_subdirectory(render)
add_subdirectory(app)
include(cmake/packaging/program.cmake)
if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
