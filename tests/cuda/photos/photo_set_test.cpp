// Which photos belong together, and where each lies.
#include "orrery/mosaic.hpp"
#include "support/environment.hpp"
#include "support/photo_sets.hpp"

namespace orrery::test {
namespace {

Camera snapshot_camera(float degrees = 70, int width = 400, int height = 300) {
  return Camera::from_field_of_view(width, height, degrees * kDegree);
}

std::vector<app::Picture> snapshots(app::Film& film, const std::vector<float>& yaws,
                                    const Camera& camera = snapshot_camera()) {
  std::vector<app::Picture> pictures;
  pictures.reserve(yaws.size());
  for (const float yaw : yaws) pictures.push_back(photograph(film, camera, on_the_spot(yaw)));
  return pictures;
}

/// Against the first of the group, in degrees.
float worst_turn(const PhotoGroup& group, const std::vector<Mat3>& truths) {
  float worst = 0;
  for (const PlacedPhoto& placed : group.photos) {
    const Mat3 truth = transpose(truths[group.photos[0].photo]) * truths[placed.photo];
    worst = greater(worst, degrees_between(placed.world_from_camera.rotation, truth));
  }
  return worst;
}

/// 4 m by 2 m, at z = 1, with a magenta mark on its left and a green one 2 m to the right of that.
app::Film marked_wall() {
  const auto mark = [](Rgba colour, float x) {
    return app::Board{{1, 1, {colour}}, {x - 0.03F, -0.03F, 1}, {0.06F, 0, 0}, {0, 0.06F, 0}};
  };
  return app::Film(
      {{mosaic(7, 1600, 800), {-2, -1, 1}, {4, 0, 0}, {0, 2, 0}}, mark(kMagenta, -1), mark(kBlue, 0), mark(kGreen, 1)});
}

/// The marks are in a line, evenly spaced, and of one size. Returns the pixels in a metre.
float check_marks(const Panorama& made) {
  const Vec2 left = place_of(made, kMagenta);
  const Vec2 right = place_of(made, kGreen);
  CHECK(norm(place_of(made, kBlue) - 0.5F * (left + right)) < 1.5F);
  CHECK(static_cast<double>(find_colour(made, kGreen).area) ==
        doctest::Approx(find_colour(made, kMagenta).area).epsilon(0.2));
  return norm(right - left) / 2;
}

}  // namespace

TEST_SUITE_BEGIN("photo-set");

TEST_CASE("a ring of photos in no order closes, through a barrel lens, and without its stray") {
  app::Film film(cube_room(2));
  Camera camera = snapshot_camera(80);
  camera.lens = Lens{.k1 = -0.08F}.with_fold();
  const std::vector<float> yaws{90, 270, 0, 180, 315, 45, 225, 135};
  std::vector<app::Picture> pictures = snapshots(film, yaws, camera);
  pictures.push_back(mosaic(1, 400, 300));
  PhotoStitcher set = stitcher_of(pictures);
  const std::vector<PhotoGroup> groups = set.solve();
  REQUIRE(groups.size() == 2);
  CHECK(numbers_in(groups[1]) == std::vector{8});
  CHECK(groups[0].closed);
  CHECK(groups[0].focal_known);
  std::vector<Mat3> truths(yaws.size());
  std::ranges::transform(yaws, truths.begin(), [](float yaw) { return turned(yaw); });
  CHECK(worst_turn(groups[0], truths) < 0.1F);
  for (const PlacedPhoto& placed : groups[0].photos) CHECK(placed.camera.fx == groups[0].photos[0].camera.fx);
  CHECK(std::abs(groups[0].photos[0].camera.fx / camera.fx - 1) < 0.005F);
  const Panorama panorama = panorama_of(set, groups[0]);
  CHECK(panorama.width == panorama.turn_width);
  CHECK(std::abs(static_cast<float>(panorama.width) / (2 * kPi * camera.fx) - 1) < 0.01F);

  const std::vector<PhotoGroup> cut = set.solve(std::vector{2, 3});
  REQUIRE(cut.size() == 3);
  CHECK(numbers_in(cut[0]) == std::vector{0, 5, 7});
  CHECK(numbers_in(cut[1]) == std::vector{1, 4, 6});
  CHECK_FALSE(cut[0].closed);
}

TEST_CASE("each photo may have its own size, roll and focal length") {
  app::Film film(cube_room(2));
  const std::vector<Camera> cameras{snapshot_camera(), snapshot_camera(67), snapshot_camera(40, 300, 400),
                                    snapshot_camera(75, 603, 341), snapshot_camera(30)};
  const std::vector<Mat3> truths{turned(0), turned(35), turned(60, 3, 90), turned(85, 0, 180), turned(-10, 8)};
  std::vector<app::Picture> pictures;
  pictures.reserve(cameras.size());
  for (std::size_t i = 0; i < cameras.size(); ++i) pictures.push_back(photograph(film, cameras[i], {truths[i], {}}));
  const std::vector<PhotoGroup> groups = stitcher_of(pictures).solve();
  REQUIRE(groups.size() == 1);
  CHECK(worst_turn(groups[0], truths) < 0.6F);
  for (const PlacedPhoto& placed : groups[0].photos)
    CHECK(std::abs(placed.camera.fx / cameras[placed.photo].fx - 1) < 0.01F);
}

TEST_CASE("neither a date stamp nor a poster that hangs twice joins photos of different places") {
  const app::Picture twice = mosaic(9, 300, 300);
  const auto hung = [&](float yaw) {
    return app::Board{twice, turned(yaw) * Vec3{-0.3F, -0.3F, 1.5F}, turned(yaw) * Vec3{0.6F, 0, 0}, {0, 0.6F, 0}};
  };
  app::Film film = room_with({hung(0), hung(180)});
  std::vector<app::Picture> pictures = snapshots(film, {-15, 20, 165, 200});
  const app::Picture stamp = mosaic(4, 120, 70);
  for (app::Picture& picture : pictures) {
    for (std::ptrdiff_t y = 0; y < stamp.height; ++y)
      std::copy_n(stamp.rgba.begin() + y * stamp.width, stamp.width,
                  picture.rgba.begin() + (215 + y) * picture.width + 265);
  }
  const std::vector<PhotoGroup> groups = stitcher_of(pictures).solve();
  REQUIRE(groups.size() == 2);
  CHECK(numbers_in(groups[0]) == std::vector{0, 1});
  CHECK(worst_turn(groups[0], {turned(-15), turned(20)}) < 0.7F);
}

TEST_CASE("the horizon of a part of a turn is level") {
  app::Film film =
      room_with({patch(kGreen, turned(-20) * Vec3{0, 0, 1}, 0.06F), patch(kBlue, turned(80) * Vec3{0, 0, 1}, 0.06F)});
  std::vector<app::Picture> pictures;
  for (const float yaw : {30.0F, 0.0F, 60.0F})
    pictures.push_back(photograph(film, snapshot_camera(), on_the_spot(yaw, -15)));
  PhotoStitcher set = stitcher_of(pictures);
  const Panorama panorama = panorama_of(set, set.solve()[0], {.width = 1440});
  for (const Rgba colour : {kGreen, kBlue})
    CHECK(std::abs(place_of(panorama, colour).y + static_cast<float>(panorama.top) - 359.5F) < 1.5F);
}

TEST_CASE("a crop has no gap, and cannot grow on any side") {
  app::Film film(cube_room(2));
  std::vector<app::Picture> pictures;
  for (const Rigid& pose : {on_the_spot(0, 4), on_the_spot(35, -3, 5), on_the_spot(70, 0, -3)})
    pictures.push_back(photograph(film, snapshot_camera(), pose));
  PhotoStitcher set = stitcher_of(pictures);
  const PhotoGroup group = set.solve()[0];
  const Panorama whole = panorama_of(set, group);
  const Panorama crop = panorama_of(set, group, {.crop = true});
  CHECK(std::ranges::count(crop.rgba, 0U) == 0);
  CHECK(2 * crop.rgba.size() > whole.rgba.size());
  const int left = crop.left - whole.left;
  const int top = crop.top - whole.top;
  CHECK(norm(mean_levels(crop, 100, 50, 8, 8) - mean_levels(whole, left + 100, top + 50, 8, 8)) < 0.5F);
  const Image<const Rgba> image{whole.rgba.data(), whole.width, whole.height};
  const auto has_gap = [&](int x, int y, int across, int down, int count) {
    for (int i = 0; i < count; ++i) {
      const Vec2 place = to_vec2(x + i * across, y + i * down);
      if (!image.contains(place, 0) || image(x + i * across, y + i * down) == 0) return true;
    }
    return false;
  };
  CHECK(has_gap(left, top - 3, 1, 0, crop.width));
  CHECK(has_gap(left, top + crop.height + 2, 1, 0, crop.width));
  CHECK(has_gap(left - 3, top, 0, 1, crop.height));
  CHECK(has_gap(left + crop.width + 2, top, 0, 1, crop.height));
}

TEST_CASE("a panorama is the same if its photos' pixels wait in a file, and each photo is read once for it") {
  app::Film film(cube_room(2));
  const std::vector<app::Picture> pictures = snapshots(film, {0, 35}, snapshot_camera(70, 640, 480));
  PhotoStitcher in_memory = stitcher_of(pictures);
  const PhotoGroup group = in_memory.solve()[0];
  std::atomic<int> reads = 0;
  std::vector<Photo> photos;
  for (const app::Picture& picture : pictures) {
    Photo& photo = photos.emplace_back(as_photo(picture));
    photo.read = [&reads, read = photo.read](int width, int height, const TakePixels& take) {
      ++reads;
      read(width, height, take);
      read(width, height, take);
    };
  }
  PhotoStitcher spilled(make_device, {.memory_for_pixels = 200'000}, photos);
  CHECK(panorama_of(spilled, group).rgba == panorama_of(in_memory, group).rgba);
  CHECK(reads == 4);

  const Panorama reduced = panorama_of(in_memory, group, {.max_side = 400});
  CHECK(std::abs(reduced.width - 399) <= 2);
  CHECK(reduced.reduced < 0.5F);
  CHECK_THROWS_WITH(panorama_of(in_memory, group, {.width = 2000, .max_side = 400}),
                    doctest::Contains("a side can have at most 400"));
}

TEST_CASE("slanted photos of a plane from several heights give a mosaic that is square to it") {
  app::Film film = marked_wall();
  const std::vector<Rigid> truths{{turned(12, -8, 3), {-1.1F, 0.1F, 0}},
                                  {turned(-10, 6, -2), {1.1F, 0, 0.1F}},
                                  {turned(8, 10), {-0.1F, -0.1F, -0.1F}},
                                  {turned(-14, 0, 2), {-0.4F, 0, 0.05F}},
                                  {turned(5, -10, -3), {0.45F, 0.1F, 0}}};
  std::vector<app::Picture> pictures;
  pictures.reserve(truths.size());
  for (const Rigid& pose : truths) pictures.push_back(photograph(film, snapshot_camera(60), pose));
  PhotoStitcher set = stitcher_of(pictures, {.motion = CameraMotion::kFlat});
  const std::vector<PhotoGroup> groups = set.solve();
  REQUIRE(groups.size() == 1);
  for (const PlacedPhoto& placed : groups[0].photos)
    CHECK(norm(placed.world_from_camera.translation - (inverse(truths[0]) * truths[placed.photo]).translation) < 0.04F);
  CHECK(std::abs(check_marks(panorama_of(set, groups[0])) / snapshot_camera(60).fx - 1) < 0.12F);
  CHECK(panorama_of(set, groups[0], {.width = 501}).width == 501);
}

TEST_CASE("views of a plane up to its horizon give its near part, and parallel ones tell no focal length") {
  app::Film film({{mosaic(7, 1600, 1600), {-4, 1, 8}, {8, 0, 0}, {0, 0, -8}}});
  for (const float pitch : {-20.0F, -90.0F}) {
    std::vector<app::Picture> pictures;
    for (const float x : {0.0F, 0.3F, 0.6F})
      pictures.push_back(photograph(film, snapshot_camera(60), {turned(0, pitch), {x, 0, 1}}));
    PhotoSetOptions options{.motion = CameraMotion::kFlat};
    if (pitch > -45) options.camera = CameraPrior{to_calibration(snapshot_camera(60))};
    PhotoStitcher set = stitcher_of(pictures, options);
    const PhotoGroup group = set.solve()[0];
    CHECK(group.photos.size() == 3);
    CHECK(group.focal_known == options.camera.has_value());
    const Panorama made = panorama_of(set, group);
    CHECK(made.width < 2000);
    CHECK(3 * std::ranges::count(made.rgba, 0U) < 2 * std::ssize(made.rgba));
  }
}

TEST_CASE("a mosaic of frames keeps few of them, outlasts a covered lens, and takes none from a second pass") {
  if (backend() == "shuffled") return;  // The kernels are those of the cases above.
  app::Film film = marked_wall();
  const Camera camera = snapshot_camera(60);
  Mosaic made({.backend = backend() == "cuda" ? BackendKind::kCuda : BackendKind::kCpu}, camera.width, camera.height);
  Panorama panorama;
  CHECK_FALSE(made.stitch()({}, keep_in(panorama)));
  const auto show = [&](int step) {
    const auto t = static_cast<float>(step);
    made.add_frame([&] {
      if (step >= 30 && step < 36) return std::vector<Rgba>(std::size_t{400} * 300, pack_rgba(0, 0, 0));
      return photograph(film, camera,
                        {turned(3 * std::sin(0.2F * t), 2 * std::cos(0.3F * t)), {0.03F * t - 1.2F, 0, 0}})
          .rgba;
    });
  };
  for (int step = 0; step <= 80; ++step) show(step);
  const Mosaic::Stitch stitch = made.stitch();
  const int keyframes = made.revision();
  CHECK(keyframes < 12);
  for (int step = 80; step >= 0; --step) show(step);
  CHECK(made.revision() <= keyframes + 1);
  CHECK(stitch({}, keep_in(panorama)).value_or(Mosaic::Stitched{{}, -1}).left_out == 0);
  CHECK(std::abs(check_marks(panorama) / camera.fx - 1) < 0.05F);
}

TEST_CASE("a photo set names a wrong argument, and passes on a reader's failure") {
  PhotoSet set({.backend = BackendKind::kCpu});
  CHECK(set.solve().empty());
  CHECK_THROWS_WITH_AS(set.add({as_photo(mosaic(1, 63, 100))}), doctest::Contains("64 pixels"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(set.add({{20'000, 20'000}}), doctest::Contains("210 million"), std::invalid_argument);
  const Photo broken{100, 100, 0, std::nullopt,
                     [](int, int, const TakePixels&) { throw std::runtime_error("broken"); }};
  CHECK_THROWS_WITH(set.add({as_photo(mosaic(1)), broken}), "broken");
  CHECK(set.size() == 0);
  set.add({as_photo(mosaic(1))});
  CHECK_THROWS_AS(set.solve(std::vector{1}), std::invalid_argument);
  Panorama panorama;
  CHECK_THROWS_AS(set.stitch({}, {}, keep_in(panorama)), std::invalid_argument);
  CHECK_THROWS_AS(set.stitch(set.solve()[0], {.width = 1001}, keep_in(panorama)), std::invalid_argument);
}

TEST_SUITE_END();

}  // namespace orrery::test
