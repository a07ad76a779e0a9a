// Pictures that look like each other, or like themselves a little further on.
#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace orrery::test {
namespace {

/// Cards are all the same above `shared` of their height.
app::Picture card(int seed, float shared) {
  app::Picture picture = mosaic(seed);
  std::copy_n(mosaic(20).rgba.begin(), picture.width * round_to_int(shared * static_cast<float>(picture.height)),
              picture.rgba.begin());
  return picture;
}

constexpr int kTilesAcross = 8;

/// Only its top left corner is unlike the rest.
app::Picture tiles() {
  app::Picture picture = mosaic(1);
  const std::vector<Rgba> source = picture.rgba;
  const int side = picture.width / kTilesAcross;
  for (int i = 0; i < picture.width * picture.height; ++i) {
    const int x = i % picture.width;
    const int y = i / picture.width;
    if (greater(x, y) >= 2 * side) picture.rgba[i] = source[y % side * picture.width + x % side];
  }
  return picture;
}

}  // namespace

TEST_SUITE_BEGIN("tracking");

TEST_CASE("of two cards that are half the same, only the one that is there is seen") {
  const Camera camera = small_camera();
  Rig rig(camera, targets_only(camera, {as_target(card(1, 0.55F)), as_target(card(2, 0.55F))}));
  const Rigid truth = facing(0.45F, 15, 10);
  for (const int shown : {0, 0, 1, 1, 0}) {
    app::Film film = room_with({poster(card(shown + 1, 0.55F))});
    const Tracked state = rig.show(film, truth);
    CAPTURE(shown);
    CHECK(corner_error(state.targets[shown], camera, inverse(truth)) < 0.3F);
    CHECK_FALSE(state.targets[1 - shown].seen);
  }
}

TEST_CASE("a picture that shares a banner with the target, or half of it, is not the target") {
  const Camera camera = small_camera();
  for (const float shared : {0.3F, 0.55F}) {
    Rig rig(camera, targets_only(camera, {as_target(card(1, shared))}));
    app::Film other = room_with({poster(card(2, shared))});
    CHECK_FALSE(rig.show(other, facing(0.45F, 15, 10)).targets[0].seen);
  }
}

TEST_CASE("a target's mirror image is named as such until the target is seen, and another picture's is not") {
  const Camera camera = small_camera();
  const auto mirrored = [&](int seed) {
    app::Film film = room_with({poster(mosaic(seed))});
    app::Picture picture = photograph(film, camera, facing(0.5F, 20, 10, 30));
    for (auto row = picture.rgba.begin(); row != picture.rgba.end(); row += picture.width)
      std::reverse(row, row + picture.width);
    return picture;
  };
  Rig rig(camera, targets_only(camera));
  CHECK(rig.show(mirrored(2)).reason == LostReason::kNoTarget);
  rig.tracker().reset();
  for (int i = 0; i < 2; ++i) CHECK(rig.show(mirrored(1)).reason == LostReason::kMirrored);
  app::Film film = room_with({poster(mosaic(1))});
  CHECK(rig.show(film, facing(0.5F, 20, 10)).targets[0].seen);
  CHECK(rig.show(mirrored(2)).reason == LostReason::kNoTarget);
}

TEST_CASE("a target leaves its lookalike as soon as it shows itself") {
  const Camera camera = small_camera();
  Rig rig(camera, targets_only(camera, {as_target(card(1, 0.55F))}));
  const Rigid left{turned(-10), {-0.18F, 0, 0.55F}};
  const Rigid right{turned(15, 10), {0.18F, 0, 0.55F}};
  app::Film before = room_with({poster(card(1, 0.55F), left)});
  REQUIRE(rig.show(before, {Mat3::identity(), {}}).targets[0].seen);
  app::Film after = room_with({poster(card(2, 0.55F), left), poster(card(1, 0.55F), right)});
  CHECK(corner_error(rig.show(after, {Mat3::identity(), {}}).targets[0], camera, right) < 0.3F);
}

TEST_CASE("a repeating picture that jumps by its period is placed rightly, or not at all") {
  const Camera camera = small_camera();
  Rig rig(camera, targets_only(camera, {as_target(tiles())}));
  app::Film film = room_with({poster(tiles())});
  Rigid truth = facing(0.5F, 10, 5);
  REQUIRE(corner_error(rig.show(film, truth).targets[0], camera, inverse(truth)) < 0.3F);
  truth.translation.x += kPosterWidth / kTilesAcross;
  for (int i = 0; i < 3; ++i) {
    const TargetResult sighting = rig.show(film, truth).targets[0];
    CHECK((!sighting.seen || corner_error(sighting, camera, inverse(truth)) < 0.3F));
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
