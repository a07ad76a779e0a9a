// ArUco markers and AprilTags before a simulated camera.
#include <doctest/doctest.h>

#include "demo/demo.hpp"
#include "support/program.hpp"
#include "support/targets.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

void add_marker(std::vector<app::Board>& boards, const std::string& dictionary, int id, float side, const Rigid& pose) {
  boards.push_back(app::printed_marker(marker_target({dictionary, id, id}, side), pose));
}

app::Film room_with_marker(const std::string& dictionary, int id, float side) {
  std::vector<app::Board> boards;
  add_marker(boards, dictionary, id, side, {Mat3::identity(), {}});
  return room_with(std::move(boards));
}

std::vector<int> ids_of(const TrackingResult& result) {
  std::vector<int> ids;
  ids.reserve(result.markers.size());
  for (const MarkerResult& marker : result.markers) ids.push_back(marker.marker);
  return ids;
}

}  // namespace

TEST_SUITE_BEGIN("tracking");

TEST_CASE("a marker is followed through its face-on view without a flip, to a quarter of a pixel") {
  constexpr float kSide = 0.1F;
  const Camera camera = small_camera();
  app::Film film = room_with_marker("4x4_50", 7, kSide);
  Rig rig(camera, targets_only(camera, {marker_target({"4x4_50", 7, 7}, kSide)}));
  for (int i = 0; i < 30; ++i) {
    CAPTURE(i);
    const Rigid truth = facing(0.7F, 1.5F * static_cast<float>(15 - i), 1, 3 * static_cast<float>(i));
    const Tracked state = rig.show(with_noise(photograph(film, camera, truth), 2, i));
    REQUIRE(state.state == TrackingState::kTarget);
    CHECK(state.targets[0].marker == 7);
    CHECK(state.targets[0].followed == (i > 0));
    CHECK(corner_error(state.targets[0], camera, inverse(truth), {kSide, kSide}) < 0.25F);
    CHECK(degrees_between(state.world_from_camera.rotation, truth.rotation) < 1.5F);
  }
}

TEST_CASE("markers of every size of code are placed through a lens, at a steep slant, and when white blooms") {
  constexpr float kSide = 0.1F;
  Camera camera = small_camera();
  camera.lens = Lens{.k1 = -0.2F}.with_fold();
  for (const auto& [dictionary, id] : {std::pair{"original", 0}, {"7x7_1000", 999}, {"16h5", 3}, {"36h11", 586}}) {
    const std::string name = dictionary;
    CAPTURE(name);
    app::Film film = room_with_marker(dictionary, id, kSide);
    Rig rig(camera, targets_only(camera, {marker_target({dictionary, id, id}, kSide)}));
    Rigid truth = facing(0.4F, 62, 10, 100);
    truth.rotation = truth.rotation * turned(15);
    const auto overexposed = [](Vec2 /*pixel*/, float grey) { return 30 + 1.8F * grey; };
    const Tracked state = rig.show(retouched(photograph(film, camera, truth), overexposed));
    CHECK(corner_error(state.targets[0], camera, inverse(truth), {kSide, kSide}) < 0.4F);
  }
}

TEST_CASE("a marker that gives way to another of the same place is not reported for it") {
  const Camera camera = small_camera();
  Rig rig(camera, targets_only(camera, {marker_target({"original", 0, 1023}, 0.1F)}));
  const Rigid truth = facing(0.5F, 20, 10);
  app::Film first = room_with_marker("original", 4, 0.1F);
  app::Film second = room_with_marker("original", 5, 0.1F);
  CHECK(ids_of(rig.show(first, truth)) == std::vector{4});
  const Tracked state = rig.show(second, truth);
  CHECK(ids_of(state) == std::vector{5});
  CHECK(state.reason == LostReason::kNoTarget);
  rig.tracker().reset();
  CHECK(rig.show(second, truth).targets[0].marker == 5);
}

