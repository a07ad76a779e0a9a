find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Vulkan REQUIRED)

add_library(fake_webcam MODULE support/fake_webcam.cpp)
target_include_directories(fake_webcam PRIVATE .)

add_executable(orrery_tests
  app/calibrate_test.cpp
  app/calibration_test.cpp
  app/chessboard_test.cpp
  app/commands_test.cpp
  app/content_test.cpp
  app/desk_test.cpp
  app/errors_test.cpp
  app/exports_test.cpp
  app/footage_test.cpp
  app/frames_test.cpp
  app/matches_test.cpp
  app/outputs_test.cpp
  app/photos_test.cpp
  app/seeking_test.cpp
  app/settings_test.cpp
  app/sources_test.cpp
  app/target_test.cpp
  app/window_test.cpp
  cuda/board_tracking_test.cpp
  cuda/focal_test.cpp
  cuda/following_test.cpp
  cuda/kernels_test.cpp
  cuda/lens_test.cpp
  cuda/library/pnp_refusal_test.cpp
  cuda/library/pnp_test.cpp
  cuda/library/points_test.cpp
  cuda/library/svd_test.cpp
  cuda/library/trajectory_store_test.cpp
  cuda/library/warp_test.cpp
  cuda/live_panorama_test.cpp
  cuda/lookalikes_test.cpp
  cuda/mapping_test.cpp
  cuda/math_test.cpp
  cuda/scene_test.cpp
  cuda/stitching_test.cpp
  cuda/targets_test.cpp
  cuda/trail_test.cpp
  cuda/world_map_test.cpp
  cuda/world_test.cpp
  render/gltf_test.cpp
  render/validation_test.cpp
  support/backends.cpp
  support/chessboards.cpp
  support/library.cpp
  support/main.cpp
  support/opencv.cpp
  support/program.cpp
  support/scenes.cpp)
target_include_directories(orrery_tests PRIVATE .)
target_compile_definitions(orrery_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
target_link_libraries(orrery_tests PRIVATE orrery_app doctest::doctest nlohmann_json::nlohmann_json Vulkan::Headers)
link_opencv(orrery_tests core imgproc calib3d stitching)
if(CMAKE_CUDA_COMPILER)
  target_sources(orrery_tests PRIVATE cuda/kernels_test.cu cuda/library/streams_test.cu)
  target_link_libraries(orrery_tests PRIVATE CUDA::cudart_static)
endif()
add_dependencies(orrery_tests orrery fake_webcam)
set_target_properties(orrery_tests fake_webcam PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# add_suite(SUITE BACKEND [WRAPPER...]): a test that lacks its GPU or its data exits with 77.
function(add_suite suite backend)
  add_test(NAME ${suite}.${backend} COMMAND ${ARGN} $<TARGET_FILE:orrery_tests> --test-suite=${suite})
  set_tests_properties(${suite}.${backend} PROPERTIES
    ENVIRONMENT ORRERY_TEST_BACKEND=${backend} SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(suite math formats render errors calibrate target photos)
  add_suite(${suite} cpu)
endforeach()
foreach(backend cpu shuffled cuda)
  add_suite(${backend}-kernels ${backend})
  add_suite(library ${backend})
  add_suite(tracking ${backend})
  add_suite(panorama ${backend})
endforeach()
foreach(backend cpu cuda)
  add_suite(world ${backend})
  add_suite(program ${backend})
  add_suite(footage ${backend})
  set_property(TEST footage.${backend} APPEND PROPERTY ENVIRONMENT ORRERY_TEST_NEEDS_DATA=1)
endforeach()
add_suite(window cpu xvfb-run --auto-servernum "--server-args=-screen 0 2600x1800x24")
set_property(TEST window.cpu PROPERTY RUN_SERIAL TRUE)
add_test(NAME build-note COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_note.cmake)
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_BINARY_DIR})
