# orrery_find_opencv(TARGET MODULE...): makes that imported target if all the modules are found. They are named as in OpenCV 4.
# Debian has OpenCV's CMake files only in the package that brings every module.
function(orrery_find_opencv target)
  find_path(ORRERY_OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4)
  set(modules ${ARGN})
  if(calib3d IN_LIST modules AND EXISTS ${ORRERY_OPENCV_INCLUDE}/opencv2/calib.hpp)  # OpenCV 5 has split it.
    list(REMOVE_ITEM modules calib3d)
    list(APPEND modules calib geometry objdetect)
  endif()
  if(aruco IN_LIST modules AND EXISTS ${ORRERY_OPENCV_INCLUDE}/opencv2/objdetect/aruco_detector.hpp)  # Since 4.7.
    list(TRANSFORM modules REPLACE aruco objdetect)
  endif()
  set(libraries "")
  foreach(module IN LISTS modules)
    find_library(ORRERY_OPENCV_${module} opencv_${module})
    list(APPEND libraries ${ORRERY_OPENCV_${module}})
  endforeach()
  if(ORRERY_OPENCV_INCLUDE AND NOT libraries MATCHES NOTFOUND AND NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${ORRERY_OPENCV_INCLUDE})
    target_link_libraries(${target} INTERFACE ${libraries})
  endif()
endfunction()