TEST_CASE("256 markers are tracked at once, beside a picture, and each belongs to the set that names the fewest") {
  constexpr float kSide = 0.03F;
  const Camera camera = Camera::from_field_of_view(1280, 720, 70 * kDegree);
  std::vector<app::Board> boards{poster(mosaic(1), {Mat3::identity(), {0.55F, 0, 0}})};
  const auto place_of_id = [](int id) {
    const Vec2 place = 0.045F * to_vec2(id % 20 - 13, id / 20 - 6);
    return Rigid{Mat3::identity(), {place.x, place.y, 0}};
  };
  for (int id = 0; id < kMaxMarkers + 2; ++id) add_marker(boards, "5x5_1000", id, kSide, place_of_id(id));
  app::Film film(std::move(boards));
  Rig rig(camera, targets_only(camera, {as_target(mosaic(1)), marker_target({"5x5_1000", 0, 999}, kSide),
                                        marker_target({"5x5_1000", 130, 130}, kSide)}));
  rig.show(film, facing(1.05F, 3, 2));
  const Rigid truth = facing(1.05F, 4, 2, 0.5F);
  const Tracked state = rig.show(film, truth);
  CHECK(state.targets[0].seen);
  REQUIRE(state.markers.size() == kMaxMarkers);
  for (const MarkerResult& marker : state.markers) {
    CAPTURE(marker.marker);
    CHECK(marker.followed);
    CHECK(marker.target == (marker.marker == 130 ? 2 : 1));
    CHECK(corner_error(marker, camera, inverse(truth) * place_of_id(marker.marker), {kSide, kSide}) < 0.5F);
  }
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("tracker");

TEST_CASE("a live source's markers are searched for beside the frames") {
  const Camera camera = small_camera();
  RigConfig config = targets_only(camera, {marker_target({"36h11", 0, 586}, 0.1F)});
  config.live = true;
  Rig rig(camera, config);
  app::Film film = room_with_marker("36h11", 76, 0.1F);
  const Rigid before = facing(0.5F, 20, 10);
  CHECK(rig.show(film, before).markers.empty());
  const Rigid truth{before.rotation * turned(2.5F, 1), before.translation};  // The search saw it 20 px from here.
  const app::Picture picture = photograph(film, camera, truth);
  Tracked state;
  REQUIRE(eventually([&] { return (state = rig.show(picture)).targets[0].seen; }));
  CHECK(corner_error(state.targets[0], camera, inverse(truth), {0.1F, 0.1F}) < 0.2F);
}

TEST_CASE("markers that lie still give the map metres, though the lead was seen too briefly and another is carried") {
  constexpr float kSide = 0.2F;
  const auto truth = [](int frame) { return Rigid{turned(0, -5), {0.03F * static_cast<float>(frame), 0, -1.8F}}; };
  const auto on_wall = [](float x, float y) { return Rigid{Mat3::identity(), {x, y, 0}}; };
  Walk walk(mapping_config({marker_target({"4x4_50", 0, 49}, kSide)}));
  std::vector<app::Board> room = cube_room(2);
  for (app::Board& wall : room) wall.top_left.z -= 1.99F;
  std::vector<app::Board> still = room;
  add_marker(still, "4x4_50", 5, kSide, on_wall(0.6F, 0.4F));
  add_marker(still, "4x4_50", 6, kSide, on_wall(0.2F, -0.2F));
  app::Film film(still);
  for (int i = 0; i < 28; ++i) {
    app::Picture picture = photograph(film, small_camera(), truth(i));
    std::vector<app::Board> passing;
    add_marker(passing, "4x4_50", 9, kSide,
               on_wall(0.9F + 0.02F * static_cast<float>(i), -0.3F + 0.01F * static_cast<float>(i)));
    if (i < 2) add_marker(passing, "4x4_50", 1, kSide, on_wall(0, 0.3F));
    app::Film over(passing);
    const app::Picture front = photograph(over, small_camera(), truth(i));
    const Rgba nothing = front.rgba.front();
    std::ranges::transform(front.rgba, picture.rgba, picture.rgba.begin(),
                           [&](Rgba own, Rgba behind) { return own == nothing ? behind : own; });
    walk.show(picture, truth(i));
  }
  const float way = truth(27).translation.x;
  const Tracked& last = walk.states.back();
  CHECK(ids_of(last) == std::vector{5, 6, 9});
  CHECK(last.state == TrackingState::kWorld);
  CHECK(last.metric);
  CHECK(norm(last.world_from_camera.translation - walk.states[0].world_from_camera.translation) ==
        doctest::Approx(way).epsilon(0.03));
  const Solution solution = walk.rig.tracker().solve();
  CHECK(solution.frames.back().metric);
  CHECK(norm(solution.frames.back().world_from_camera.translation - solution.frames[2].world_from_camera.translation) ==
        doctest::Approx(way - truth(2).translation.x).epsilon(0.01));
}

TEST_SUITE_END();

}  // namespace orrery::test
