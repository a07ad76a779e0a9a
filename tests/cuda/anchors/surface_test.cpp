// Surfaces and floors, from made-up evidence.
#include "anchors/surface.hpp"

#include <doctest/doctest.h>

#include "anchors/level.hpp"
#include "math/random.hpp"
#include "support/geometry.hpp"
#include "support/scenes.hpp"

namespace orrery::test {
namespace {

constexpr Vec2 kChosenPixel{350, 220};

Vec3 ray_through(Vec2 pixel) { return normalized(to_ray(small_camera().from_pixel(pixel))); }

/// As the vector whose product with a unit ray is the inverse depth.
Vec3 plane_at(float distance, Vec3 into) { return (1 / (distance * dot(into, ray_through(kChosenPixel)))) * into; }

/// A grid of points about the chosen pixel, each on the plane that `plane_of` gives its pixel.
SurfaceEvidence evidence_of(const std::function<Vec3(Vec2)>& plane_of) {
  SurfaceEvidence evidence{.lens = {small_camera()}, .chosen = {{0, kChosenPixel}}};
  Random random(3, 0);
  for (int i = 0; i < 36; ++i) {
    const Vec2 pixel = kChosenPixel + 22 * (to_vec2(i % 6, i / 6) - Vec2{2.5F, 2.5F});
    const Vec3 ray = ray_through(pixel);
    evidence.points.push_back({ray, dot(plane_of(pixel), ray) + random.uniform(-1e-3F, 1e-3F), 1e-3F});
  }
  return evidence;
}

void add_sightings(Vec3 plane, SurfaceEvidence& evidence) {
  for (int i = 0; i < 8; ++i) {
    const Rigid pose{turned(-3 * static_cast<float>(i)), {0.1F * static_cast<float>(i), 0, 0}};
    const auto seen = [&](Vec2 offset) {
      const Vec3 ray = ray_through(kChosenPixel + offset);
      return project_anyway(small_camera(), inverse(pose) * ((1 / dot(plane, ray)) * ray));
    };
    const Vec2 across = seen({1, 0}) - seen({});
    const Vec2 down = seen({0, 1}) - seen({});
    evidence.sightings.push_back({{pose}, {{{0, seen({}), {0.1F}}}, {{across.x, down.x}, {across.y, down.y}}}});
  }
}

float tilt_degrees(const Sim3& anchor, Vec3 into) {
  return norm(anchor.rotation.column(2) - normalized(into)) / kDegree;
}

}  // namespace

TEST_SUITE_BEGIN("math");

TEST_CASE("an anchor near an edge stands on its own side of it") {
  const Vec3 table = plane_at(2, normalized(Vec3{0, 1, 0.4F}));
  const Vec3 wall = plane_at(4, {0, 0, 1});
  const Sim3 anchor =
      fit_surface(evidence_of([&](Vec2 pixel) { return pixel.y > kChosenPixel.y - 20 ? table : wall; }));
  CHECK(norm(anchor.translation - 2 * ray_through(kChosenPixel)) < 0.005F);
  CHECK(tilt_degrees(anchor, table) < 0.5F);
  CHECK(anchor.rotation.column(0).x > 0.999F);
}

TEST_CASE("a few points at the pixel outweigh many on a box beside it") {
  const Vec3 floor = plane_at(2, normalized(Vec3{0, 1, 0.4F}));
  const Vec3 box = plane_at(2.4F, {0, 0, 1});
  SurfaceEvidence evidence{.lens = {small_camera()}, .chosen = {{0, kChosenPixel}}};
  const auto add_arc = [&](Vec3 plane, int count, float radius, float angle) {
    for (int i = 0; i < count; ++i) {
      const float along = angle * static_cast<float>(i) / static_cast<float>(count);
      const Vec3 ray = ray_through(kChosenPixel - radius * Vec2{std::cos(along), std::sin(along)});
      evidence.points.push_back({ray, dot(plane, ray), 1e-3F});
    }
  };
  add_arc(floor, 8, 5, 2 * kPi);
  add_arc(box, 24, 35, kPi);
  CHECK(norm(fit_surface(evidence).translation) == doctest::Approx(2).epsilon(0.01));
}

TEST_CASE("a blank table is known by its outline, although the shelves behind it have all the points") {
  const Vec3 table = plane_at(2, normalized(Vec3{0, 1, 0.4F}));
  const Vec3 shelves = plane_at(6, {0, 0, 1});
  SurfaceEvidence evidence{.lens = {small_camera()}, .chosen = {{0, kChosenPixel}}};
  const auto point_on = [](Vec3 plane, Vec2 offset) {
    const Vec3 ray = ray_through(kChosenPixel + offset);
    return SurfacePoint{ray, dot(plane, ray), 1e-3F};
  };
  for (const Vec2 offset : {Vec2{-140, -40}, {-150, 30}, {-30, -60}, {40, -60}, {150, -35}, {145, 40}})
    evidence.outline.push_back(point_on(table, offset));
  for (int i = 0; i < 200; ++i)
    evidence.points.push_back(point_on(shelves, Vec2{-95, -115} + 10 * to_vec2(i % 20, 0) + 5 * to_vec2(0, i / 20)));
  SUBCASE("with more of it on a thing that stands before it") {
    evidence.up = -normalized(table);
    for (int i = 0; i < 8; ++i)
      evidence.outline.push_back(point_on(plane_at(1.2F, {0, 0, 1}), Vec2{60, -50} + 10 * to_vec2(0, i)));
  }
  SUBCASE("with no patch") {}
  SUBCASE("with a vague patch that slid") {
    add_sightings(plane_at(2.3F, {0, 0, 1}), evidence);
    for (PosedSighting& seen : evidence.sightings) seen.patch.centre.noise_px = {0.6F};
  }
  const Sim3 anchor = fit_surface(evidence);
  CHECK(norm(anchor.translation) == doctest::Approx(2).epsilon(0.01));
  CHECK(tilt_degrees(anchor, table) < 1);
}

TEST_CASE("the picture tells a small face that has no point of its own from the wall behind it") {
  const Vec3 face = plane_at(1.5F, normalized(Vec3{0.5F, 0, 1}));
  SurfaceEvidence evidence = evidence_of([](Vec2 /*pixel*/) { return plane_at(4, {0, 0, 1}); });
  CHECK(norm(fit_surface(evidence).translation) == doctest::Approx(4).epsilon(0.01));
  add_sightings(face, evidence);
  const Sim3 anchor = fit_surface(evidence);
  CHECK(norm(anchor.translation) == doctest::Approx(1.5).epsilon(0.002));
  CHECK(tilt_degrees(anchor, face) < 1);
  CHECK(anchor.rotation.column(1).y > 0.999F);  // On a wall, y points down.
}

TEST_CASE("with no evidence an anchor stands upright on its pixel, and shows its ground even above the horizon") {
  for (const Vec2 pixel : {Vec2{320, 350}, Vec2{100, 20}}) {
    const Sim3 anchor = fit_surface({.lens = {small_camera()}, .chosen = {{0, pixel}}, .typical_inverse_depth = 0.5F});
    CHECK(norm(anchor.translation - 2 * ray_through(pixel)) < 1e-3F);
    CHECK(anchor.rotation.column(2).y > 0.75F);
    CHECK(dot(anchor.rotation.column(2), ray_through(pixel)) > 0.3F);
  }
}

TEST_CASE(
    "the floor gives the level although a wall has more points, and the model's spot is clear of what stands on it") {
  const std::vector<BundleView> views{{{turned(0, -30), {}}}, {{turned(0, -30), {0.3F, 0, 0}}}};
  std::vector<LevelPoint> points;
  Random random(5, 0);
  const auto add = [&](int count, Vec3 low, Vec3 high) {
    for (int i = 0; i < count; ++i) {
      const Vec3 point{random.uniform(low.x, high.x), random.uniform(low.y, high.y), random.uniform(low.z, high.z)};
      points.push_back({point, norm(point)});
    }
  };
  add(600, {-3, -1, 4}, {3, 1.4F, 4.01F});
  const Level without_floor = find_level(views, points);
  CHECK_FALSE(without_floor.floor);
  add(400, {-2, 1.5F, 1}, {2, 1.51F, 4});
  const Vec3 box{0.15F, 1.5F, 2.1F};  // Where the views have their centre.
  add(60, box - Vec3{0.15F, 0.3F, 0.15F}, box + Vec3{0.15F, -0.1F, 0.15F});
  const Level level = find_level(views, points);
  CHECK(norm(level.up - Vec3{0, -1, 0}) < 0.3F * kDegree);
  CHECK(level.floor.value_or(0) == doctest::Approx(-1.5).epsilon(0.01));
  const Vec3 spot = choose_spot(level, {small_camera()}, views, points).value_or(box);
  CHECK(spot.y > 1.49F);
  CHECK(norm(spot - box) > 0.35F);
  CHECK(centrality({small_camera()}, views[0], spot) > 0.5F);
}

TEST_SUITE_END();

}  // namespace orrery::test
