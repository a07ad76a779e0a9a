// The camera's last filtered poses with their covariances, kept in a trajectory store and handed to the window.
#pragma once

#include "orrery/trajectory_store.hpp"
#include "tracking/target_memory.hpp"

namespace orrery {

/// A ring of `world_from_camera`, from the frames that showed the world's target.
struct Trail {
  static constexpr int kPosition = 3;  ///< The first parameter after the rotation vector.

  TrajectoryStore store;
  std::uint32_t* written;

  static Trail allocate(Arena& arena) {
    return {{arena.make<float>(layout::kTrailFloats), layout::kTrailParameters, layout::kTrailStates},
            arena.make<std::uint32_t>()};
  }

  ORRERY_HD Vec3 position(int index) const {
    return {store.parameter(index, kPosition), store.parameter(index, kPosition + 1),
            store.parameter(index, kPosition + 2)};
  }
};

/// One team.
struct ExtendTrail {
  static constexpr int kThreads = 32;

  TargetViews views;
  Trail trail;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (views.state->state != TrackingState::kTarget) return;
    const UncertainPose& filtered = views.memory[views.state->world_target].filtered;
    const auto index = static_cast<int>(*trail.written % layout::kTrailStates);
    const Vec3 turn = rotation_to_vector(filtered.pose.rotation);
    team.for_each(Trail::kPosition, [&](int row) {
      trail.store.parameter(index, row) = turn[row];
      trail.store.parameter(index, Trail::kPosition + row) = filtered.pose.translation[row];
      for (int column = 0; column < 3; ++column) {
        const auto entry = [&](const Mat3d& block) { return static_cast<float>(block.row(row)[column]); };
        trail.store.covariance(index, row, Trail::kPosition + column) = entry(filtered.turn_position);
        if (column < row) continue;
        trail.store.covariance(index, row, column) = entry(filtered.turn);
        trail.store.covariance(index, Trail::kPosition + row, Trail::kPosition + column) = entry(filtered.position);
      }
    });
    team.once([&] { ++*trail.written; });
  }
};

/// One team. Copies the store, and chooses a view that holds the trail and the target.
struct WriteTrail {
  static constexpr int kThreads = 1024;

  TargetViews views;
  Trail trail;
  layout::Trail* shared;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const std::uint32_t written = *trail.written;
    team.once([&] { shared->written = written; });
    if (written == 0) return;
    team.for_each(layout::kTrailFloats, [&](int i) { shared->store[i] = trail.store.data[i]; });

    // As if the target lay on a table, from beyond its bottom right corner and a little above.
    const Mat3 view_from_world = rotation_from_vector({-1.1F, 0, 0}) * rotation_from_vector({0, 0, 1.2F});
    const TargetModel& target = views.targets[views.state->world_target];
    const auto states = static_cast<int>(lesser<std::uint32_t>(written, layout::kTrailStates));
    const Extent box = team.reduce(
        4 + states, Extent::nothing(),
        [&](int i, Extent& all) {
          const Vec3 point = view_from_world * (i < 4 ? target.corner(i) : trail.position(i - 4));
          all = all | Extent{{point.x, point.y}, {point.x, point.y}};
        },
        [](const Extent& a, const Extent& b) { return a | b; });
    const Vec2 middle = 0.5F * (box.low + box.high);
    const float scale = 1 / greater(0.5F * (box.high.x - middle.x), box.high.y - middle.y);
    const auto axis = [&](Vec3 row, float centre) {
      return layout::vec4{scale * row.x, scale * row.y, scale * row.z, -scale * centre};
    };
    // The geometric mean, since a few first or blurred frames are far less certain than the rest.
    const auto logs = sum<float>(team, states, [&](int i, float& total) {
      const auto variance = [&](int k) {
        return trail.store.covariance(i, Trail::kPosition + k, Trail::kPosition + k);
      };
      total += 0.5F * std::log(variance(0) + variance(1) + variance(2));
    });
    team.once([&] {
      views.state->trail_deviations = shared->deviations =
          enlargement(scale * std::exp(logs / static_cast<float>(states)));
      shared->right = axis(view_from_world.x, middle.x);
      shared->down = axis(view_from_world.y, middle.y);
      shared->target_half_size = {target.half_size().x, target.half_size().y};
    });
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
