// Opens and checks everything that a run reads.
#pragma once

#include "cli/command_line.hpp"
#include "formats/calibration.hpp"
#include "formats/solve_file.hpp"
#include "math/vector.hpp"
#include "media/source.hpp"
#include "model/model.hpp"
#include "target/chessboard.hpp"

namespace orrery::app {

/// From where the model stands by itself.
struct Placement {
  static constexpr float kLeastSize = 0.05F;
  static constexpr float kMostSize = 20;

  Vec3 shift_m{};  ///< To the right, towards the target's bottom edge, and out of it.
  float turn = 0;  ///< Radians about the model's own up, anticlockwise from above,
  float tilt = 0;  ///< and then back, towards the target's top edge.
  float size = 1;

  bool operator==(const Placement& other) const {
    return norm(shift_m - other.shift_m) == 0 && turn == other.turn && tilt == other.tilt && size == other.size;
  }
};

struct ModelChoice {
  std::string name;                            ///< Its file. Empty for the built-in one, and for none.
  std::shared_ptr<const render::Model> model;  ///< Null for none.
  std::optional<float> metres_per_unit;        ///< Without it, the model is fitted to its target.
  int animation = 0;                           ///< Or `render::kNoAnimation`, or `render::kAllAnimations`.
  Upright upright = Upright::kNone;
  Placement placement;

  bool operator==(const ModelChoice&) const = default;
  /// As it serves a target or an anchor that has no model of its own.
  ModelChoice for_next_place() const { return {name, model, metres_per_unit, animation, upright}; }
};

/// What the user has chosen, on the command line, in a scene or in the window.
struct Setup : TrackingChoice {
  ModeWish mode;
  std::vector<ModelChoice> models;  ///< At least one. For the targets and then the anchors; the last serves the rest.
  bool true_to_scale = false, shadows = true, occlusion = true, loops = false;
  float max_error_px = TrackerOptions{}.max_error_px;
  std::size_t in_point = 0, out_point = SIZE_MAX;  ///< The first and the last frame of a solved clip to render.
  std::shared_ptr<const KeptSolve> solve;
  std::string scene;  ///< That it was just read from.
};

Setup read_setup(const RunOptions& options);
/// Those of the options that may also be given with a scene.
void apply_switches(const RunOptions& options, Setup& setup);

/// glTF, an image or a video.
ModelChoice read_model(const std::string& path);
ModelChoice built_in_model();

/// By its name, or else by its number; or `all` or `none`.
std::optional<int> find_animation(const render::Model& model, const std::string& wanted);
/// By which that finds it. Empty if the model has none.
std::string animation_name(const render::Model& model, int animation);

/// Any source, the demo too, which is endless in a window.
std::unique_ptr<Source> open_run_source(const Setup& setup, const RunOptions& options);

/// Whether it can be read again, from its start.
bool is_clip(const std::string& name, const SourceInfo& source);

/// What follows from a setup and its source.
struct Plan : TrackingPlan {
  DisplayOptions display;
  Vec2 anchor_size_m;              ///< What a model on an anchor is fitted to.
  std::vector<std::string> files;  ///< What no output may overwrite.
};

Plan plan_run(const RunOptions& options, const Setup& setup, const SourceInfo& source);

}  // namespace orrery::app
