// Photos that were exposed each for itself, through a camera's curve, and clipped.
#include "support/photo_sets.hpp"

namespace orrery::test {
namespace {

Camera exposing_camera() { return Camera::from_field_of_view(400, 300, 70 * kDegree); }

/// Takes the picture's levels for light, which `scene` then changes by its direction. The curve has a shoulder.
app::Picture expose(app::Film& film, const Mat3& rotation, float stops,
                    const std::function<Vec3(Vec3 light, Vec3 ray)>& scene) {
  const Camera camera = exposing_camera();
  app::Picture picture = photograph(film, camera, {rotation, {}});
  const LightTables tables = LightTables::make();
  for (int i = 0; i < std::ssize(picture.rgba); ++i) {
    const Vec2 point = camera.from_pixel(to_vec2(i % camera.width, i / camera.width));
    const float gain = std::exp2(stops) * (1 - 0.3F * squared_norm(point));
    const Vec3 light = gain * scene(tables.light(picture.rgba[i]), normalized(rotation * to_ray(point)));
    const auto curve = [](float own) { return 1.6F * own / (own + 0.6F); };
    picture.rgba[i] = tables.colour({curve(light.x), curve(light.y), curve(light.z)});
  }
  return picture;
}

/// The root mean square of the steps between neighbours, over their mean level.
float relative_detail(const Panorama& panorama, int left, int top, int side) {
  float total = 0;
  for (int i = 0; i < side * side; ++i) {
    const int x = left + i % side;
    const int y = top + i / side;
    total += static_cast<float>(square(channel(pixel(panorama, x + 1, y), 1) - channel(pixel(panorama, x, y), 1)));
  }
  return std::sqrt(total) / static_cast<float>(side) / mean_levels(panorama, left, top, side, side).y;
}

}  // namespace

TEST_SUITE_BEGIN("photo-set");

TEST_CASE("no seam shows in a clear sky that the brighter photos clip") {
  app::Film film(cube_room(2));
  const auto with_sky = [](Vec3 light, Vec3 ray) {
    return ray.y < 0 ? (0.8F + 0.3F * ray.y) * Vec3{0.55F, 0.75F, 1} : light;
  };
  std::vector<app::Picture> pictures;
  for (const float stops : {-0.7F, 1.0F, 0.0F, 0.8F, -1.0F})
    pictures.push_back(expose(film, turned(42 * static_cast<float>(pictures.size())), stops, with_sky));
  PhotoStitcher set = stitcher_of(pictures);
  const std::vector<PhotoGroup> groups = set.solve();
  REQUIRE(groups.size() == 1);
  const Panorama panorama = panorama_of(set, groups[0], {.width = 1440, .crop = true});
  for (const int above : {20, 70}) {
    const int row = 360 - panorama.top - above;
    const Vec3 first = mean_levels(panorama, panorama.width / 2, row, 4, 4);
    float step = 0;
    float spread = 0;
    for (int x = 0; x + 16 <= panorama.width; x += 4) {
      step = greater(step, norm(mean_levels(panorama, x + 12, row, 4, 4) - mean_levels(panorama, x, row, 4, 4)));
      spread = greater(spread, norm(mean_levels(panorama, x, row, 4, 4) - first));
    }
    CHECK(step < 4);
    CHECK(spread < 12);
    CHECK(first.z > first.y + 5);
  }
}

TEST_CASE("a bracket keeps the detail of its highlights and of its shadows") {
  app::Film film(cube_room(2));
  // From the left: a lit wall that only the darkest photo does not clip, plain light, and deep shade.
  const auto wide_range = [](Vec3 light, Vec3 ray) { return std::exp2(-clamp(14 * ray.x, -4.0F, 4.0F)) * light; };
  std::vector<app::Picture> pictures;
  for (const float stops : {0.0F, 3.0F, -3.5F})
    pictures.push_back(expose(film, turned(0.1F * stops), stops, wide_range));
  for (int i = 0; i < std::ssize(pictures[0].rgba); ++i) {
    for (const int dark : {0, 2}) {  // A sensor's noise, which shows in their shadows.
      const int noise = Random(dark, i).below(9) - 4;
      Rgba& own = pictures[dark].rgba[i];
      const auto level = [&](int k) {
        return channel(own, k) > 245 ? channel(own, k) : clamp(channel(own, k) + noise, 0, 255);
      };
      own = pack_rgba(level(0), level(1), level(2));
    }
  }
  PhotoStitcher set = stitcher_of(pictures, {.camera = CameraPrior{to_calibration(exposing_camera())}});
  const std::vector<PhotoGroup> groups = set.solve();
  REQUIRE(groups.size() == 1);
  const Panorama fused = panorama_of(set, groups[0], {.projection = Projection::kPlane});
  const auto alone = [&](int photo) { return Panorama{.width = 400, .height = 300, .rgba = pictures[photo].rgba}; };
  const auto share_clipped = [](const Panorama& panorama) {
    int clipped = 0;
    for (int i = 0; i < 80 * 200; ++i) clipped += channel(pixel(panorama, 15 + i % 80, 50 + i / 80), 1) > 250 ? 1 : 0;
    return static_cast<float>(clipped) / (80 * 200);
  };
  REQUIRE(share_clipped(alone(0)) > 0.5F);
  CHECK(share_clipped(fused) < 0.05F);
  CHECK(relative_detail(fused, 15, 110, 80) > 0.3F * relative_detail(alone(2), 15, 110, 80));
  const float shade = relative_detail(fused, 305, 110, 80);
  CHECK(shade > 0.6F * relative_detail(alone(1), 305, 110, 80));
  CHECK(shade < 0.5F * (relative_detail(alone(1), 305, 110, 80) + relative_detail(alone(0), 305, 110, 80)));
  CHECK(mean_levels(fused, 305, 110, 80, 80).y > 0.9F * mean_levels(alone(0), 305, 110, 80, 80).y);
}

TEST_CASE("a black-and-white photo leaves the colours of the others as they are") {
  app::Film film(cube_room(2));
  std::vector<app::Picture> pictures;
  for (const float yaw : {0.0F, 40.0F})
    pictures.push_back(exposed(photograph(film, exposing_camera(), on_the_spot(yaw)), {1, 0.8F, 0.5F}));
  for (Rgba& colour : pictures[1].rgba) colour = pack_rgba(luma(colour), luma(colour), luma(colour));
  PhotoStitcher set = stitcher_of(pictures);
  const Panorama panorama = panorama_of(set, set.solve()[0], {.crop = true});
  const Vec3 coloured = mean_levels(panorama, 0, 50, 100, 100);
  const Vec3 grey = mean_levels(panorama, panorama.width - 100, 50, 100, 100);
  CHECK(coloured.z < 0.56F * coloured.x);
  CHECK(std::abs(grey.z / grey.x - 1) < 0.05F);
}

TEST_SUITE_END();

}  // namespace orrery::test
