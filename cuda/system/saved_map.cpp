#include "orrery/saved_map.hpp"

#include <algorithm>

#include "library/arguments.hpp"
#include "math/plausible.hpp"
#include "orrery/anchor.hpp"

namespace orrery {

void SavedMap::validate() const {
  const Arguments arguments("SavedMap");
  arguments.require(!points.empty() && points.size() <= kMaxPoints, "it must have from 1 to 65536 points");
  arguments.require(!views.empty() && views.size() <= kMaxViews, "it must have from 1 to 1024 views");
  arguments.require(anchors.size() <= kMaxAnchors, "it has more than 16 anchors");
  for (const Point& point : points) {
    arguments.require(is_place(point.origin) && is_direction(point.direction) && is_length(point.inverse_depth) &&
                          is_length(point.baseline),
                      "a point has no place");
    arguments.require(norm(point.across) < 1 && norm(point.down) < 1 && norm(cross(point.across, point.down)) > 0,
                      "a point's patch has no size");
    arguments.require(!point.looks.empty() && point.looks.size() <= kMaxLooks, "a point must have from 1 to 8 looks");
  }
  for (const View& view : views) {
    arguments.require(is_pose(view.world_from_camera), "a view has no pose");
    arguments.require(std::ranges::adjacent_find(view.points, std::greater_equal{}) == view.points.end() &&
                          (view.points.empty() || view.points.back() < points.size()),
                      "a view's points are not the map's, in rising order");
  }
  for (const std::optional<Anchor>& anchor : anchors)
    arguments.require(!anchor || (is_pose(anchor->world_from_anchor) && is_length(anchor->width)),
                      "an anchor has no place or no width");
  arguments.require(!automatic_anchor || (anchors.size() == 1 && anchors.front()),
                    "an automatic anchor must be the only one");
  arguments.require(is_direction(up) && std::abs(floor.value_or(0)) <= kLargestLength, "its floor has no place");
}

}  // namespace orrery
