// The final solve, on made-up tracks whose truth is known.
#include <doctest/doctest.h>

#include <algorithm>

#include "reconstruction/choose_model.hpp"
#include "support/backends.hpp"
#include "support/clips.hpp"

namespace orrery::test {
namespace {

/// It turns about two axes as it goes, which tells the focal length.
Rigid stroll(float t) {
  return {turned(0.6F * t, 6 * std::sin(0.1F * t)), {0.015F * t - 0.4F, 0.05F * std::sin(0.2F * t), 0.005F * t}};
}

Rigid shaky_stroll(float t) { return stroll(t) * Rigid{turned(std::sin(0.6F * t), std::sin(0.5F * t + 1)), {}}; }

float focal_error(const SolvedClip& clip, int frame = 0) {
  return std::abs(clip.solution.lens.camera.fx * clip.frame(frame).zoom /
                      (clip.recipe.lens.camera.fx * clip.recipe.zoom(frame)) -
                  1);
}

void check_true_path(const SolvedClip& clip, float metres = 0.001F) {
  CHECK(clip.solved_frames() == clip.recipe.frames);
  CHECK(clip.position_error() < metres);
  CHECK(clip.rotation_error() < 0.1F);
}

}  // namespace

TEST_SUITE_BEGIN("solve");

TEST_CASE("every frame of a walk is solved, and the lens gets no term that the tracks do not ask for") {
  const SolvedClip clip = solve_made_up({.path = shaky_stroll});
  check_true_path(clip);
  CHECK(focal_error(clip) < 0.002F);
  CHECK(clip.solution.focal_told);
  CHECK_FALSE(clip.solution.lens.camera.lens.distorts());
  CHECK(norm(clip.solution.lens.readout) == 0);
  CHECK(clip.solution.lens.camera.cx == small_camera().cx);
  for (int i = 0; i < clip.recipe.frames; ++i) {
    CHECK(clip.frame(i).zoom == 1);
    CHECK(clip.frame(i).has_position);
    CHECK(clip.frame(i).error_px == doctest::Approx(0.14).epsilon(0.04));
  }
}

TEST_CASE("the lens is found") {
  ClipRecipe recipe{.path = shaky_stroll};
  SUBCASE("with a rolling shutter, in rows or in columns") {
    for (const Vec2 readout : {Vec2{0, 0.024F}, Vec2{-0.015F, 0}}) {
      recipe.lens.readout = readout;
      const SolvedClip clip = solve_made_up(recipe);
      check_true_path(clip, 0.002F);
      CHECK(norm(clip.solution.lens.readout - readout) < 0.002F);
    }
  }
  SUBCASE("with a barrel") {
    recipe.lens.camera.lens = Lens{.k1 = -0.1F}.with_fold();
    const SolvedClip clip = solve_made_up(recipe);
    check_true_path(clip);
    CHECK(std::abs(clip.solution.lens.camera.lens.k1 + 0.1F) < 0.005F);
  }
  SUBCASE("of an action camera") {
    recipe.lens.camera = {640, 360, 310, 310, 319.5F, 179.5F, 0, Lens::of(FisheyeLens{})};
    const SolvedClip clip = solve_made_up(recipe);
    check_true_path(clip);
    CHECK(clip.solution.lens.camera.lens.is_fisheye);
    CHECK(focal_error(clip) < 0.003F);
  }
  SUBCASE("of a picture that was cropped at one side") {
    recipe.lens.camera.cx += 150;
    recipe.lens.camera.cy -= 60;
    const SolvedClip clip = solve_made_up(recipe);
    check_true_path(clip);
    const Camera& found = clip.solution.lens.camera;
    CHECK(norm(Vec2{found.cx - recipe.lens.camera.cx, found.cy - recipe.lens.camera.cy}) < 2);
    for (int i = 0; i < recipe.frames; ++i) CHECK(focal_error(clip, i) < 0.005F);
  }
  SUBCASE("that zooms") {
    recipe.zoom = [](int i) { return std::exp2(clamp(static_cast<float>(i - 15) / 30, 0.0F, 1.0F)); };
    const SolvedClip clip = solve_made_up(recipe);
    check_true_path(clip, 0.003F);
    for (int i = 0; i < recipe.frames; ++i) CHECK(focal_error(clip, i) < 0.005F);
  }
}

TEST_CASE("a slight readout along the wrong axis, as a young live map may take, gives way to the true one") {
  ClipRecipe recipe{.path = shaky_stroll};
  recipe.lens.readout = {0, 0.024F};
  Reconstruction map = solve_made_up(recipe).solution.maps.at(0);
  map.model.readout_x = true;
  map.model.readout_y = false;
  map.lens.readout = {-0.002F, 0};
  const std::unique_ptr<Device> device = make_device();
  DecisionLog log(false);
  Workshop workshop({}, recipe.options, *device, log, nullptr);
  try_shutter_and_fisheye(map, workshop);
  CHECK(norm(map.lens.readout - recipe.lens.readout) < 0.002F);
}

TEST_CASE("a map that grew bent through a zoom is grown anew, however little the zoom gains") {
  ClipRecipe recipe{.frames = 120, .path = [](float t) { return stroll(0.5F * t); }};
  recipe.zoom = [](int i) {
    const auto t = static_cast<float>(i);
    return std::exp2(clamp((t - 15) / 40, 0.0F, 1.0F) - 0.5F * clamp((t - 95) / 15, 0.0F, 1.0F));
  };
  recipe.options.models.regrowth = 100;
  check_true_path(solve_made_up(recipe), 0.003F);
}

TEST_CASE("a pan has no positions, but its focal length and its zoom") {
  const SolvedClip clip = solve_made_up({.path =
                                             [](float t) {
                                               return Rigid{shaky_stroll(t).rotation, {}};
                                             },
                                         .zoom = [](int i) { return 1 + 0.005F * static_cast<float>(i); }});
  REQUIRE(clip.solved_frames() == clip.recipe.frames);
  CHECK(clip.rotation_error() < 0.1F);
  for (int i = 0; i < clip.recipe.frames; ++i) {
    CHECK_FALSE(clip.frame(i).has_position);
    CHECK(norm(clip.frame(i).map_from_camera.translation) == 0);
    CHECK(focal_error(clip, i) < 0.005F);
  }
}

TEST_CASE("a short step ahead is no zoom, although a pan with one fits within the margin") {
  ClipRecipe recipe{.path = [](float t) {
    return Rigid{turned(0.1F * t, 2 * std::sin(0.1F * t)), {0, 0, 0.002F * t}};
  }};
  recipe.options.models.travel = 5;
  const SolvedClip clip = solve_made_up(recipe);
  CHECK(clip.frame(59).has_position);
  CHECK(clip.frame(59).zoom == clip.frame(0).zoom);
}

TEST_CASE("a slide is no pan, and tells no focal length") {
  const SolvedClip clip = solve_made_up({.path = [](float t) { return Rigid{turned(10), {0.02F * t, 0, 0}}; }});
  check_true_path(clip);
  CHECK(clip.frame(0).has_position);
  CHECK_FALSE(clip.solution.focal_told);
  CHECK(clip.solution.lens.camera.fx == doctest::Approx(Camera::from_field_of_view(640, 360, 60 * kDegree).fx));
}

TEST_CASE("a caption, and things that move, are left out") {
  check_true_path(solve_made_up({.path = shaky_stroll, .mover_share = 0.3F, .caption_tracks = 120}), 0.002F);
}

TEST_CASE("each shot is solved, those that meet are one map, and a blank frame has no pose") {
  const SolvedClip clip =
      solve_made_up({.frames = 100,
                     .path =
                         [](float t) {
                           return stroll(t < 65 ? t : 110 - t) * Rigid{turned(0), {0, t < 65 ? 0 : 0.2F, 0}};
                         },
                     .room = [](int i) { return i == 64 ? -1 : (i >= 40 && i < 65 ? 1 : 0); }});
  CHECK_FALSE(clip.solution.frames[64]);
  REQUIRE(clip.solved_frames() == 99);
  CHECK(clip.frame(99).map == clip.frame(0).map);
  CHECK(clip.frame(50).map != clip.frame(0).map);
  for (const int frame : {0, 50}) CHECK(clip.position_error(clip.frame(frame).map) < 0.002F);
}

TEST_CASE("a place that returns gives back the scale that a turn on the spot has lost") {
  const auto ramp = [](float t, float first, float last) { return clamp((t - first) / (last - first), 0.0F, 1.0F); };
  const SolvedClip clip = solve_made_up(
      {.frames = 130,
       .path =
           [&](float t) {
             const float out = ramp(t, 0, 20) - 0.8F * ramp(t, 50, 75) + 0.5F * ramp(t, 105, 130);
             return Rigid{turned(180 * (ramp(t, 20, 50) + ramp(t, 75, 105))), {1.5F * out, 0.1F * out, 0}};
           }},
      ClipPrior{small_camera(), {}, small_camera()});
  CHECK(clip.solved_frames() == 130);
  CHECK(clip.position_error() < 0.005F);
  CHECK_FALSE(clip.frame(35).has_position);
}

TEST_CASE("a given focal length is kept, and reported if the tracks contradict it") {
  for (const float factor : {1.0F, 1.3F}) {
    const Camera given = BundleLens{small_camera()}.zoomed(factor);
    const ClipSolution solution = solve_made_up({.path = shaky_stroll}, ClipPrior{given, {}, given}).solution;
    CHECK(solution.lens.camera.fx == given.fx);
    CHECK(solution.contradicting_focal.has_value() == (factor > 1));
    CHECK(solution.contradicting_focal.value_or(given.fx) == doctest::Approx(small_camera().fx).epsilon(0.01));
  }
}

TEST_CASE("a solve tells its progress, and one that is stopped still has every frame") {
  std::vector<float> shares;
  CHECK_FALSE(solve_made_up({.path = shaky_stroll}, {}, [&](float share) {
                shares.push_back(share);
                return true;
              }).solution.hurried);
  REQUIRE(shares.size() > 5);
  CHECK(std::ranges::is_sorted(shares));
  CHECK(shares.back() == doctest::Approx(1));
  const SolvedClip clip = solve_made_up({.path = shaky_stroll}, {}, [](float /*share*/) { return false; });
  CHECK(clip.solution.hurried);
  CHECK(clip.solved_frames() == clip.recipe.frames);
  CHECK(clip.position_error() < 0.01F);
}

TEST_CASE("a full store keeps fewer tracks of every frame") {
  const SolvedClip clip = solve_made_up({.path = shaky_stroll, .capacity = 150'000});
  check_true_path(clip, 0.002F);
  const int all = solve_made_up({.frames = 20, .path = shaky_stroll}).frame(0).inliers;
  CHECK(clip.frame(0).inliers < 0.6 * all);
}

TEST_CASE("a shot with too many sightings is solved from fewer points") {
  constexpr std::size_t kMost = 2100;
  const auto sightings = [](const SolvedClip& clip) {
    std::size_t count = 0;
    for (const ScenePoint& point : clip.solution.maps.at(0).points) count += point.sightings.size();
    return count;
  };
  ClipRecipe recipe{.path = shaky_stroll};
  CHECK(sightings(solve_made_up(recipe)) > kMost + kMost / 5);
  recipe.options.views.max_shot_sightings = kMost;
  const SolvedClip clip = solve_made_up(recipe);
  CHECK(sightings(clip) < kMost + kMost / 10);
  check_true_path(clip);
}

TEST_SUITE_END();

}  // namespace orrery::test
