// A part of the live map as a Reconstruction, so that the final solve's steps can work on it. A view's `frame` is its
// keyframe, and a point's track is its landmark.
#pragma once

#include <vector>

#include "reconstruction/reconstruction.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

enum class Neighbours {
  kLeftOut,
  kIncluded,  ///< A few other observers of each landmark, which tie the excerpt to the rest of the map.
};

/// Of these keyframes, oldest first, and the landmarks that two views saw or that are saved. The model holds the lens.
Reconstruction excerpt(const SparseMap& map, const std::vector<int>& keyframes, Neighbours neighbours, int key_points);

/// The views of those keyframes.
std::vector<int> views_of(const Reconstruction& part, const std::vector<int>& keyframes);

/// Gives the map the lens, the poses of these views, and the points that they saw.
void write_back(const Reconstruction& part, const std::vector<int>& views, SparseMap& map);

/// The pose of a keyframe that is not in the map yet, by those of its landmarks that are.
BundleView locate(const SparseMap& map, const NewKeyframe& fresh);

}  // namespace orrery
