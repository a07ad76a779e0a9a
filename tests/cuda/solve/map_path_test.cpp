// How the final solve's maps are put into the world.
#include "solve/map_path.hpp"

#include <doctest/doctest.h>

#include "math/random.hpp"
#include "support/geometry.hpp"

namespace orrery::test {
namespace {

constexpr Vec2 kHalfSize{0.15F, 0.1F};
const Sim3 kMapFromWorld{turned(30, 10), {1, 2, 3}, 0.5F};

Rigid passing(int frame) { return {turned(2), {0.02F * static_cast<float>(frame) - 0.3F, 0, -0.8F}}; }

PathFrame in_map(const Rigid& world_from_camera, int map = 0) {
  return {SolvedFrame{map, kMapFromWorld * world_from_camera, 1, true, 100, 0.1F, 2}};
}

PathFrame on_target_at(const Rigid& world_from_camera, Vec3 target) {
  return {in_map(world_from_camera).solved, Rigid{Mat3::identity(), -target} * world_from_camera, true, 100};
}

float worst_miss_of(const MapPath& path, Rigid (*truth)(int)) {
  float worst = 0;
  for (int i = 0; i < std::ssize(path.frames); ++i)
    worst = greater(worst, norm(path.frames[i].value().world_from_camera.translation - truth(i).translation));
  return worst;
}

}  // namespace

TEST_SUITE_BEGIN("math");

TEST_CASE("without a target the longest shot is the world, and the others keep maps of their own") {
  std::vector<PathFrame> frames;
  frames.reserve(30);
  for (int i = 0; i < 30; ++i) frames.push_back(in_map(passing(i), i < 10 ? 1 : 0));
  frames[0].world_from_camera = {Mat3::identity(), {}};
  const MapPath path = place_in_world(frames, std::nullopt, {});
  CHECK(path.frames[5].value().map == 1);
  CHECK(path.frames[20].value().map == 0);
  CHECK(norm(path.frames[10].value().world_from_camera.translation) < 1e-5F);
  CHECK(path.main_map.value().map == 0);
}

TEST_CASE("rotation tracking fills the gaps of a pan, but not those after the camera has travelled") {
  std::vector<PathFrame> frames(3, {{}, Rigid{turned(5), {}}});
  CHECK(place_in_world(frames, std::nullopt, {}).frames[2]);
  frames[1].solved = in_map(passing(0)).solved;
  CHECK_FALSE(place_in_world(frames, std::nullopt, {}).frames[2]);
}

TEST_CASE("a target's scale holds for the map only as far as the camera's position is unbroken") {
  std::vector<PathFrame> frames;
  frames.reserve(40);
  for (int i = 0; i < 40; ++i) frames.push_back(i >= 10 && i < 30 ? on_target_at(passing(i), {}) : in_map(passing(i)));
  for (const int i : {5, 35}) frames[i].solved.value().has_position = false;
  using Range = std::pair<std::size_t, std::size_t>;
  CHECK(place_in_world(frames, kHalfSize, {}).main_map.value().metric_frames == Range{6, 35});
  for (int i = 10; i < 30; ++i) frames[i] = on_target_at(passing(10), {});
  CHECK(place_in_world(frames, kHalfSize, {}).main_map.value().metric_frames == Range{});
}

TEST_CASE("a second copy of the target does not move the world") {
  std::vector<PathFrame> frames;
  frames.reserve(130);
  for (int i = 0; i < 130; ++i)
    frames.push_back(i < 30 ? on_target_at(passing(i), {})
                            : (i >= 100 ? on_target_at(passing(i), {2, 0, 0}) : in_map(passing(i))));
  const MapPath path = place_in_world(frames, kHalfSize, {});
  CHECK(worst_miss_of(path, passing) < 0.002F);
  CHECK(path.frames[60].value().metric);
}

TEST_CASE("drift between two views of the target is spread over the way") {
  const auto there_and_back = [](int i) { return passing(100 - std::abs(i - 100)); };
  std::vector<PathFrame> frames;
  for (int i = 0; i < 200; ++i) {
    const Rigid truth = there_and_back(i);
    frames.push_back(i < 30 || i >= 170 ? on_target_at(truth, {}) : PathFrame{});
    const float drift = 0.05F * clamp(static_cast<float>(i - 30) / 140, 0.0F, 1.0F);
    frames.back().solved = in_map({truth.rotation, truth.translation + Vec3{0, drift, 0}}).solved;
  }
  CHECK(worst_miss_of(place_in_world(frames, kHalfSize, {}), +there_and_back) < 0.003F);
}

TEST_CASE("a small target that stands still gives the world, and the map the poses") {
  Random random(1, 0);
  std::vector<PathFrame> frames;
  for (int i = 0; i < 40; ++i) {
    frames.push_back(on_target_at(passing(i), {}));
    frames.back().patches = 20;
    // It shows much the same from anywhere on a sphere about it.
    frames.back().world_from_camera = Rigid{turned(random.uniform(-6, 6), random.uniform(-6, 6)), {}} * passing(i);
  }
  CHECK(worst_miss_of(place_in_world(frames, 0.3F * kHalfSize, {}), passing) < 0.03F);
}

TEST_SUITE_END();

}  // namespace orrery::test
