// A Python script that builds a shot in Blender: blender_shot.py, and then a call with the shot's numbers.
#pragma once

#include <filesystem>

#include "formats/shot_scene.hpp"

namespace orrery::app {

struct BlenderShot {
  struct Key {
    long frame;          ///< From 1.
    std::size_t solved;  ///< Into the solution's frames.
    Rigid world_from_camera;
    float focal_px;
  };

  Calibration camera;  ///< A pinhole.
  double rate = 0;
  long frames = 0;
  std::vector<Key> keys;  ///< In order, for the frames that have a pose. Not empty.

  std::filesystem::path folder;  ///< Of the files that go with the script. It is absolute.
  /// From there: a movie, or the first of a sequence of images. Each may be empty.
  std::filesystem::path footage, plates, st_map;
  bool st_map_varies = false;
};

/// The file in the shot's folder that holds this one's model.
std::string model_file_of(const Stand& stand);

std::string format_blender_script(const BlenderShot& shot, const ShotScene& scene);

/// By the start of a file.
bool is_own_blender_script(std::string_view start);

}  // namespace orrery::app
