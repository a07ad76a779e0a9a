// How a source is tracked, by what its user chose. The program and the Python module share it, so they solve alike.
#pragma once

#include "formats/calibration.hpp"
#include "media/source.hpp"
#include "orrery/tracker_options.hpp"
#include "outputs/world_marks.hpp"
#include "target/target_file.hpp"

namespace orrery {
class Tracker;
}

namespace orrery::app {

enum class TrackMode { kAuto, kTarget, kRotation, kWorld };

struct AnchorChoice {
  long frame;
  Vec2 pixel;
};

struct TrackingChoice {
  std::string source, camera, mask;  ///< Files.
  std::optional<float> fov_degrees;
  std::optional<Calibration> known_camera;  ///< Used if there is neither a `camera` nor a field of view.
  std::vector<Target> targets;              ///< With none, the built-in one is looked for.
  float built_in_width_m = kDefaultTargetWidthM;
  std::vector<AnchorChoice> anchors;
  WorldMarks world;  ///< They are only checked.
  TrackMode track = TrackMode::kAuto;
  std::uint64_t seed = 0;
  std::shared_ptr<const SavedMap> map;

  /// Whether the first model has no target of its own.
  bool is_loose() const { return targets.empty() || track == TrackMode::kRotation; }
};

struct TrackingPlan {
  TrackerOptions tracker;
  Camera camera;                ///< As it is first taken to be.
  std::vector<Target> targets;  ///< That are looked for.
  std::vector<AnchorChoice> anchors;
  std::size_t saved_anchors = 0;     ///< They come before those.
  std::vector<Vec2> target_sizes_m;  ///< For each that carries content.
};

TrackingPlan plan_tracking(const TrackingChoice& choice, const SourceInfo& source);

/// As `--target` names it.
Target read_target(const std::string& text);

FrameShape shape_of(const SourceInfo& source);

/// Those of the last frame that was tracked, which has this number. Returns whether there were any.
bool place_chosen_anchors(const TrackingPlan& plan, long frame, Tracker& tracker);

}  // namespace orrery::app
