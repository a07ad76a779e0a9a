// One map in the world's frame, as the library gives it.
#pragma once

#include "orrery/map.hpp"
#include "reconstruction/clip_solution.hpp"
#include "reconstruction/shots.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

/// Of the live map.
Map export_map(const SparseMap& sparse, int submap, const Sim3& world_from_map);

/// A frame of the tracks, with its final pose.
struct ExportedView {
  int id, frame;
  SolvedFrame solved;
};

/// Of the final solve, with the points that `least_views` of those views see. They are in order.
Map export_map(const Reconstruction& map, Frames frames, const std::vector<ExportedView>& views,
               const Sim3& world_from_map, std::size_t least_views);

}  // namespace orrery
