// Decides whether a frame needs depth, where, and from which views.
#pragma once

#include "depth/choose_views.hpp"
#include "depth/foreground_views.hpp"
#include "display/display_input.hpp"
#include "display/display_views.hpp"
#include "optim/least_squares.hpp"
#include "warp/projection.hpp"

namespace orrery {

/// One team.
struct PlanDepth {
  static constexpr int kThreads = 512;
  static constexpr int kPoints = 54;  ///< Of a content: a lattice over its box, and the shadow of that.

  struct Scratch {
    std::array<Extent, kMaxContents> covers;  ///< In the frame's pixels. Empty if it is out of view.
    ViewOffers offers;
  };

  // Read.
  DisplayViews views;
  const DisplayInput* input;
  const ContentFrame* placed;
  DepthGrid grid;
  int most_live_pixels;  ///< A larger region of a tracked frame is swept only in every other.
  const KnownPicture* pictures;
  // Written. A solution's seeds are there already.
  DepthSeeds* seeds;
  DepthPlan* plan;
  layout::SharedFrame* shared;  ///< Its light and its streaks are read.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const DisplaySettings& settings = input->settings;
    Extent all = Extent::nothing();
    for (int i = 0; i < settings.contents && settings.occlusion; ++i) {
      if (!placed->contents[i].shown || settings.boxes[i].empty()) continue;
      const Extent own = cover(team, i);
      team.once([&] { s.covers[i] = own; });
      all = all | own;
    }
    const bool wanted = settings.whole_depth || !all.empty();
    team.once([&] { begin(wanted, all); });
    if (!wanted) return;
    if (!input->solved) gather_seeds(team);
    team.once([&] { list_grounds(s); });
    const Vec3 point = focus(all);
    const float nearest = nearest_plane(team, 1 / norm(point));
    team.for_each(kStoredViews,
                  [&](int i) { s.offers[i] = ViewOffer::of(input->depth.views[i], placed->view, point, grid); });
    team.once([&] {
      plan->nearest = nearest;
      plan->focus_plane = Planes::nearest(1 / (norm(point) * nearest));
      plan->side_counts = {};
      if (placed->has_position && !rests()) choose_views(s.offers, *plan);
      plan_background(point);
    });
    team.for_each(kMaxContents, [&](int i) {
      const ContentPose& pose = placed->contents[i];
      shared->depth.nearest[i] = settings.occlusion && is_to_scale(i) ? nearest * pose.unit : 0;
    });
  }

  /// Whether this frame has only the last one's depth, to keep a slow device in time.
  ORRERY_HD bool rests() const {
    const Region& region = plan->now.region;
    return region.width() * region.height() > most_live_pixels && plan->follows && plan->now.number % 2 == 1 &&
           !input->solved && !input->settings.whole_depth;
  }

  /// Whether a content's distance can be held against the depth. The map's is rough at first, and is not in a target's
  /// metres until that has measured it.
  ORRERY_HD bool is_to_scale(int content) const {
    constexpr double kSettling = 0.7;  // Seconds.
    const bool anchored = placed->contents[content].anchored;
    if (input->solved) return anchored || placed->on_target;
    const FramePose& pose = views.state->pose;
    if (!anchored) return !pose.by_map || views.map->metric;
    if (plan->now.seconds < plan->positioned_since.value_or(plan->now.seconds) + kSettling) return false;
    return pose.state != TrackingState::kTarget || views.map->metric;
  }

