# link_opencv(TARGET MODULE...): Debian has OpenCV's CMake files only in the package that brings every module.
# The modules are named as in OpenCV 4.
function(link_opencv target)
  find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED)
  target_include_directories(${target} SYSTEM PRIVATE ${OPENCV_INCLUDE})
  set(modules ${ARGN})
  if(calib3d IN_LIST modules AND EXISTS ${OPENCV_INCLUDE}/opencv2/calib.hpp)  # OpenCV 5 has split it.
    list(REMOVE_ITEM modules calib3d)
    list(APPEND modules calib geometry objdetect)
  endif()
  foreach(module IN LISTS modules)
    find_library(OPENCV_${module} opencv_${module} REQUIRED)
    target_link_libraries(${target} PRIVATE ${OPENCV_${module}})
  endforeach()
endfunction()
