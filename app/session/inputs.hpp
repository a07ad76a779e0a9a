// Opens and checks everything that a run reads.
#pragma once

#include "cli/command_line.hpp"
#include "formats/calibration.hpp"
#include "media/source.hpp"
#include "model/model.hpp"
#include "target/chessboard.hpp"

namespace orrery::app {

struct ModelChoice {
  std::string name;                            ///< Its file. Empty for the built-in one, and for none.
  std::shared_ptr<const render::Model> model;  ///< Null for none.
  std::optional<float> metres_per_unit;        ///< Without it, the model is fitted to its target.
  int animation = 0;                           ///< Or `render::kNoAnimation`, or `render::kAllAnimations`.
  Upright upright = Upright::kNone;
};

/// What the user has chosen, on the command line or in the window.
struct Setup {
  std::string source, camera;
  std::optional<float> fov_degrees;
  std::vector<Target> targets;      ///< With none, the built-in one is looked for.
  std::vector<ModelChoice> models;  ///< At least one. For the targets and then the anchors; the last serves the rest.
  std::shared_ptr<const SavedMap> map;
};

Setup read_setup(const RunOptions& options);
/// glTF, an image or a video.
ModelChoice read_model(const std::string& path);
ModelChoice built_in_model();

/// Any source, the demo too, which is endless in a window. Only the source that `options` name gets their mode.
std::unique_ptr<Source> open_run_source(const std::string& name, const RunOptions& options);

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
