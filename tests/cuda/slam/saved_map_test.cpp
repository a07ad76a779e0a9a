// A map that is saved, and other cameras that come back to its room.
#include <doctest/doctest.h>

#include "formats/map_file.hpp"
#include "support/targets.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr std::array<Vec3, 2> kMarkedPlaces{{{0.1F, 2, 1.4F}, {0.5F, 1.45F, 2}}};  // On the floor, and on the wall.

Rigid first_visit(int frame) {
  return {turned(0.3F * static_cast<float>(frame), -28), {0.03F * static_cast<float>(frame) - 0.4F, 1, 0}};
}

/// With an anchor at each of the places. It is made once.
const std::shared_ptr<const SavedMap>& room_map() {
  static const std::shared_ptr<const SavedMap> kMap = [] {
    app::Film film(cube_room(2));
    Walk walk(mapping_config());
    Tracker& tracker = walk.rig.tracker();
    walk.go(film, 4, first_visit);
    for (int k = 0; k < 2; ++k)
      tracker.place_anchor(k, project_anyway(small_camera(), inverse(first_visit(3)) * kMarkedPlaces.at(k)));
    walk.go(film, 26, first_visit);
    return std::make_shared<const SavedMap>(tracker.save_map(tracker.solve()));
  }();
  return kMap;
}

/// Through another lens, which it is not told, and in dim light.
class Return {
 public:
  explicit Return(std::shared_ptr<const SavedMap> map) : rig(kLens, config_with(std::move(map))) {}

  void go(app::Film& film, int frames, const std::function<Rigid(int)>& truth) {
    const auto dimmed = [](Vec2 /*pixel*/, float grey) { return 150 * std::pow(grey / 255, 1.4F); };
    for (int i = 0; i < frames; ++i) {
      truths.push_back(truth(i));
      states.push_back(rig.show(with_noise(retouched(photograph(film, kLens, truths.back()), dimmed), 1, i)));
    }
  }

  /// The worst of the two anchors.
  float miss_px(const std::vector<AnchorResult>& anchors, std::size_t frame) const {
    float worst = 0;
    for (std::size_t k = 0; k < kMarkedPlaces.size(); ++k) {
      const Vec2 pixel = project_anyway(kLens, inverse(truths.at(frame)) * kMarkedPlaces.at(k));
      if (kLens.shows(pixel)) worst = greater(worst, norm(anchors.at(k).pixel.value_or(Vec2{kNoPixel, 0}) - pixel));
    }
    return worst;
  }

  /// Live from the frame `first` on, and in all frames of the final solution.
  Solution check_anchors(std::size_t first) {
    Solution solution = rig.tracker().solve();
    for (std::size_t i = 0; i < states.size(); ++i) {
      CAPTURE(i);
      CHECK(solution.frames[i].map == 0);
      CHECK(miss_px(solution.frames[i].anchors, i) < 1.5F);
      if (i < first) continue;
      CHECK(states[i].state == TrackingState::kWorld);
      CHECK(states[i].frame_of_reference == 0);
      CHECK(miss_px(states[i].anchors, i) < 2);
    }
    return solution;
  }

  static inline const Camera kLens = Camera::from_field_of_view(640, 360, 82 * kDegree);
  Rig rig;
  std::vector<Tracked> states;
  std::vector<Rigid> truths;

 private:
  static RigConfig config_with(std::shared_ptr<const SavedMap> map) {
    RigConfig config = mapping_config();
    config.estimate_camera();
    config.saved_map = std::move(map);
    return config;
  }
};

Rigid on_tripod(int /*frame*/) { return {turned(-8, -33), {0.5F, 0.8F, 0.1F}}; }

}  // namespace

TEST_SUITE_BEGIN("tracker");

TEST_CASE("a camera at rest gets its lens, its position and the anchors from a saved map") {
  app::Film film(cube_room(2));
  Return visit(room_map());
  visit.go(film, 10, on_tripod);
  CHECK(visit.states.front().frame_of_reference != 0);
  CHECK_FALSE(visit.states.front().anchors.at(0).known);
  const Solution solution = visit.check_anchors(2);
  CHECK(solution.camera.fx == doctest::Approx(Return::kLens.fx).epsilon(0.01));
  CHECK(solution.frames.back().state == TrackingState::kWorld);
  const Rigid& saved = room_map()->anchors.at(1).value().world_from_anchor;
  CHECK(norm(solution.frames.back().anchors.at(1).world_from_anchor.translation - saved.translation) < 1e-4F);
  CHECK(norm(solution.up - room_map()->up) < 1e-5F);

  visit.rig.tracker().reset();
  visit.go(film, 3, on_tripod);
  CHECK(visit.miss_px(visit.states.back().anchors, 0) < 2);
}

TEST_CASE("a saved map is found late, is extended by what the camera saw before, and keeps its frame") {
  app::Film film(cube_room(2));
  const auto coming_back = [](int frame) {
    const float share = 1 - static_cast<float>(frame) / 39;
    return Rigid{turned(-95 * share, -28), {-0.2F * share, 1, -0.9F * share}};
  };
  Return visit(room_map());
  visit.go(film, 40, coming_back);
  CHECK(visit.states[3].frame_of_reference != 0);
  const SavedMap extended = visit.rig.tracker().save_map(visit.check_anchors(34));
  REQUIRE(extended.points.size() > room_map()->points.size());
  CHECK(norm(extended.points.front().direction - room_map()->points.front().direction) < 1e-6F);
  CHECK(norm(extended.anchors.at(0).value().world_from_anchor.translation -
             room_map()->anchors.at(0).value().world_from_anchor.translation) < 1e-4F);

  // Only the second visit saw this view.
  const Rigid expected = visit.rig.tracker().solve().frames[3].world_from_camera;
  Return third(std::make_shared<const SavedMap>(extended));
  third.go(film, 4, [&](int /*frame*/) { return coming_back(3); });
  CHECK(third.states.back().frame_of_reference == 0);
  CHECK(norm(third.states.back().world_from_camera.translation - expected.translation) < 0.02F);
}

TEST_CASE("another room is not taken for a saved map's, and nothing is saved of it") {
  std::vector<app::Board> walls = cube_room(2);
  for (int i = 0; i < std::ssize(walls); ++i) walls[i].picture = mosaic(200 + i, 900, 900);
  app::Film film(std::move(walls));
  Return visit(room_map());
  visit.go(film, 12, first_visit);
  const Solution solution = visit.rig.tracker().solve();
  CHECK(solution.poses.empty());
  for (std::size_t i = 0; i < visit.states.size(); ++i) {
    CHECK(visit.states[i].frame_of_reference != 0);
    CHECK_FALSE(visit.states[i].anchors.at(0).known);
    CHECK(solution.frames[i].map != 0);
  }
  CHECK_THROWS_WITH(visit.rig.tracker().save_map(solution), "the saved map's room was never recognised");
}

TEST_CASE("a map file of version 1, which the CPU made, finds its room") {
  const std::string path = std::string(ORRERY_STORED_FILES) + "/room-version-1.map";
  app::Film film(cube_room(2));
  Return visit(app::read_map(path));
  visit.go(film, 6, on_tripod);
  visit.check_anchors(2);
}

TEST_SUITE_END();

}  // namespace orrery::test
