# What reads footage, calibrations and targets, and plans their tracking. The program and the Python module share it,
# so it draws nothing.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
orrery_find_opencv(app::opencv core imgproc calib3d)
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswresample libswscale)
pkg_check_modules(avdevice REQUIRED libavdevice)  # It is opened when a camera is.
pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp>=8.13 libexif)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

set(assets orrery.glb room.glb target.jpg)
list(TRANSFORM assets PREPEND ${PROJECT_SOURCE_DIR}/assets/)
embed_files(orrery_assets orrery::assets assets.hpp ${assets})

add_library(orrery_input STATIC
  cli/report.cpp
  files/files.cpp
  files/new_file.cpp
  formats/calibration.cpp
  formats/camera_keys.cpp
  formats/colmap_cameras.cpp
  formats/json.cpp
  formats/keyed_cameras.cpp
  formats/keyed_lens.cpp
  formats/keyed_tree.cpp
  formats/map_file.cpp
  formats/panorama_file.cpp
  formats/panorama_tags.cpp
  formats/poses.cpp
  formats/sealed.cpp
  formats/table_numbers.cpp
  media/card_decoding.cpp
  media/decoded_source.cpp
  media/decoder.cpp
  media/exif.cpp
  media/ffmpeg.cpp
  media/frame_packer.cpp
  media/image_file.cpp
  media/photo.cpp
  media/photo_folder.cpp
  media/photo_source.cpp
  media/reconnection.cpp
  media/source.cpp
  media/stream_source.cpp
  media/subsampled_tiff.cpp
  media/tone_map.cpp
  media/v4l2_device.cpp
  media/vips.cpp
  media/webcam.cpp
  media/webcam_modes.cpp
  media/webcam_source.cpp
  outputs/journal.cpp
  outputs/solve_summary.cpp
  outputs/world_marks.cpp
  photos/photo_files.cpp
  photos/photo_report.cpp
  session/advice.cpp
  session/mask.cpp
  session/tracking_plan.cpp
  target/chessboard.cpp
  target/markers.cpp
  target/target_file.cpp)
join_sources(orrery_input)
set_target_properties(orrery_input orrery_assets PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(orrery_input PUBLIC .)
target_link_libraries(orrery_input
  PUBLIC orrery_assets orrery::tracker room::camera fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::ffmpeg PkgConfig::vips PkgConfig::yaml pugixml::pugixml TIFF::CXX
    TIFF::TIFF ZLIB::ZLIB app::opencv ${CMAKE_DL_LIBS})
