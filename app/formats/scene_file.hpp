// A scene, as its file states it. docs/scenes.md has the layout.
#pragma once

#include <string_view>

#include "cli/command_line.hpp"

namespace orrery::app {

constexpr std::size_t kMaxSceneBytes = std::size_t{1} << 30;

/// What is empty is not there.
struct SceneFile {
  enum class BuiltIn { kOrrery, kNone };

  /// At most one of the names is set.
  struct Source {
    std::string file, camera, stream, built_in;
    std::optional<int> width, height;
    std::optional<double> fps;
  };

  /// One of the texts is set. The last two are as `--target` has them, with their sizes.
  struct Target {
    std::string picture, png, built_in, chessboard, markers;
    std::optional<float> width_m;
  };

  struct Model {
    std::string file;
    BuiltIn built_in = BuiltIn::kOrrery;  ///< Without a file.
    std::optional<float> metres_per_unit;
    std::string animation;
    Upright upright = Upright::kNone;
    Vec3 shift_m{};
    float turn_deg = 0, tilt_deg = 0, size = 1;
  };

  Source source;
  std::string calibration, calibration_camera, mask;
  std::optional<float> fov_deg;
  TrackMode track = TrackMode::kAuto;
  std::uint64_t seed = 0;
  float threshold_px = TrackerOptions{}.max_error_px;
  std::vector<Target> targets;
  std::vector<AnchorChoice> anchors;
  WorldMarks world;
  std::vector<Model> models;
  bool true_to_scale = false, shadows = true, occlusion = true, loop = false;
  std::optional<std::size_t> in_frame, out_frame;
  std::string map, solve;  ///< As `format_map` and `format_solve` give them.

  /// Each member that names a file, and is set.
  std::vector<std::string*> paths();
};

std::string format_scene(const SceneFile& scene);
/// Throws a FileError for that name, unless the scene is whole and valid. It opens none of the scene's files.
SceneFile parse_scene(std::string_view text, const std::string& name);

bool is_own_scene(std::string_view start);

}  // namespace orrery::app