  /// With its shadow. The box is enlarged for the shadow's soft edge.
  template <class Team>
  ORRERY_TEAM Extent cover(Team& team, int content) const {
    constexpr float kGrowth = 1.15F;
    const Camera& camera = placed->lens().camera;
    const ContentBox& box = input->settings.boxes[content];
    const layout::vec4& lamp = shared->light.to_lamp[content];
    const auto point = [&](int i) {
      const Vec3 half = (0.5F * kGrowth) * (box.high - box.low);
      const Vec3 way = cast<float>(Vector3<int>{i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1});
      const Vec3 own = 0.5F * (box.low + box.high) + Vec3{way.x * half.x, way.y * half.y, way.z * half.z};
      const float fall = i >= kPoints / 2 && own.z < 0 && lamp[2] < 0 ? own.z / lamp[2] : 0;
      return placed->contents[content].camera_from_target * (own - fall * Vec3{lamp[0], lamp[1], lamp[2]});
    };
    if (sum<int>(team, kPoints, [&](int i, int& ahead) { ahead += point(i).z > 0 ? 1 : 0; }) == 0)
      return Extent::nothing();
    const Extent own = team.reduce(
        kPoints, Extent::nothing(),
        [&](int i, Extent& total) {
          const Vec2 pixel = project_anyway(camera, point(i));
          total = total | Extent{pixel, pixel};
        },
        Extent::Unite{});
    const Vec2 size = to_vec2(camera.width, camera.height);
    const Extent shown{{greater(own.low.x, 0.0F), greater(own.low.y, 0.0F)},
                       {lesser(own.high.x, size.x), lesser(own.high.y, size.y)}};
    return shown.empty() ? Extent::nothing() : shown;
  }

  ORRERY_HD void begin(bool wanted, const Extent& covered) const {
    constexpr int kMargin = 12;
    constexpr double kLongestStep = 0.5;  // Seconds.
    DepthPlan& p = *plan;
    // A frame that is shown again starts from the same last one.
    if (input->depth.number != p.now.number) {
      if (p.now.wanted && p.renews_background) {
        p.background = p.now;
        p.background_parity = 1 - p.background_parity;
      }
      p.last = p.now;
      p.parity = 1 - p.parity;
    }
    Region region = grid.whole();
    if (!wanted) {
      region = {};
    } else if (!input->settings.whole_depth) {
      const Vec2 low = grid.from_frame(covered.low);
      const Vec2 high = grid.from_frame(covered.high);
      region = {greater(round_to_int(low.x) - kMargin, 0), greater(round_to_int(low.y) - kMargin, 0),
                lesser(round_to_int(high.x) + kMargin, grid.width),
                lesser(round_to_int(high.y) + kMargin, grid.height)};
    }
    p.now = {wanted, input->depth.number, placed->reference, placed->seconds, region, placed->view.camera};
    p.follows =
        p.last.wanted && p.last.reference == p.now.reference && std::abs(p.now.seconds - p.last.seconds) < kLongestStep;
    if (p.last.reference != p.now.reference) p.positioned_since.reset();
    if (placed->has_position && !p.positioned_since) p.positioned_since = p.now.seconds;
    p.target_may_move = placed->on_target;
    const auto edge = [&](int pixels) { return static_cast<float>(grid.factor * pixels); };
    shared->depth.region = {edge(region.left), edge(region.top), edge(region.right), edge(region.bottom)};
    shared->depth.hides = input->settings.occlusion && wanted ? 1 : 0;
  }

  template <class Team>
  ORRERY_TEAM void gather_seeds(Team& team) const {
    static_assert(kMaxTracks <= DepthSeeds::kMost);
    const FrameState& state = *views.state;
    const bool mapped = views.tracks != nullptr && !state.plan.skipped && state.slam.tracked &&
                        state.slam.has_position &&
                        (state.pose.by_map || (views.map->metric && state.slam.submap == views.map->submap));
    const float unit = views.map->unit_of(state.slam.submap);
    const int count = team.scan(
        mapped ? kMaxTracks : 0,
        [&](int i) {
          const Track& track = views.tracks[i];
          return track.agrees() && track.point.known && track.point.has_parallax() ? 1 : 0;
        },
        [&](int i, int slot) {
          const Track& track = views.tracks[i];
          seeds->all[slot] = {track.pixel, track.point.inverse_depth_to(state.slam.map_from_camera.translation) / unit};
        });
    team.once([&] { seeds->count = count; });
  }

