find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Vulkan REQUIRED)

include_directories(.)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(fake_webcam MODULE support/fake_webcam.cpp)
target_compile_options(fake_webcam PRIVATE -fno-sanitize=all)  # A sanitizer's symbolizer has it preloaded too.
add_library(failing_vulkan MODULE support/failing_vulkan.cpp)
target_link_libraries(failing_vulkan PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

if(ORRERY_SANITIZE MATCHES fuzzer)
  add_executable(orrery_fuzz fuzz/main.cpp fuzz/parsers.cpp)
  target_link_libraries(orrery_fuzz PRIVATE orrery_app)
  target_link_options(orrery_fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_executable(orrery_tests
  app/anchors_test.cpp
  app/calibrate_test.cpp
  app/calibration_test.cpp
  app/chessboard_test.cpp
  app/commands_test.cpp
  app/content_kinds_test.cpp
  app/content_light_test.cpp
  app/content_test.cpp
  app/desk_test.cpp
  app/errors_test.cpp
  app/exports_test.cpp
  app/faults_test.cpp
  app/final_test.cpp
  app/footage_test.cpp
  app/frames_test.cpp
  app/live_output_test.cpp
  app/maps_test.cpp
  app/matches_test.cpp
  app/occlusion_test.cpp
  app/outputs_test.cpp
  app/overwriting_test.cpp
  app/photo_desk_test.cpp
  app/photo_sets_test.cpp
  app/photos_test.cpp
  app/properties_test.cpp
  app/scene_desk_test.cpp
  app/scene_file_test.cpp
  app/scene_window_test.cpp
  app/scenes_test.cpp
  app/seeking_test.cpp
  app/settings_test.cpp
  app/sources_test.cpp
  app/stills_test.cpp
  app/streams_test.cpp
  app/target_test.cpp
  app/videos_test.cpp
  app/webcam_test.cpp
  app/window_test.cpp
  cuda/anchors/anchors_test.cpp
  cuda/anchors/outline_test.cpp
  cuda/anchors/surface_test.cpp
  cuda/bundle/bundle_test.cpp
  cuda/camera/focal_test.cpp
  cuda/camera/intrinsics_test.cpp
  cuda/camera/lens_test.cpp
  cuda/depth/depth_test.cpp
  cuda/display/live_panorama_test.cpp
  cuda/display/trail_test.cpp
  cuda/kernels_test.cpp
  cuda/library/pnp_refusal_test.cpp
  cuda/library/pnp_test.cpp
  cuda/library/points_test.cpp
  cuda/library/svd_test.cpp
  cuda/library/trajectory_store_test.cpp
  cuda/library/warp_test.cpp
  cuda/math_test.cpp
  cuda/panorama/stitching_test.cpp
  cuda/parallel_test.cpp
  cuda/photos/photo_light_test.cpp
  cuda/photos/photo_set_test.cpp
  cuda/reconstruction/solve_test.cpp
  cuda/rotation/rotation_map_test.cpp
  cuda/rotation/rotation_test.cpp
  cuda/slam/keyframe_selector_test.cpp
  cuda/slam/map_test.cpp
  cuda/slam/saved_map_test.cpp
  cuda/slam/slam_lens_test.cpp
  cuda/slam/slam_test.cpp
  cuda/solve/map_path_test.cpp
  cuda/system/tracker_test.cpp
  cuda/targets/board_tracking_test.cpp
  cuda/targets/following_test.cpp
  cuda/targets/lookalikes_test.cpp
  cuda/targets/markers_test.cpp
  cuda/targets/targets_test.cpp
  fuzz/parsers.cpp
  render/gltf_test.cpp
  render/validation_test.cpp
  support/backends.cpp
  support/chessboards.cpp
  support/clips.cpp
  support/library.cpp
  support/main.cpp
  support/opencv.cpp
  support/program.cpp
  support/scenes.cpp)
target_compile_definitions(orrery_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
set_source_files_properties(app/calibration_test.cpp app/properties_test.cpp PROPERTIES
  COMPILE_DEFINITIONS ORRERY_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz")
set_source_files_properties(app/maps_test.cpp app/scene_file_test.cpp app/scenes_test.cpp cuda/slam/saved_map_test.cpp PROPERTIES
  COMPILE_DEFINITIONS ORRERY_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)  # The shuffled executor has no twin for a newer processor.
  target_compile_options(orrery_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-mpopcnt>)
endif()
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
join_sources(orrery_tests)
target_link_libraries(orrery_tests PRIVATE orrery_bench orrery_layout doctest::doctest nlohmann_json::nlohmann_json Vulkan::Headers)
orrery_find_opencv(tests::opencv core imgproc calib3d stitching aruco)
target_link_libraries(orrery_tests PRIVATE tests::opencv)
target_include_directories(orrery_tests PRIVATE ../cuda)  # Tests may reach into any room.

# Every kernel file again, for the shuffled executor. The sanitizers would learn nothing more from that.
get_property(kernel_files GLOBAL PROPERTY ORRERY_KERNEL_FILES)
foreach(path IN LISTS kernel_files)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/cuda ${path})
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/shuffled/${name})
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"support/shuffled_kernels.hpp\"\n#include \"${path}\"\n")
  if(NOT ORRERY_SANITIZE)
    target_sources(orrery_tests PRIVATE ${wrapper})
  endif()
  if(NOT CMAKE_UNITY_BUILD)  # So that a change to a kernel compiles no others.
    set_source_files_properties(${wrapper} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()

if(CMAKE_CUDA_COMPILER)
  target_sources(orrery_tests PRIVATE
    app/card_stack_test.cpp app/lost_card_test.cpp cuda/kernels_test.cu cuda/library/streams_test.cu
    support/failing_kernel.cu)
  target_link_libraries(orrery_tests PRIVATE CUDA::cudart_static)
endif()
add_dependencies(orrery_tests orrery failing_vulkan fake_webcam)
if(ORRERY_SANITIZE MATCHES undefined)  # As a trap, this check takes a type from another library for a different one.
  target_compile_options(failing_vulkan PRIVATE -fno-sanitize=function)
endif()

set(with_display xvfb-run --auto-servernum "--server-args=-screen 0 2600x1800x24")

# TSan is slow, so it gets the cases that, between them, start every thread. A name that matches none fails.
function(add_threaded_case name)
  add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:orrery_tests> "--test-case=${name}*")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ORRERY_TEST_BACKEND=cpu TIMEOUT 1500)
