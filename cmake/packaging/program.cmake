# Installs the program with its desktop entry and its manuals, and describes the Debian package of all that is installed.
set_target_properties(orrery PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # For libraries that are not the system's.
install(TARGETS orrery)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/orrery.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES assets/icon.svg RENAME orrery.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES assets/target.jpg DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets)
install(CODE "
  set(program \"$<TARGET_FILE:orrery>\")
  set(page \"${PROJECT_BINARY_DIR}/orrery.1\")
  set(version ${PROJECT_VERSION})
  include(\"${CMAKE_CURRENT_LIST_DIR}/man_page.cmake\")")
install(FILES ${PROJECT_BINARY_DIR}/orrery.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The Orrery developers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "real-time AR and live panoramas from a webcam or a video")
set(CPACK_PACKAGE_DESCRIPTION
  "Orrery finds the camera's pose in every frame, draws a glTF model over the\npicture, and builds a panorama. It also holds the C++ libraries orrery::vision\nand orrery::tracker.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened at run time, so no link tells of them.
string(REGEX MATCH "^[0-9]+" avdevice_major ${avdevice_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libavdevice${avdevice_major}, libvulkan1, mesa-vulkan-drivers | vulkan-icd, fonts-dejavu-core")
include(CPack)
