// What the keyframes tell together: the camera, a closed turn, stray photos and parallax.
#include "rotation/view_graph.hpp"
#include "support/environment.hpp"
#include "support/pans.hpp"

namespace orrery::test {
namespace {

constexpr Vec2 kNoise{0.3F, 0.3F};  // Pixels, at most.

ViewPair pair_of(const Camera& camera, int first, int second, const Mat3& second_from_first, Vec2 noise = kNoise) {
  ViewPair pair{first, second, second_from_first, 1, 0, {}};
  Random random(first, second);
  while (pair.matches.size() < 80) {
    const Vec2 pixel{random.uniform(0, 639), random.uniform(0, 359)};
    const Vec2 seen = project_anyway(camera, second_from_first * to_ray(camera.from_pixel(pixel)));
    if (camera.shows(seen))
      pair.matches.push_back(
          {pixel, seen + Vec2{random.uniform(-noise.x, noise.x), random.uniform(-noise.y, noise.y)}, 1});
  }
  pair.inliers = 80;
  return pair;
}

void add_pair(ViewGraph& graph, RotationMap& map, const ViewPair& pair) {
  DecisionLog log;
  graph.add(map, {pair}, log);
}

/// Adds a keyframe every 30 degrees, up to the one numbered `last`.
void turn_to(int last, RotationMap& map, ViewGraph& graph, Vec2 noise = kNoise) {
  for (int i = static_cast<int>(map.keyframes.size()); i <= last; ++i) {
    const float yaw = 30 * static_cast<float>(i);
    map.keyframes.push_back({{turned(yaw), {0, yaw * kDegree, 0}, 1}, {std::max(i - 1, 0), {turned(i > 0 ? 30 : 0)}}});
    if (i > 0) add_pair(graph, map, pair_of(map.camera, i - 1, i, turned(-30), noise));
  }
}

}  // namespace

TEST_SUITE_BEGIN("panorama");

TEST_CASE("a turn tells the focal length and a barrel lens, and runs repeat") {
  Camera camera = Camera::from_field_of_view(640, 360, 62 * kDegree);
  camera.lens = Lens{.k1 = -0.2F, .k2 = 0.03F}.with_fold();
  RigConfig config = config_for(small_camera());
  config.estimate_camera();
  app::Film film(cube_room(2));
  const auto truth = [](int i) { return on_the_spot(11 * static_cast<float>(i), 3 * std::sin(static_cast<float>(i))); };
  std::vector<app::Picture> frames;
  frames.reserve(34);
  for (int i = 0; i < 34; ++i) frames.push_back(photograph(film, camera, truth(i)));
  const auto run = [&] {
    Rig rig(camera, config);
    for (int i = 0; i < 34; ++i) rig.show(frames[i]);
    const RotationMap map = rig.pipeline().finish_camera();
    return std::pair{map, rig.final_poses()};
  };
  const auto [map, poses] = run();
  CHECK(map.closed);
  CHECK(std::abs(map.camera.fx / camera.fx - 1) < 0.002F);
  const Vec2 edge{0, 180};
  CHECK(norm(camera.to_pixel(map.camera.from_pixel(edge)) - edge) < 1);  // The lens moves it by 25 pixels.
  REQUIRE(poses.size() == 34);
  for (int i = 0; i < 34; ++i) CHECK(degrees_between(poses[i].world_from_camera.rotation, truth(i).rotation) < 0.15F);
  if (backend() != "shuffled") CHECK(run().first.camera.fx == map.camera.fx);
}

TEST_CASE("a rotation that is related to its keyframe and resolved again and again stays a rotation") {
  RotationMap map{small_camera(), 1, {{}}};
  Orientation own{turned(33, 21)};
  for (int i = 0; i < 200; ++i) {
    map.keyframes.front().orientation = own;
    own = map.resolve(RelativeRotation::of(own, 0, own, {}));
  }
  CHECK(determinant(own.scene_from_camera) == doctest::Approx(1));
  CHECK(degrees_between(own.scene_from_camera, turned(33, 21)) < 0.05F);
}

TEST_CASE("a view that only looks like the first does not close the turn") {
  const Camera camera = small_camera();
  for (const int steps : {9, 10, 11}) {
    RotationMap map{camera};
    ViewGraph graph({0.3F, true}, {});
    turn_to(steps, map, graph);
    add_pair(graph, map, pair_of(camera, 0, steps, turned(30)));
    graph.refine(map, ViewGraph::Effort::kFinal, true);
    CAPTURE(steps);
    CHECK(map.closed == (steps == 11));
    CHECK(std::abs(map.camera.fx / camera.fx - 1) < 0.003F);
  }
}

TEST_CASE("nor does it where noise along the travel hides most of the strain") {
  constexpr Vec2 kAlong{1.5F, 0.05F};
  for (const int steps : {10, 11}) {
    RotationMap map{small_camera()};
    ViewGraph graph({0.3F, true}, {});
    turn_to(steps, map, graph, kAlong);
    add_pair(graph, map, pair_of(small_camera(), 0, steps, turned(30), kAlong));
    CHECK(map.closed == (steps == 11));
  }
}

TEST_CASE("the gap of a turn that closes is its own, and not that of an earlier lookalike") {
  RotationMap map{small_camera()};
  ViewGraph graph({0, false}, {});
  turn_to(8, map, graph);
  add_pair(graph, map, pair_of(map.camera, 0, 8, turned(30)));
  CHECK(graph.turn_gap() == doctest::Approx(90 * kDegree).epsilon(0.01));
  turn_to(11, map, graph);
  add_pair(graph, map, pair_of(map.camera, 0, 11, turned(30)));
  CHECK(map.closed);
  CHECK(graph.turn_gap() < 0.01F * kDegree);
}

TEST_CASE("photos with a third of overlap, in two rows, are all placed, wherever a stray one lies among them") {
  const Camera camera = small_camera();
  app::Film film(cube_room(2));
  const std::vector truths{turned(0), turned(47), turned(94), turned(141), turned(0, 28), turned(47, 28)};
  for (const int stray : {0, 1, 3}) {
    RigConfig config = config_for(small_camera());
    config.estimate_camera(Camera::from_field_of_view(640, 360, 60 * kDegree));
    config.photos = truths.size() + 1;
    Rig rig(camera, config);
    for (int i = 0; i < std::ssize(truths); ++i) {
      if (i == stray) rig.show(mosaic(7, 640, 360));
      rig.show(film, {truths[i], {}});
    }
    CAPTURE(stray);
    const std::vector<TimedPose> poses = rig.final_poses();
    REQUIRE(poses.size() == truths.size());
    for (int i = 0; i < std::ssize(truths); ++i) {
      CHECK(frame_of(poses[i]) == (i < stray ? i : i + 1));
      CHECK(degrees_between(poses[i].world_from_camera.rotation, truths[i]) < 0.5F);
    }
    CHECK(std::abs(blend(rig).width - 1024 * (141 + 76) / 360) < 16);
  }
}

TEST_CASE("six photos through a wide barrel lens close their turn, far from the guessed focal length") {
  Camera camera = Camera::from_field_of_view(640, 360, 85 * kDegree);
  camera.lens = Lens{.k1 = -0.12F}.with_fold();
  RigConfig config = config_for(small_camera());
  config.estimate_camera(Camera::from_field_of_view(640, 360, 65 * kDegree));
  config.photos = 6;
  app::Film film(cube_room(2));
  Rig rig(camera, config);
  for (int i = 0; i < 6; ++i)
    REQUIRE(rig.show(film, on_the_spot(60 * static_cast<float>(i) + 10)).inner.rotation.tracked);
  const RotationMap map = rig.pipeline().finish_camera();
  CHECK(map.closed);
  CHECK(std::abs(map.camera.fx / camera.fx - 1) < 0.003F);
  CHECK(degrees_between(map.scene_from(3), turned(180)) < 0.1F);
}

TEST_CASE("frames with much parallax are told of, and stay out of the panorama") {
  const Camera camera = small_camera();
  std::vector<app::Board> posts;
  for (int i = 0; i < 9; ++i) {
    const Mat3 way = turned(18 * static_cast<float>(i) - 20);
    const float distance = i % 2 == 0 ? 0.7F : 1.1F;
    posts.push_back({mosaic(20 + i, 120, 600),
                     way * Vec3{-0.1F * distance, -0.6F, distance},
                     way * Vec3{0.2F * distance, 0, 0},
                     {0, 1.2F, 0}});
  }
  app::Film film = room_with(posts);
  Rig rig(camera, config_for(camera));
  for (const float yaw : {0.0F, 20.0F, 40.0F}) CHECK_FALSE(rig.show(film, on_the_spot(yaw)).inner.rotation.parallax);
  const Panorama before = blend(rig);
  int told = 0;
  for (int i = 1; i <= 24; ++i) {
    const auto step = static_cast<float>(i);
    const Tracked state = rig.show(film, {turned(40 + 1.5F * step), {0, 0.01F * step, -0.008F * step}});
    REQUIRE(state.inner.rotation.tracked);
    told += state.inner.rotation.parallax ? 1 : 0;
  }
  CHECK(told >= 12);
  const Panorama after = blend(rig);
  CHECK(after.views_left_out > 0);
  CHECK(std::abs(after.width - before.width) < 4);
}

TEST_SUITE_END();

}  // namespace orrery::test
