# link_opencv(TARGET MODULE...): Debian has OpenCV's CMake files only in the package that brings every module.
function(link_opencv target)
  find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
  target_include_directories(${target} SYSTEM PRIVATE ${OPENCV_INCLUDE})
  foreach(module IN LISTS ARGN)
    find_library(OPENCV_${module} opencv_${module} REQUIRED)
    target_link_libraries(${target} PRIVATE ${OPENCV_${module}})
  endforeach()
endfunction()
