// One map of the final solve: some of a shot's frames as views, and its tracks as points. It is a plain value, so a
// rival is a copy.
#pragma once

#include "bundle/reprojection.hpp"
#include "math/sim3.hpp"
#include "reconstruction/image_motion.hpp"

namespace orrery {

struct Sighting {
  int view;
  Vec2 pixel, flow, acceleration;
  float noise_px;
  Vec2 edge;           ///< As in a BundleObservation.
  float slack_px = 0;  ///< What a held point may miss by because of its own error, however exact the tracks are.
};

/// That of a saved map's point, which was measured from other places and in other light.
inline float saved_slack_px(const Camera& camera) { return 4e-4F * diagonal(camera); }

struct ScenePoint {
  TrackLook look;                   ///< Several points may be parts of one track.
  std::vector<Sighting> sightings;  ///< By view.
  bool key = false;                 ///< It is one of the few that the map grows by.
  bool placed = false;
  BundlePoint place;
  float trust = 1;         ///< The factor on its weights. What moves or slides misses in many views, and gets little.
  bool has_depth = false;  ///< Its views lie far enough apart to tell that.

  const Sighting* seen_in(int view) const;
};

struct SceneView : BundleView {
  int frame = 0;
  bool registered = false;    ///< It has a pose. The others have no part in anything.
  float inverse_depth = 1;    ///< Of a typical point.
  std::vector<int> points;    ///< In order.
  std::optional<Rigid> live;  ///< As the front end estimated it, against its submap.

  Vec3 centre() const { return world_from_camera.translation; }
};

/// Which of its unknowns a reconstruction fits.
struct CameraModel {
  static constexpr float kOpenMind = 0.5F;  ///< The deviation with which a given focal length is doubted.

  float focal_guess = 0;
  float focal_deviation = 0;  ///< Relative, about the guess. Zero holds the focal length.
  int radial_terms = 0;       ///< Of k1 and k2.
  bool readout_x = false, readout_y = false;
  bool zooms = false;
  /// A zoom rests or moves. Steps of its logarithm from view to view that are below this are smoothed away.
  float zoom_at_rest = 0.05F;
  bool travels = true;
  bool frees_centre = false;  ///< The principal point is fitted, and the readout is held meanwhile.
};

struct Reconstruction {
  /// A sighting that misses by more, in units of its noise, is an outlier.
  static constexpr float kOutlier = 6;

  CameraModel model;
  BundleLens lens;
  std::vector<SceneView> views;
  std::vector<ScenePoint> points;
  float noise = 2;  ///< The factor on the sightings' own.

  /// With the weight that `noise` gives it, before any trust.
  BundleObservation observe(const Sighting& sighting) const;
  /// In units of the noise.
  float miss(const ScenePoint& point, const Sighting& sighting) const;
  /// The ray through a sighting, in the world's axes.
  Vec3 ray_of(const Sighting& sighting) const;

  /// Whether any has a known place. Those then fix the frame and the scale.
  bool holds_points() const;
  std::vector<int> registered_views() const;
  /// Those that any of these views saw, in order.
  std::vector<int> points_of(const std::vector<int>& ids, bool only_key) const;
  /// What rivals are judged by: the geometric mean of what the key points miss by, in units of their own noise. So it
  /// prefers an exact fit of most points to a loose fit of all.
  float misfit() const;
  /// The same, for one view.
  float view_misfit(int view) const;

  /// Makes the views' lists agree with the points' sightings, and drops the points that have none.
  void index_points();
  /// Takes the views and points that these views saw to another frame. A point goes with the first view that saw it.
  void transform(const std::vector<std::optional<Sim3>>& new_from_old);
};

}  // namespace orrery
