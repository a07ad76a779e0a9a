// What is done to the map when keyframes arrive, and at the end of a file.
#pragma once

#include "world/adjust_bundle.hpp"
#include "world/anchor.hpp"
#include "world/cloud.hpp"
#include "world/recogniser.hpp"
#include "world/two_views.hpp"

namespace orrery {

/// What the frame loop hands over.
struct MapTask {
  std::vector<NewKeyframe> keyframes;          ///< May be none.
  std::shared_ptr<const FeatureSet> features;  ///< Of the last of them.
  Camera camera;
  CameraFreedom freedom;
  float scale = 0;  ///< Metres per unit of the newest keyframe's gauge, if that was measured.
  std::vector<LandmarkId> followed;
  Rigid map_from_camera;  ///< Of the last frame.
  bool gave_way = false;  ///< As in MapSighting.
};

/// What comes back, beside the map itself.
struct MapNews {
  int keyframe = -1;         ///< The newest,
  int island = -1;           ///< and the island that it came on.
  Similarity correction;     ///< What it was carried by.
  bool reshaped = false;     ///< Its landmarks got their depth, so those that it does not hold are adrift.
  bool travels = false;      ///< As in MapSighting,
  bool owns_camera = false;  ///< and so is this.
  bool calibrated = false;   ///< The map's camera is a better one.
  bool full = false;
  bool closed_loop = false;
  std::vector<LandmarkId> recalled;
  std::unique_ptr<Cloud> cloud;  ///< Of its island.
};

class Cartographer {
 public:
  Cartographer(const MapCapacity& capacity, std::uint64_t seed) : capacity_(capacity), recogniser_(seed) {}

  const WorldMap& map() const { return map_; }
  void reset();

  MapNews extend(const MapTask& task);
  /// Extends, and then adjusts every island as a whole.
  MapNews finish(const MapTask& task);

 private:
  struct Travel {
    bool now = false;       ///< The camera has moved further than a pan explains,
    bool for_good = false;  ///< and so far that no later pan changes that.
    bool measured = false;  ///< It travelled, and turned enough meanwhile to tell the focal length.
  };

  MapNews work(const MapTask& task, bool thorough);
  void digest(const MapTask& task, MapNews& news);
  bool grow(const MapTask& task, const std::optional<TwoViews>& views);
  bool try_rival(const MapTask& task, WorldMap rival);
  bool adjust_islands(const MapTask& task);
  void adjust(const BundleOptions& options);
  std::vector<int> window() const;
  void judge_travel(const std::vector<int>& island);
  bool owns_camera(const MapTask& task) const;

  MapCapacity capacity_;
  WorldMap map_;
  /// The same keyframes without depth, from the map's start until its first calibration: see `try_rival`.
  std::optional<WorldMap> rival_;
  int rival_until_ = 0;  ///< A keyframe.
  Recogniser recogniser_;
  std::size_t calibrated_at_ = 0;  ///< Keyframes.
  Travel travel_;
};

}  // namespace orrery
