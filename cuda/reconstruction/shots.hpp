// From a clip's tracks to the views and points of each of its shots.
#pragma once

#include "reconstruction/options.hpp"
#include "reconstruction/reconstruction.hpp"

namespace orrery {

using Frames = std::span<const TrackStore::Frame>;

/// The frames that are to be views, for each run of frames that tracks join.
std::vector<std::vector<int>> select_views(Frames frames, const Camera& camera, const ViewOptions& options);

/// With these frames as its views, none of which is registered. Captions and logos are left out.
Reconstruction gather_shot(Frames frames, const std::vector<int>& view_frames, const BundleLens& lens,
                           const ViewOptions& options);

Sighting sighting_of(const MovingPoint& point, int view, const Camera& camera);

}  // namespace orrery
