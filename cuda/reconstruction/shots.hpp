// From a clip's tracks to the views and points of each of its shots.
#pragma once

#include "reconstruction/options.hpp"
#include "reconstruction/reconstruction.hpp"

namespace orrery {

using Frames = std::span<const TrackStore::Frame>;

/// The frames that are to be views, for each run of frames that tracks join. The tracks up to `known` are those of a
/// saved map, and a frame that has found many more of them is a view too.
std::vector<std::vector<int>> select_views(Frames frames, const Camera& camera, TrackId known,
                                           const ViewOptions& options);

/// With these frames as its views, none of which is registered. Captions and logos are left out.
Reconstruction gather_shot(Frames frames, const std::vector<int>& view_frames, const BundleLens& lens,
                           const ViewOptions& options);

/// By lot. The longest tracks would be those of what moves along with the camera. Two views are joined by the points
/// that they share, but it takes three to carry the scale on.
void choose_key_points(Reconstruction& shot, int wanted);

Sighting sighting_of(const MovingPoint& point, int view, const Camera& camera);

}  // namespace orrery
