// Finds a frame in a saved map, which another camera may have made in other light.
#pragma once

#include "exec/decision_log.hpp"
#include "orrery/saved_map.hpp"
#include "reconstruction/workshop.hpp"
#include "slam/loop/feature_locator.hpp"
#include "slam/loop/loop_options.hpp"

namespace orrery {

/// A frame, in the saved map's frame.
struct SavedPlace {
  Rigid map_from_camera;
  Camera camera;
  std::vector<PointMatch> matches;

  bool shows(const PointMatch& match, float max_error_px) const {
    return norm(project_or(camera, inverse(map_from_camera) * match.point, kNoPixel) - match.feature.pixel) <
           max_error_px;
  }
};

class SavedMapFinder {
 public:
  /// The map and the workshop must outlive it.
  SavedMapFinder(const SavedMap& map, const SavedMapOptions& options, std::uint64_t seed, Workshop& workshop);

  /// The model says what of the camera is to be fitted.
  std::optional<SavedPlace> find(const FeatureSet& features, const Camera& camera, const CameraModel& model,
                                 DecisionLog& log);

 private:
  /// Descriptors of points, as a FeatureLocator takes them.
  struct Looks {
    std::vector<std::uint32_t> points;
    std::vector<Feature> spots;
    std::vector<Descriptor> descriptors;

    void add(const SavedMap& map, std::uint32_t point, Vec2 spot);
  };

  /// Those that the frame is most like, the likeliest first. No two show mostly the same.
  std::vector<std::size_t> likely_views(const FeatureSet& features);
  std::optional<SavedPlace> find_near(std::size_t index, const FeatureSet& features, const Camera& camera,
                                      const CameraModel& model, DecisionLog& log);
  std::vector<PointMatch> match_by_projection(const FeatureSet& features, const Camera& camera,
                                              const Rigid& map_from_camera) const;

  const SavedMap& map_;
  SavedMapOptions options_;
  std::uint64_t seed_, tries_ = 0;
  Workshop& workshop_;
  Looks all_;
  FeatureLocator locator_;
};

}  // namespace orrery
