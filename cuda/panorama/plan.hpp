// Lays out a panorama, on the host: which way is down and ahead, and how far its views reach.
#pragma once

#include <vector>

#include "panorama/layout.hpp"
#include "rotation/axis_scatter.hpp"

namespace orrery {

/// In the scene's frame. There is at least one camera, and a scatter for each.
Vec3 find_down(const std::vector<Mat3>& scene_from_cameras, const std::vector<AxisScatter>& scatters);

/// A level frame in which the views are centred, or, if they go all round, the first is ahead. There is at least one.
Mat3 find_panorama_from_scene(Vec3 down, const std::vector<PlacedCamera>& cameras);

Extent footprint(Projection projection, const Camera& camera, const Mat3& panorama_from_camera);

/// What the cameras cover together. Never more than one turn.
Extent extent_of(Projection projection, const Mat3& panorama_from_scene, const std::vector<PlacedCamera>& cameras);

struct PlannedView {
  Mat3 camera_from_panorama;  ///< A rotation.
  Vec3 translation;           ///< The WarpSurface's.
  PixelRange range;

  /// For a place in the panorama, whose pixels have their corners at whole numbers.
  std::optional<Vec2> pixel_at(Projection projection, int turn_width, const Camera& camera, Vec2 place) const {
    const Vec2 column = column_part(projection, place.x / PixelRange::scale(turn_width));
    const Vec2 row = row_part(projection, place.y / PixelRange::scale(turn_width));
    return project(camera, camera_from_panorama * (Vec3{row.x * column.x, row.y, row.x * column.y} - translation));
  }
};

struct PanoramaPlan {
  Projection projection;
  int turn_width;
  PixelRange range;  ///< Never empty.
  bool cut;
  float reduced;
  std::vector<PlannedView> views;

  /// With no pixels.
  Panorama describe() const {
    return {projection, turn_width, range.left + turn_width / 2, range.top, range.width, range.height, cut, 0,
            {},         reduced};
  }
};

/// Throws std::invalid_argument, naming the function, unless the options are sound.
void check_panorama(const char* function, const PanoramaOptions& options, bool mosaic);

/// `cameras` is not empty. A mosaic has `bounds`, and the options' width is then theirs.
PanoramaPlan plan_panorama(const PanoramaOptions& options, const Mat3& panorama_from_scene,
                           const std::vector<PlacedCamera>& cameras, const std::optional<Extent>& bounds = {});

}  // namespace orrery
