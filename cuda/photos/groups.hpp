// Between a group as it is solved, as its user sees it, and as it is stitched.
#pragma once

#include "photos/arrange.hpp"

namespace orrery {

PhotoGroup describe_group(const Arrangement& arrangement, const Cameras& cameras, CameraMotion motion);

struct GroupLayout {
  std::vector<PlacedCamera> cameras;  ///< For the group's photos.
  Mat3 panorama_from_scene = Mat3::identity();
  std::optional<Extent> bounds;  ///< Of a mosaic.
};

GroupLayout lay_out_group(const PhotoGroup& group, CameraMotion motion);

}  // namespace orrery
