// Keyframes, landmarks, and which saw which: what bundle adjustment works on.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>
#include "bundle/bundle.hpp"
#include "orrery/map.hpp"
#include "slam/map/keyframe_pose.hpp"
#include "slam/map/landmark.hpp"
#include "slam/map/marker_scale.hpp"

namespace orrery {

struct Observation {
  int keyframe;
  MovingPoint seen;
};

using Observations = std::vector<std::pair<LandmarkId, Observation>>;

struct Landmark {
  InverseDepthPoint point;                ///< From its first observer.
  std::optional<LandmarkPatch> patch;     ///< A target's corner has none.
  std::vector<Observation> observations;  ///< In the order of the keyframes. Never empty.
  float trust = 1;                        ///< As in a ScenePoint.
  std::vector<Descriptor> looks;          ///< As keyframes saw it, for a map that is saved.

  const Observation* observed_in(int keyframe) const;
  bool sure() const { return point.known && point.has_parallax() && trust > 0.5F; }
  bool well_seen() const { return sure() && observations.size() > 2; }
  int span() const { return observations.back().keyframe - observations.front().keyframe; }
};

/// Unless they are full, or one of them is much like it.
void add_look(const Descriptor& look, std::vector<Descriptor>& looks);

struct MapKeyframe {
  KeyframePose pose;
  std::optional<TargetView> target;
  std::vector<MarkerSight> markers;
  int parent = -1;  ///< The oldest keyframe that it shares many landmarks with.
  std::vector<LandmarkId> landmarks;
};

/// A track, in a frame that is to become a keyframe.
struct NewObservation {
  LandmarkId id;
  InverseDepthPoint point;
  MovingPoint seen;
  bool stale_ray;  ///< The map has changed shape under its point.
  LandmarkPatch patch;
};

struct NewKeyframe {
  int id;
  MapKeyframe keyframe;  ///< Without landmarks.
  bool has_position;
  std::vector<NewObservation> observations;
  bool stale_points = false;  ///< The map has changed shape since it was tracked.
};

/// Beyond either, the map is thinned: keyframes are dropped, with the landmarks that only they saw.
struct MapCapacity {
  std::size_t keyframes = Map::kMaxKeyframes;
  std::size_t landmarks = 65536;
};

struct SparseMap {
  /// Keyframes that share so many landmarks are covisible.
  static constexpr int kCovisible = 15;

  BundleLens lens;  ///< That the points and poses hold for.
  bool zooms = false;
  float noise = 1;           ///< As in a MapSnapshot,
  float sighting_noise = 2;  ///< and as in a Reconstruction.
  std::map<int, MapKeyframe> keyframes;
  std::unordered_map<LandmarkId, Landmark> landmarks;
  /// That it started from. Its points become landmarks as keyframes see them, and never move.
  std::shared_ptr<const SavedMap> saved;

  /// Null unless it is one of the saved map's.
  const SavedMap::Point* saved_point(LandmarkId id) const {
    return saved && id > 0 && id <= saved->points.size() ? &saved->points[id - 1] : nullptr;
  }
  bool in_saved_frame(int keyframe) const { return saved && pose(keyframe).submap == kSavedFrame; }
  /// Whether enough of them are the saved map's to hold a pose in it.
  bool rests_on_saved(const std::vector<LandmarkId>& ids) const;

  int newest() const { return keyframes.rbegin()->first; }
  KeyframePose& pose(int keyframe) { return keyframes.at(keyframe).pose; }
  const KeyframePose& pose(int keyframe) const { return keyframes.at(keyframe).pose; }
  /// Oldest first.
  std::vector<int> keyframes_of(int submap) const;
  /// For each keyframe that saw any of these landmarks, how many.
  std::map<int, int> observers_of(const std::vector<LandmarkId>& ids) const;
  /// Those that any of the keyframes saw, in order.
  std::vector<LandmarkId> landmarks_of(const std::vector<int>& ids) const;
  /// Projected less seen.
  Vec2 miss(const Landmark& landmark, const Observation& observation) const;

  void insert(const NewKeyframe& fresh);
  /// Gives the newest keyframe's landmarks the descriptors of its features at their pixels.
  void take_looks(const FeatureSet& features);
  /// Does nothing if that keyframe has one already.
  void observe(LandmarkId id, const Observation& observation);
  /// The landmark goes with its last observation.
  void unobserve(LandmarkId id, int keyframe);
  /// If there is such a landmark.
  void forget_landmark(LandmarkId id);
  /// Transforms each of these keyframes by its correction, and each landmark with the last keyframe that saw it.
  void transform(const std::map<int, Sim3>& corrections);
  /// Drops keyframes until the rest fit, and says whether it had to.
  bool keep_within(const MapCapacity& capacity);

 private:
  /// The keyframe whose neighbours are nearest each other, but never the first, nor one of the newest.
  std::optional<int> most_redundant() const;
  void forget(int keyframe);
  void link_to_covisible(int keyframe, bool has_position);
};

}  // namespace orrery
