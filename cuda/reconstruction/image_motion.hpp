// How the picture has moved between two frames, with no model of the camera.
#pragma once

#include "reconstruction/track_store.hpp"

namespace orrery {

struct ImageMotion {
  int shared = 0;         ///< Tracks.
  float flow_px = 0;      ///< Of the median track,
  float parallax_px = 0;  ///< and what that misses the best homography by.
};

ImageMotion motion_between(const TrackStore::Frame& first, const TrackStore::Frame& second);

/// In the order of the frame's points. What a track's own neighbours do not tell is taken from the other tracks.
std::vector<MovingPoint> moving_points(std::span<const TrackStore::Frame> frames, int frame);

}  // namespace orrery
