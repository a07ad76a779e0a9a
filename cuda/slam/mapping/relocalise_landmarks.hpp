// Which of the map's landmarks the frame should look for again.
#pragma once

#include "slam/map/sparse_map.hpp"

namespace orrery {

/// Those that neighbours of the `followed` ones saw, and that would be in or near the view from this pose, looking
/// about as they first did. They are spread over the frame, and the best proven come first. Parts of the map that are
/// not covisible with the view may have drifted against it, and are left to the PlaceRecogniser. In a saved map's
/// frame, its points come before all those.
std::vector<LandmarkId> landmarks_to_relocalise(const SparseMap& map, const std::vector<LandmarkId>& followed,
                                                const Rigid& map_from_camera);

}  // namespace orrery
