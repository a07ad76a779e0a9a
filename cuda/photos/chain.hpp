// First places for the photos of a group: each by its matches with one that is placed already.
#pragma once

#include "photos/photo_pair.hpp"
#include "photos/study.hpp"

namespace orrery {

/// One for each photo of the set.
using Cameras = std::vector<PlacedCamera>;

/// Sets the rotations, from the focal lengths that the cameras have.
void chain_rotations(const PhotoTree& tree, Cameras& cameras);

/// Sets the focal lengths: the root's by how well rotations then explain the pairs, and each other's by its size
/// against its neighbour.
void chain_focal_lengths(const PhotoTree& tree, const std::vector<StudiedPhoto>& photos, Cameras& cameras);

/// The share of one view that another shows.
float overlap_of(const PlacedCamera& own, const PlacedCamera& other);

/// Of a camera that faces the plane squarely, and has the matches' second pixels.
Rigid pose_over_plane(const std::vector<PixelMatch>& matches, const PlacedCamera& first, const Camera& second);
void chain_over_plane(const PhotoTree& tree, Cameras& cameras);

}  // namespace orrery
