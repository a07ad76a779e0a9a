include(input.cmake)
if(ORRERY_PYTHON)
  add_subdirectory(python)
endif()
if(NOT ORRERY_APP)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
find_package(Vulkan REQUIRED)
find_library(HPDF hpdf REQUIRED)
pkg_check_modules(liblo REQUIRED IMPORTED_TARGET liblo)
embed_files(orrery_templates orrery::templates blender_template.hpp ${CMAKE_CURRENT_SOURCE_DIR}/formats/blender_shot.py)

add_library(orrery_app STATIC
  calibrate/board_finder.cpp
  calibrate/calibrate.cpp
  calibrate/charuco.cpp
  calibrate/estimate.cpp
  calibrate/lens_fit.cpp
  calibrate/session.cpp
  calibrate/views.cpp
  cli/backend_choice.cpp
  cli/command_line.cpp
  cli/doctor.cpp
  cli/interruption.cpp
  cli/option_kinds.cpp
  cli/pnp.cpp
  cli/pnp_frame_size.cpp
  cli/run.cpp
  cli/run_options.cpp
  cli/run_photos.cpp
  demo/demo.cpp
  demo/film.cpp
  demo/mosaic.cpp
  files/shell.cpp
  formats/base64.cpp
  formats/blender_script.cpp
  formats/colmap.cpp
  formats/depth_file.cpp
  formats/freed.cpp
  formats/gltf_model.cpp
  formats/gltf_scene.cpp
  formats/gltf_writer.cpp
  formats/matches.cpp
  formats/osc.cpp
  formats/scene_file.cpp
  formats/solve_file.cpp
  media/frame_queue.cpp
  media/looped_video.cpp
  media/model_file.cpp
  media/picture_file.cpp
  media/recorder.cpp
  media/sound_converter.cpp
  media/sound_reader.cpp
  media/sound_track.cpp
  media/pipe_writer.cpp
  media/video_outlet.cpp
  media/video_player.cpp
  media/video_writer.cpp
  outputs/blender_export.cpp
  outputs/colmap_export.cpp
  outputs/depth_sink.cpp
  outputs/exports.cpp
  outputs/exposure_geometry.cpp
  outputs/frames_sink.cpp
  outputs/image_sequence.cpp
  outputs/log_sink.cpp
  outputs/map_sink.cpp
  outputs/output_checks.cpp
  outputs/outputs.cpp
  outputs/panorama_export.cpp
  outputs/panorama_sink.cpp
  outputs/plates.cpp
  outputs/pose_sender.cpp
  outputs/retriangulate.cpp
  outputs/shot_frames.cpp
  outputs/solution_sinks.cpp
  outputs/staging.cpp
  outputs/udp_sender.cpp
  outputs/video_sink.cpp
  outputs/view_choice.cpp
  session/clip_reader.cpp
  session/clip_rendering.cpp
  session/clip_solver.cpp
  session/contents.cpp
  session/engine.cpp
  session/feed.cpp
  session/frame_loop.cpp
  session/frame_loop_finishing.cpp
  session/inputs.cpp
  session/scene.cpp
  session/scene_parts.cpp
  session/solved_clip.cpp
  session/timings.cpp
  target/cut.cpp
  target/grade.cpp
  target/sheet.cpp
  target/target.cpp
  ui/actions.cpp
  ui/ar_view.cpp
  ui/bars.cpp
  ui/calibrator.cpp
  ui/desk.cpp
  ui/desk_clip.cpp
  ui/desk_drafts.cpp
  ui/desk_photos.cpp
  ui/desk_scene.cpp
  ui/dialogs.cpp
  ui/draft_steps.cpp
  ui/file_dialog.cpp
  ui/interactive.cpp
  ui/notice_list.cpp
  ui/notices.cpp
  ui/other_views.cpp
  ui/panels.cpp
  ui/photo_dialog.cpp
  ui/photo_draft.cpp
  ui/preview.cpp
  ui/saver.cpp
  ui/scene_saver.cpp
  ui/settings.cpp
  ui/side_panel.cpp
  ui/status.cpp
  ui/status_line.cpp
  ui/timeline.cpp
  ui/tracking_tab.cpp
  ui/widgets.cpp
  ui/window.cpp
  ui/world_overlay.cpp)
join_sources(orrery_app)
set_source_files_properties(cli/option_kinds.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_app
  PUBLIC orrery_input orrery_render room::bundle
  PRIVATE CLI11::CLI11 glfw nlohmann_json::nlohmann_json PkgConfig::ffmpeg orrery_imgui orrery_templates
    PkgConfig::liblo PkgConfig::tinygltf Vulkan::Headers ZLIB::ZLIB ${HPDF} app::opencv)

# It times the kernels on arrays in the device's own memory, so it alone sees behind a Context.
find_package(Ceres REQUIRED)
add_library(orrery_bench STATIC
  bench/bench.cpp
  bench/bundle_bench.cpp
  bench/bundle_problems.cpp
  bench/ceres_bundle.cpp
  bench/clip_bench.cpp
  bench/frame_bench.cpp
  bench/frame_timing.cpp
  bench/kernel_bench.cpp
  bench/pnp_bench.cpp
  bench/problems.cpp
  bench/replayed_demo.cpp)
set_source_files_properties(bench/ceres_bundle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
join_sources(orrery_bench)
target_link_libraries(orrery_bench PUBLIC orrery_app room::library PRIVATE Ceres::ceres nlohmann_json::nlohmann_json)

add_executable(orrery cli/main.cpp)
target_link_libraries(orrery PRIVATE orrery_bench)
set_target_properties(orrery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
