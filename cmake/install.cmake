# Installs orrery::vision, and what find_package(orrery) needs to find it.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
install(TARGETS orrery_vision EXPORT orrery-targets)
install(DIRECTORY cuda/include/orrery TYPE INCLUDE)
install(EXPORT orrery-targets NAMESPACE orrery:: DESTINATION ${package_folder})

set(with_cuda OFF)
if(CMAKE_CUDA_COMPILER)
  set(with_cuda ON)
endif()
configure_file(cmake/orrery-config.cmake.in orrery-config.cmake @ONLY)
write_basic_package_version_file(orrery-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/orrery-config.cmake ${PROJECT_BINARY_DIR}/orrery-config-version.cmake
  DESTINATION ${package_folder})