endfunction()
if(ORRERY_SANITIZE STREQUAL thread)
  set(windowed "a webcam is chosen in the window")
  set(headless
    "a target gives the map its origin" "the live panorama takes up a closed turn" "a chessboard's coverage fills"
    "what is saved beside the loop" "a panorama that is saved beside the loop" "every output of one run" "Ctrl-C"
    "a slow reader gets the newest frame" "capture resumes when the camera returns" "a stream skips to its newest"
    "a live source that drops frames" "a pipe that falls silent" "a stream that drops" "a folder of frames is replaced"
    "the host's loops" "a live source's markers" "a scene that is saved during its solve"
    "dropped photos" "a mosaic grows in the window")
  add_threaded_case(${windowed} ${with_display})
  foreach(name IN LISTS headless)
    add_threaded_case(${name})
  endforeach()

  # Files with none of them are not compiled.
  string(JOIN | names ${windowed} ${headless})
  get_target_property(sources orrery_tests SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} cases REGEX "\"(${names})")
    if(source MATCHES "_test[.]" AND NOT cases)
      list(REMOVE_ITEM sources ${source})
    endif()
  endforeach()
  set_property(TARGET orrery_tests PROPERTY SOURCES ${sources})
  return()
endif()

if(ORRERY_SANITIZE)
  set(too_slow "--test-case-exclude=orrery bench *")  # It outlasts the time that a test gives a command.
endif()

# add_suite(SUITE BACKEND [WRAPPER...]): a test that lacks its GPU or its data exits with 77.
function(add_suite suite backend)
  add_test(NAME ${suite}.${backend} COMMAND ${ARGN} $<TARGET_FILE:orrery_tests> --test-suite=${suite} ${too_slow})
  set_tests_properties(${suite}.${backend} PROPERTIES
    ENVIRONMENT ORRERY_TEST_BACKEND=${backend} SKIP_RETURN_CODE 77 TIMEOUT 1500)
endfunction()

foreach(suite math formats properties render errors calibrate target photos)
  add_suite(${suite} cpu)
endforeach()
if(NOT ORRERY_SANITIZE)
  set(shuffled shuffled)
endif()
foreach(backend cpu ${shuffled} cuda)
  add_suite(${backend}-kernels ${backend})
  add_suite(library ${backend})
  add_suite(bundle ${backend})
  add_suite(tracking ${backend})
  add_suite(panorama ${backend})
  add_suite(photo-set ${backend})
endforeach()
foreach(backend cpu cuda)
  add_suite(tracker ${backend})
  add_suite(world ${backend})
  add_suite(solve ${backend})
  add_suite(program ${backend})
  add_suite(depth ${backend})
  add_suite(inputs ${backend})
  add_suite(webcam ${backend})
  add_suite(faults ${backend})
  add_suite(footage ${backend})
  set_property(TEST footage.${backend} APPEND PROPERTY ENVIRONMENT ORRERY_TEST_NEEDS_DATA=1)
endforeach()
# SLAM's path depends on every draw and on when each job ends, so it is tried in more ways than one.
function(add_world_variant name)
  foreach(backend cpu cuda)
    add_test(NAME world-${name}.${backend} COMMAND $<TARGET_FILE:orrery_tests> --test-suite=world)
    set_tests_properties(world-${name}.${backend} PROPERTIES
      ENVIRONMENT "ORRERY_TEST_BACKEND=${backend};${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 1500)
  endforeach()
endfunction()
if(NOT ORRERY_SANITIZE)
  add_world_variant(seed-1 ORRERY_TEST_SEED=1)
  add_world_variant(live ORRERY_TEST_SEED=2 ORRERY_TEST_LIVE=1)
endif()
add_suite(lost-card cuda)
add_suite(window cpu ${with_display})
set_property(TEST window.cpu PROPERTY RUN_SERIAL TRUE)
add_test(NAME build-note COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_note.cmake)
if(NOT ORRERY_SANITIZE)
  add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(python PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_ARGS=-DORRERY_WERROR=${ORRERY_WERROR}" TIMEOUT 3000 COST 300)
  foreach(way installed deb fetched)
    add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_BINARY_DIR} ${way}
      -DORRERY_CUDA=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=40)
    set_tests_properties(package.${way} PROPERTIES
      ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} SKIP_RETURN_CODE 77 RESOURCE_LOCK install)
  endforeach()
endif()
