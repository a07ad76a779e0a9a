// Hands the trail and the map's landmarks to the window, with a view from outside that holds them.
#pragma once

#include "display/content.hpp"
#include "display/trail.hpp"
#include "orrery/display.hpp"
#include "slam/map/cloud.hpp"
#include "warp/projection.hpp"

namespace orrery {

static_assert(Cloud::kMaxPoints == layout::kTrailDots);

/// One team.
struct WriteOutsideView {
  static constexpr int kThreads = 1024;
  static constexpr float kAmongDots = 4;  // Ellipsoids are so much smaller there, not to hide the map.

  DisplayViews views;
  Trail trail;
  const Cloud* live_cloud;  ///< Null if no map is built.
  const Cloud* solved_cloud;
  const ContentFrame* placed;
  const bool* solved;
  const Orbit* orbit;
  layout::Trail* shared;
  float* deviations;  ///< As in `shared`, for the host.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    // A solution's path is in its cloud, and its trail is the frame's camera alone.
    const Cloud* cloud = *solved ? solved_cloud : live_cloud;
    const std::uint32_t written = *solved ? (placed->posed ? 1 : 0) : trail.count->written;
    const int dots =
        written > 0 && cloud != nullptr && (*solved || cloud->submap == views.map->submap) ? cloud->count : 0;
    const Sim3 world_from_map = *solved ? Sim3{} : views.map->world_from_map;
    const Trail shown{{shared->store.data(), layout::kTrailParameters, layout::kTrailStates}, nullptr};
    team.once([&] {
      shared->written = written;
      shared->dot_count = static_cast<layout::uint>(dots);
    });
    if (written == 0) return;
    team.for_each(layout::kTrailFloats, [&](int i) { shared->store[i] = *solved ? 0 : trail.store.data[i]; });
    team.for_each(*solved ? Trail::kPosition : 0, [&](int k) {
      shown.store.parameter(0, k) = rotation_to_vector(placed->world_from_camera().rotation)[k];
      shown.store.parameter(0, Trail::kPosition + k) = placed->world_from_camera().translation[k];
    });

    const Mat3 view_from_world =
        dots > 0 ? view_of_map(world_from_map.rotation * cloud->map_from_first) : view_of_target();
    const auto flat = [&](Vec3 point) { return Vec2{dot(view_from_world.x, point), dot(view_from_world.y, point)}; };
    const auto landmark = [&](int i) { return flat(world_from_map * cloud->points[i].point); };
    const int target = *solved && !placed->on_target ? -1 : views.state->world.target();
    const int corners = target < 0 ? 0 : 4;
    const auto states = static_cast<int>(lesser<std::uint32_t>(written, layout::kTrailStates));
    Extent box = team.reduce(
        corners + states, Extent::nothing(),
        [&](int i, Extent& all) {
          const Vec2 point = flat(i < corners ? views.targets.models[target].corner(i) : shown.position(i - corners));
          all = all | Extent{point, point};
        },
        Extent::Unite{});
    if (dots > 0) box = box | bulk(team, dots, landmark);
    const Vec2 middle = 0.5F * (box.low + box.high);
    const float scale = orbit->zoom / greater(greater(0.5F * (box.high.x - middle.x), box.high.y - middle.y), 1e-3F);
    const auto axis = [&](Vec3 row, float centre) {
      return layout::vec4{scale * row.x, scale * row.y, scale * row.z, -scale * centre};
    };
    team.for_each(dots, [&](int i) {
      const Vec2 place = scale * (landmark(i) - middle);
      shared->dots[i] = {{place.x, place.y}, cloud->points[i].colour, 0};
    });
    team.for_each(kMaxContents, [&](int i) {
      const ContentPose& content = placed->contents[i];
      const Rigid camera_from_content{content.camera_from_target.rotation,
                                      content.unit * content.camera_from_target.translation};
      const Rigid pose =
          Rigid{view_from_world, {-middle.x, -middle.y, 0}} * placed->world_from_camera() * camera_from_content;
      shared->view_from_target[i] = content.shown && placed->posed
                                        ? to_columns({(scale * content.unit) * pose.rotation, scale * pose.translation})
                                        : layout::mat4{};
    });
    // The geometric mean, since a few first or blurred frames are far less certain than the rest.
    const auto logs = sum<float>(team, *solved ? 0 : states, [&](int i, float& total) {
      const auto variance = [&](int k) {
        return trail.store.covariance(i, Trail::kPosition + k, Trail::kPosition + k);
      };
      total += 0.5F * std::log(variance(0) + variance(1) + variance(2));
    });
    team.once([&] {
      *deviations = shared->deviations =
          *solved ? 0 : enlargement((dots > 0 ? kAmongDots : 1) * scale * std::exp(logs / static_cast<float>(states)));
      shared->right = axis(view_from_world.x, middle.x);
      shared->down = axis(view_from_world.y, middle.y);
      const Vec2 half = target < 0 ? Vec2{} : views.targets.models[target].half_size();
      shared->target_half_size = {half.x, half.y};
    });
  }

  /// As if it lay on a table, from beyond its bottom right corner and a little above.
  ORRERY_HD Mat3 view_of_target() const {
    return rotation_from_vector({orbit->turn.y - 1.1F, 0, 0}) * rotation_from_vector({0, 0, 1.2F - orbit->turn.x});
  }

  /// From behind the first camera and well above.
  ORRERY_HD Mat3 view_of_map(const Mat3& world_from_first) const {
    const Mat3 axes = frame_from(-placed->up.value_or(world_from_first * kCameraUp), world_from_first.column(0));
    return rotation_from_vector({0.9F + orbit->turn.y, 0, 0}) * rotation_from_vector({0, -orbit->turn.x, 0}) *
           Mat3{axes.y, axes.x, -axes.z};
  }

  /// Around most of the points: a few far ones must not make the rest small.
  template <class Team, class Point>
  ORRERY_TEAM static Extent bulk(Team& team, int count, Point point) {
    const float share = 1 / static_cast<float>(count);
    const Vec2 mean = share * sum<Vec2>(team, count, [&](int i, Vec2& total) { total = total + point(i); });
    const Vec2 reach = (1.8F * share) * sum<Vec2>(team, count, [&](int i, Vec2& total) {
                         const Vec2 off = point(i) - mean;
                         total = total + Vec2{std::abs(off.x), std::abs(off.y)};
                       });
    return {mean - reach, mean + reach};
  }

  /// A standard deviation is far less than a pixel. One of 1, 3, 10, 30, ... makes one of this size easy to see.
  ORRERY_HD static float enlargement(float size) {
    constexpr float kLeastSize = 0.1F;
    float power = 1;
    while (3 * power * size < kLeastSize && power < 1e5F) power *= 10;
    return power * size < kLeastSize ? 3 * power : power;
  }
};

}  // namespace orrery
