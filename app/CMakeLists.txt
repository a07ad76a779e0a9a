find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(glfw3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Vulkan REQUIRED)
find_package(ZLIB REQUIRED)
orrery_find_opencv(app::opencv core imgproc calib3d)
find_library(HPDF hpdf REQUIRED)
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavcodec libavdevice libavformat libavutil libswresample libswscale)
find_package(TIFF REQUIRED COMPONENTS CXX)
pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp>=8.13 libexif)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

set(assets orrery.glb room.glb target.jpg)
list(TRANSFORM assets PREPEND ${PROJECT_SOURCE_DIR}/assets/)
embed_files(orrery_assets orrery::assets assets.hpp ${assets})

add_library(orrery_app STATIC
  calibrate/calibrate.cpp
  calibrate/estimate.cpp
  calibrate/lens_fit.cpp
  calibrate/session.cpp
  calibrate/views.cpp
  cli/backend_choice.cpp
  cli/command_line.cpp
  cli/doctor.cpp
  cli/interruption.cpp
  cli/pnp.cpp
  cli/pnp_frame_size.cpp
  cli/report.cpp
  cli/run.cpp
  demo/demo.cpp
  demo/film.cpp
  demo/mosaic.cpp
  files/files.cpp
  files/new_file.cpp
  files/shell.cpp
  formats/calibration.cpp
  formats/camera_keys.cpp
  formats/colmap.cpp
  formats/colmap_cameras.cpp
  formats/gltf_scene.cpp
  formats/json.cpp
  formats/keyed_cameras.cpp
  formats/keyed_lens.cpp
  formats/keyed_tree.cpp
  formats/matches.cpp
  formats/panorama_file.cpp
  formats/poses.cpp
  formats/table_numbers.cpp
  media/card_decoding.cpp
  media/decoded_source.cpp
  media/decoder.cpp
  media/exif.cpp
  media/ffmpeg.cpp
  media/frame_packer.cpp
  media/frame_queue.cpp
  media/image_file.cpp
  media/model_file.cpp
  media/photo.cpp
  media/photo_source.cpp
  media/reconnection.cpp
  media/recorder.cpp
  media/sound_converter.cpp
  media/sound_reader.cpp
  media/sound_track.cpp
  media/source.cpp
  media/stream_source.cpp
  media/subsampled_tiff.cpp
  media/tone_map.cpp
  media/v4l2_device.cpp
  media/video_writer.cpp
  media/webcam.cpp
  media/webcam_modes.cpp
  media/webcam_source.cpp
  outputs/exports.cpp
  outputs/frames_sink.cpp
  outputs/journal.cpp
  outputs/log_sink.cpp
  outputs/output_checks.cpp
  outputs/outputs.cpp
  outputs/panorama_sink.cpp
  outputs/solution_sinks.cpp
  outputs/solve_summary.cpp
  outputs/video_sink.cpp
  session/advice.cpp
  session/clip_rendering.cpp
  session/clip_solver.cpp
  session/contents.cpp
  session/engine.cpp
  session/feed.cpp
  session/frame_loop.cpp
  session/inputs.cpp
  session/mask.cpp
  session/solved_clip.cpp
  session/timings.cpp
  target/chessboard.cpp
  target/cut.cpp
  target/grade.cpp
  target/sheet.cpp
  target/target.cpp
  target/target_file.cpp
  ui/actions.cpp
  ui/ar_view.cpp
  ui/bars.cpp
  ui/calibrator.cpp
  ui/desk.cpp
  ui/desk_clip.cpp
  ui/desk_drafts.cpp
  ui/dialogs.cpp
  ui/draft_steps.cpp
  ui/file_dialog.cpp
  ui/interactive.cpp
  ui/notice_list.cpp
  ui/notices.cpp
  ui/other_views.cpp
  ui/panels.cpp
  ui/saver.cpp
  ui/settings.cpp
  ui/side_panel.cpp
  ui/status.cpp
  ui/status_line.cpp
  ui/timeline.cpp
  ui/tracking_tab.cpp
  ui/widgets.cpp
  ui/window.cpp)
join_sources(orrery_app)
target_include_directories(orrery_app PUBLIC .)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_app
  PUBLIC orrery_assets orrery::tracker room::camera orrery_render fmt::fmt
  PRIVATE CLI11::CLI11 glfw nlohmann_json::nlohmann_json PkgConfig::ffmpeg orrery_imgui PkgConfig::tinygltf PkgConfig::yaml
    PkgConfig::vips pugixml::pugixml TIFF::CXX TIFF::TIFF Vulkan::Headers ZLIB::ZLIB ${HPDF} app::opencv)

# It times the kernels on arrays in the device's own memory, so it alone sees behind a Context.
find_package(Ceres REQUIRED)
add_library(orrery_bench STATIC
  bench/bench.cpp
  bench/bundle_bench.cpp
  bench/bundle_problems.cpp
  bench/ceres_bundle.cpp
  bench/frame_bench.cpp
  bench/kernel_bench.cpp
  bench/pnp_bench.cpp
  bench/problems.cpp
  bench/replayed_demo.cpp)
set_source_files_properties(bench/ceres_bundle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
join_sources(orrery_bench)
target_link_libraries(orrery_bench PUBLIC orrery_app room::bundle room::library PRIVATE Ceres::ceres nlohmann_json::nlohmann_json)

add_executable(orrery cli/main.cpp)
target_link_libraries(orrery PRIVATE orrery_bench)
set_target_properties(orrery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
