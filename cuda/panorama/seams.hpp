// Which view the panorama takes for each direction.
#pragma once

#include <vector>

#include "panorama/layout.hpp"
#include "panorama/views.hpp"

namespace orrery {

/// A view's index, or -1 where nothing was seen.
using Owner = std::int16_t;

/// A part of a sphere, in cells about as large as a thumbnail's texels.
struct SeamGrid {
  Mat3 panorama_from_scene;
  int turn_width;
  PixelRange range;

  /// From the grid's top left corner. Just left of the grid, it is negative.
  ORRERY_HD Vec2 place_of(Vec3 ray_in_scene) const {
    return PixelRange::scale(turn_width) * surface_point(Projection::kSphere, panorama_from_scene * ray_in_scene) -
           to_vec2(range.left, range.top);
  }

  /// The cell's index, or -1.
  ORRERY_HD int cell_of(Vec3 ray_in_scene) const {
    const Vec2 place = place_of(ray_in_scene);
    const int x = wrap_column(floor_to_int(place.x), turn_width);
    return x < range.width ? clamp(floor_to_int(place.y), 0, range.height - 1) * range.width + x : -1;
  }
};

struct Seams {
  SeamGrid grid;
  std::vector<Owner> owners;
  std::vector<Vec3> ceilings;  ///< See `find_ceilings`.
  Coverage coverage;
};

/// Prefers views that agree with most others, that are sharp and not clipped, and their middles. Seams run where the
/// views on both sides look alike, and keep clear of what moved. The set is on the host, evened out, and not empty. The
/// extent is on the sphere.
Seams find_seams(const ViewSet& set, const Mat3& panorama_from_scene, const Extent& extent);

}  // namespace orrery
