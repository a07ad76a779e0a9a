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

enum class TrackMode { kAuto, kTarget, kRotation, kWorld, kFlat };
inline constexpr std::array<const char*, 5> kTrackModeNames{"auto", "target", "rotation", "world", "flat"};
inline bool builds_map(TrackMode track) { return track != TrackMode::kTarget && track != TrackMode::kRotation; }

/// With neither a frame nor seconds, it is placed whenever the camera has a pose and the anchor has none.
struct AnchorChoice {
  std::optional<long> frame;  ///< Counted from the source's start.
  Vec2 pixel;
  std::optional<double> seconds;  ///< The source's, in place of the frame.
  std::optional<int> index;       ///< Otherwise it is numbered by its place in the list, after a saved map's anchors.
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
  Camera camera;                      ///< As it is first taken to be.
  std::vector<Target> targets;        ///< That are looked for.
  std::vector<AnchorChoice> anchors;  ///< Each with its index.
  std::size_t anchor_count = 0;       ///< With those of the saved map.
  std::vector<Vec2> target_sizes_m;   ///< For each that carries content.
};

/// By a calibration or a field of view, if the user gave one.
std::optional<CameraPrior> given_camera(const TrackingChoice& choice, const FrameShape& frames);

TrackingPlan plan_tracking(const TrackingChoice& choice, const SourceInfo& source);

/// Throws a UsageError if there are too many.
void check_target_counts(std::ptrdiff_t pictures, std::ptrdiff_t marker_sets);

/// As `--target` names it.
Target read_target(const std::string& text);

FrameShape shape_of(const SourceInfo& source);

/// Gives the plan these, and numbers them after those of the map, which may be null.
void take_anchors(const SavedMap* map, std::vector<AnchorChoice> anchors, TrackingPlan& plan);

/// Those of the last frame that was tracked, which has this number and time. Returns whether there were any.
bool place_chosen_anchors(const TrackingPlan& plan, long frame, double seconds, Tracker& tracker);

}  // namespace orrery::app
