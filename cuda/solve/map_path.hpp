// Puts the final solve's maps, each of which has a frame of its own, into the world.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "reconstruction/clip_solution.hpp"
#include "slam/map/target_alignment.hpp"

namespace orrery {

struct PathFrame {
  std::optional<SolvedFrame> solved;
  /// As the world's target tells it, or else rotation tracking, which takes the camera to stay where it last was.
  std::optional<Rigid> world_from_camera;
  bool on_target = false;
  int patches = 0;  ///< Of the target, unless it was only partly seen.
  std::vector<MarkerSight> markers;
};

struct PlacedFrame {
  Rigid world_from_camera;
  int map;  ///< As in a FrameSolution.
  bool by_map, metric;
};

struct AlignedMap {
  int map;              ///< Of the solve.
  Sim3 world_from_map;  ///< With the target where it last stood.
  std::pair<std::size_t, std::size_t>
      metric_frames;  ///< From, and up to: those for which the target measured that scale.
};

struct MapPath {
  std::vector<std::optional<PlacedFrame>> frames;
  std::map<int, float> scales;         ///< For each map of the solve, the length of its unit.
  std::optional<AlignedMap> main_map;  ///< Of most frames, among those of the world.
};

/// A frame on the target keeps its pose, unless the target stands still and tells it only roughly. Any other gets its
/// map's, with the target where it was last seen from that map, or else first seen. A map that never saw the target is
/// aligned by its first frame that has a pose. Without a target, the world is what holds most frames: a title must not
/// waste a whole video. `half_size` is the target's, if there is one.
MapPath place_in_world(std::vector<PathFrame> frames, std::optional<Vec2> half_size, const AlignmentOptions& options);

/// With a saved map, which is the world. `in_world` says which maps of the solve are in its frame.
MapPath place_in_saved_world(const std::vector<PathFrame>& frames, const std::vector<bool>& in_world, bool metric);

}  // namespace orrery
