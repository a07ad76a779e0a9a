// What is done to the map on the host, on made-up maps whose truth is known.
#include "slam/map/sparse_map.hpp"

#include <doctest/doctest.h>

#include "reconstruction/grow.hpp"
#include "slam/loop/close_loop.hpp"
#include "slam/map/target_alignment.hpp"
#include "slam/mapping/excerpt.hpp"
#include "slam/mapping/revise.hpp"
#include "support/scenes.hpp"

namespace orrery::test {
namespace {

constexpr int kKeyframes = 40;

/// Round a circle, looking outwards.
Rigid on_circle(int keyframe) {
  const Mat3 rotation =
      turned(360.0F * static_cast<float>(keyframe) / (kKeyframes - 1), 8 * std::sin(static_cast<float>(keyframe)));
  return {rotation, rotation.column(2)};
}

/// Each keyframe brings landmarks, which the next three see too. `stated` is the camera that the map is told of.
SparseMap circle_map(const Camera& stated) {
  const Camera camera = small_camera();
  SparseMap map{{stated}};
  Random random(1, 0);
  for (int id = 0; id < kKeyframes; ++id) map.keyframes[id].pose = {Sim3::of(on_circle(id)), 0, 0, 0, 0.4F};
  LandmarkId next = 1;
  for (int id = 0; id < kKeyframes; ++id) {
    const Rigid pose = on_circle(id);
    for (int i = 0; i < 40; ++i, ++next) {
      const Vec3 ray = pose.rotation * normalized(Vec3{random.uniform(0, 0.6F), random.uniform(-0.3F, 0.3F), 1});
      const InverseDepthPoint place{pose.translation,
                                    ray,
                                    pose.rotation.column(0),
                                    pose.rotation.column(1),
                                    random.uniform(0.2F, 0.6F),
                                    0.4F,
                                    true};
      map.landmarks[next].point = place;
      for (int other = id; other < std::min(id + 4, kKeyframes); ++other) {
        const Vec2 pixel = project_anyway(camera, place.in_camera(on_circle(other)));
        map.observe(next, {other, {{0, pixel, {0.2F}}}});
      }
    }
  }
  return map;
}

/// It grows along the way to 2% of scale and a degree.
void add_drift(SparseMap& map) {
  std::map<int, Sim3> drifts;
  for (int id = 1; id < kKeyframes; ++id) {
    const float share = static_cast<float>(id) / kKeyframes;
    drifts[id] = {turned(share), share * Vec3{0.05F, 0.03F, 0}, 1 + 0.02F * share};
  }
  map.transform(drifts);
}

float worst_miss_m(const SparseMap& map) {
  float worst = 0;
  for (int id = 0; id < kKeyframes; ++id)
    worst = greater(worst, norm(map.pose(id).centre() - on_circle(id).translation));
  return worst;
}

struct Revision {
  CpuExecutor host{1};
  DecisionLog log;
  Workshop workshop{{}, {}, host, log, nullptr};
  Reviser reviser{{}, small_camera(), workshop, log};
};

TargetView fix_from(const Rigid& world_from_camera, Vec3 target) {
  return {Rigid{Mat3::identity(), -target} * world_from_camera, {0.15F, 0.1F}, 100};
}

}  // namespace

TEST_SUITE_BEGIN("math");

TEST_CASE_FIXTURE(Revision, "a review finds the poses, the focal length and the lens, and then leaves them alone") {
  Camera stated = small_camera();
  stated.fx = stated.fy = 1.02F * stated.fx;
  stated.lens = Lens{.k1 = 0.01F}.with_fold();
  SparseMap map = circle_map(stated);
  add_drift(map);
  const auto review = [&] {
    Reconstruction part = excerpt(map, map.keyframes_of(0), Neighbours::kLeftOut, 200);
    part.model = {stated.fx, 0.3F, 1};
    const std::optional<Reconstruction> better = reviser.reviewed(part, false, 1.002F, true);
    if (better) write_back(*better, better->registered_views(), map);
    return better.has_value();
  };
  int taken = 0;
  while (taken < 4 && review()) ++taken;
  CHECK((taken > 0 && taken < 4));
  CHECK_FALSE(map.zooms);
  CHECK(std::abs(map.lens.camera.fx / small_camera().fx - 1) < 0.002F);
  CHECK(std::abs(map.lens.camera.lens.k1) < 0.002F);
  CHECK(norm(map.pose(kKeyframes - 1).centre() - on_circle(kKeyframes - 1).translation) < 0.02F);
}

TEST_CASE("a view does not belong to a map by as many inliers as chance gives across a cut") {
  for (const int inliers : {11, 20}) {
    Reconstruction part = excerpt(circle_map(small_camera()), {0, 1}, Neighbours::kLeftOut, 200);
    REQUIRE(part.points.size() == 40);
    for (int i = inliers; i < 40; ++i) part.points[i].sightings.back().pixel.y += 15;
    CHECK(view_fits(part, 1, {}) == (inliers == 20));
  }
}

TEST_CASE_FIXTURE(Revision, "all keyframes that were taken for turns get their positions, however stale those turns") {
  constexpr int kFirst = 30;
  constexpr int kLast = 37;
  const auto truth = [](int id) {
    if (id < kFirst) return Rigid{turned(0), {0.1F * std::sin(static_cast<float>(id)), 0, 0}};
    const auto step = static_cast<float>(id - kFirst);
    return Rigid{turned(std::max(step - 3, 0.0F)), {0.1F * std::min(step, 3.0F), 0, 0}};
  };
  SparseMap map{{small_camera()}};
  for (int id = 0; id <= kLast; ++id)
    map.keyframes[id].pose = {Sim3::of({turned(id % 3 == 2 ? 120.0F : 0.0F), {}}), 0, 0, -1, 0.5F};
  Random random(1, 0);
  for (LandmarkId id = 1; id <= 200; ++id) {
    const Vec3 point{random.uniform(-0.8F, 1.2F), random.uniform(-0.7F, 0.7F), random.uniform(1.9F, 2.1F)};
    map.landmarks[id].point = {{}, normalized(point), {1, 0, 0}, {0, 1, 0}, 0.5F, 0, false};
    for (int keyframe = 0; keyframe <= kLast; ++keyframe)
      map.observe(id, {keyframe, {{0, project_anyway(small_camera(), inverse(truth(keyframe)) * point), {0.1F}}}});
  }
  const std::optional<Reconstruction> travelling =
      reviser.with_travel(excerpt(map, map.keyframes_of(0), Neighbours::kLeftOut, 90));
  const Reconstruction found = travelling.value_or(Reconstruction{});
  REQUIRE(found.registered_views().size() == kLast + 1);
  const float scale = norm(truth(kLast).translation) / norm(found.views.back().centre());
  for (int id = 0; id <= kLast; ++id) CHECK(norm(scale * found.views[id].centre() - truth(id).translation) < 0.005F);
}

TEST_CASE("a return to the target corrects the drift along the way, unless the target has plainly been moved") {
  const Vec3 target{0, 0, 2};
  SparseMap map = circle_map(small_camera());
  add_drift(map);
  const float drift = worst_miss_m(map);
  for (const int id : {0, 1}) map.keyframes.at(id).target = fix_from(on_circle(id), target);
  std::optional<TargetView>& last = map.keyframes.at(kKeyframes - 1).target;
  DecisionLog log;
  last = fix_from(on_circle(kKeyframes - 1), target + Vec3{0.7F, 0, 0});
  CHECK_FALSE(close_loop_by_target(map, 1, {}, {}, log));
  CHECK(worst_miss_m(map) == drift);
  last = fix_from(on_circle(kKeyframes - 1), target);
  REQUIRE(close_loop_by_target(map, 1, {}, {}, log));
  CHECK(worst_miss_m(map) < 0.5F * drift);
  CHECK(norm(map.pose(kKeyframes - 1).centre() - on_circle(kKeyframes - 1).translation) < 0.04F * drift);
}

TEST_CASE("a submap's scale is measured only by a camera that moves before a target at rest") {
  const Sim3 map_from_world{turned(30, 10), {1, 2, 3}, 0.25F};
  const auto fit = [&](float camera_step, float target_step) {
    std::vector<PosePair> fixes;
    for (int i = 0; i < 6; ++i) {
      const Rigid pose{turned(2), {camera_step * static_cast<float>(i), 0, -1}};
      fixes.push_back({map_from_world * pose, fix_from(pose, {0, target_step * static_cast<float>(i), 0}), 0});
    }
    return fit_alignment(fixes, 3, {});
  };
  CHECK(fit(0.05F, 0).world_from_map.scale == doctest::Approx(4).epsilon(1e-3));
  CHECK(norm(fit(0.05F, 0).world_from_map * (map_from_world * Vec3{1, 1, 1}) - Vec3{1, 1, 1}) < 1e-3F);
  for (const AlignmentFit& other : {fit(0, 0), fit(0, 0.05F), fit(0.05F, 0.05F)}) {
    CHECK(other.travel == 0);
    CHECK(other.world_from_map.scale == 3);
  }
}

TEST_CASE("a full map is thinned evenly, and keeps its start") {
  SparseMap map = circle_map(small_camera());
  CHECK_FALSE(map.keep_within({kKeyframes}));
  REQUIRE(map.keep_within({20}));
  const std::vector<int> ids = map.keyframes_of(0);
  REQUIRE(ids.size() == 20);
  CHECK(ids.front() == 0);
  CHECK(ids.back() == kKeyframes - 1);
  for (std::size_t i = 1; i < ids.size(); ++i) CHECK(ids[i] - ids[i - 1] <= 4);
}

TEST_SUITE_END();

}  // namespace orrery::test