  ORRERY_HD void list_grounds(const Scratch& s) const {
    plan->ground_count = plan->picture_count = 0;
    for (int i = 0; i < input->settings.contents; ++i) {
      const ContentPose& pose = placed->contents[i];
      const ContentBox& box = input->settings.boxes[i];
      if (!pose.shown) continue;
      const bool drawn = input->settings.occlusion && !box.empty() && !s.covers[i].empty();
      const bool pictured = !pose.anchored && i < kMaxAllTargets && pictures[i].half_size.x > 0;
      if (!drawn && !(pictured && input->settings.whole_depth)) continue;
      Ground ground{pose.camera_from_target,
                    pose.unit,
                    {box.low.x, box.low.y},
                    {box.high.x, box.high.y},
                    drawn ? 0.5F * norm(box.high - box.low) + 1e-9F : norm(pictures[i].half_size),
                    !pose.anchored,
                    -1,
                    pose.velocity,
                    {shared->streaks[i][0], shared->streaks[i][1]}};
      if (pictured) {
        ground.high = pictures[i].half_size;
        ground.low = -1.0F * ground.high;
        ground.picture = pose.target_seen ? i : -1;
      }
      plan->picture_count += ground.picture >= 0 ? 1 : 0;
      plan->grounds[plan->ground_count++] = ground;
    }
  }

  /// The point of the camera's frame about which depth should be best: at the nearest content, or else a typical one.
  ORRERY_HD Vec3 focus(const Extent& covered) const {
    float distance = 1e30F;
    for (int i = 0; i < plan->ground_count; ++i) {
      const Ground& ground = plan->grounds[i];
      const Vec2 middle = 0.5F * (ground.low + ground.high);
      distance = lesser(distance, ground.unit * greater(norm(ground.camera_from_target * Vec3{middle.x, middle.y, 0}),
                                                        0.2F * ground.radius));
    }
    if (!input->settings.whole_depth) return distance * plan->now.camera.ray(0.5F * (covered.low + covered.high));
    if (placed->inverse_depth > 0) return {0, 0, lesser(distance, 1 / placed->inverse_depth)};
    return {0, 0, plan->ground_count > 0 ? distance : 1};
  }

  /// Its inverse distance. It takes in the landmarks of the region.
  template <class Team>
  ORRERY_TEAM float nearest_plane(Team& team, float of_focus) const {
    constexpr float kLeast = 3;
    constexpr float kMost = 6;
    const auto sums = sum<Sums<3>>(team, seeds->count, [&](int i, Sums<3>& total) {
      const Vec2 pixel = grid.from_frame(seeds->all[i].pixel);
      const float own = lesser(seeds->all[i].inverse_distance / of_focus, kMost);
      if (plan->now.region.holds(round_to_int(pixel.x), round_to_int(pixel.y)))
        total = total + Sums<3>{{1, own, own * own}};
    });
    const float mean = sums[1] / (sums[0] + 1e-3F);
    const float deviation = std::sqrt(greater(sums[2] / (sums[0] + 1e-3F) - square(mean), 0.0F));
    return of_focus * clamp(mean + 4 * deviation, kLeast, kMost);
  }

  /// It serves a camera that rests, or only turns or sways. One that travels uncovers what was never seen.
  ORRERY_HD void plan_background(Vec3 point) const {
    constexpr float kMostParallax = 8;  // In the grid's pixels.
    constexpr float kMostTurn = 12;
    constexpr double kSettling = 0.3;  // Seconds.
    DepthPlan& p = *plan;
    const PosedCamera& now = p.now.camera;
    const float focal = now.lens.camera.fx / static_cast<float>(grid.factor);
    const auto moved = [&](const PosedCamera& from) {
      return focal * norm(now.parallax_to(from, point)) > kMostParallax;
    };
    const bool holds = p.holds_background = p.follows && p.background.wanted && !moved(p.background.camera);
    if (!holds) p.resting_since = p.now.seconds;
    p.compares_background = holds && p.ground_count > 0 && std::abs(p.now.seconds - p.resting_since) > kSettling;
    p.renews_background =
        !holds || std::abs(p.now.seconds - p.background.seconds) > kSettling ||
        focal * angle_between(now.world_from_camera.rotation, p.background.camera.world_from_camera.rotation) >
            kMostTurn;
  }
};

}  // namespace orrery
