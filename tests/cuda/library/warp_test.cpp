#include <doctest/doctest.h>

#include <algorithm>

#include "support/geometry.hpp"
#include "support/library.hpp"
#include "support/opencv.hpp"

namespace orrery::test {
namespace {

constexpr std::array<WarpSurface, 4> kSurfaces{{{Projection::kSphere, 300},
                                                {Projection::kCylinder, 300},
                                                {Projection::kPlane, 300},
                                                {Projection::kPlane, 300, {0.3F, -0.2F, 0.25F}}}};

opencv::Maps build(Context& context, const Calibration& calibration, const Mat3& rotation, const WarpSurface& surface,
                   const PixelRect& rect) {
  const std::vector<float> poison(ColourImage{nullptr, rect.width, rect.height}.size(), std::nanf(""));
  opencv::Maps maps{rect, poison, poison};
  build_warp_maps(context, calibration, rotation, surface, to_vec2(rect.left, rect.top),
                  {maps.x.data(), rect.width, rect.height}, {maps.y.data(), rect.width, rect.height});
  return maps;
}

/// The smallest rectangle around the pixels of `searched` whose maps fall on the image.
PixelRect covered(Context& context, const Calibration& calibration, const Mat3& rotation, const WarpSurface& surface,
                  const PixelRect& searched) {
  const opencv::Maps maps = build(context, calibration, rotation, surface, searched);
  Extent extent = Extent::nothing();
  for (int i = 0; i < searched.width * searched.height; ++i) {
    const Vec2 place = to_vec2(searched.left + i % searched.width, searched.top + i / searched.width);
    if (wide_camera().shows({maps.x[i], maps.y[i]})) extent = extent | Extent{place, place};
  }
  const Vec2 size = extent.high - extent.low;
  return {round_to_int(extent.low.x), round_to_int(extent.low.y), round_to_int(size.x) + 1, round_to_int(size.y) + 1};
}

void check_snug(const PixelRect& outer, const PixelRect& inner, int slack) {
  const int left = inner.left - outer.left;
  const int top = inner.top - outer.top;
  for (const int gap : {left, top, outer.width - inner.width - left, outer.height - inner.height - top}) {
    CHECK(gap >= 0);
    CHECK(gap <= slack);
  }
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("warp maps agree with OpenCV's rotation warpers") {
  Context context = make_context();
  float worst = 0;
  for (WarpSurface surface : kSurfaces) {
    surface.scale = 700;
    std::vector<Mat3> rotations{turned(20, 10, -15)};
    if (surface.projection != Projection::kPlane) rotations.push_back(turned(175, -20, 40));
    if (surface.projection == Projection::kSphere) rotations.push_back(turned(-60, 80, 5));
    for (const Mat3& rotation : rotations) {
      const opencv::Maps expected = opencv::build_maps(kNoLens, rotation, surface);
      const opencv::Maps maps = build(context, kNoLens, rotation, surface, expected.rect);
      int inside = 0;
      int wrong = 0;
      for (std::size_t i = 0; i < maps.x.size(); ++i) {
        const Vec2 pixel{expected.x[i], expected.y[i]};
        const Vec2 own{maps.x[i], maps.y[i]};
        if (!wide_camera().shows(pixel) && !wide_camera().shows(own) && !std::isnan(own.x + own.y)) continue;
        ++inside;
        worst = greater(worst, norm(own - pixel));
        wrong += norm(own - pixel) < 0.01F ? 0 : 1;
      }
      CHECK(inside > 200'000);
      CHECK(wrong == 0);
    }
  }
  MESSAGE("worst difference, px: ", worst);
}

TEST_CASE("warp maps go through the lens from a fractional corner, into rows with gaps") {
  constexpr int kWidth = 100;
  constexpr int kHeight = 70;
  constexpr int kStep = 103;
  Workbench bench;
  const Mat3 rotation = turned(50, -10, 5);
  for (const Projection projection : {Projection::kSphere, Projection::kCylinder, Projection::kPlane}) {
    const Vec2 top_left{-49.5F, projection == Projection::kSphere ? -2.25F : -35.25F};
    std::vector<float> x(kStep * kHeight, 7);
    const std::span<float> device_y = bench.upload(std::vector<float>(2 * kStep * kHeight));
    build_warp_maps(bench.context, kWideLens, rotation, {projection, 20}, top_left,
                    {x.data(), kWidth, kHeight, 1, kStep * sizeof(float)},
                    {device_y.data(), kWidth, kHeight, 1, sizeof(float) * 2 * kStep});
    const std::vector<float> y = bench.download(device_y);
    int inside = 0;
    int behind = 0;
    for (int i = 0; i < kWidth * kHeight; ++i) {
      const int column = i % kWidth;
      const int row = i / kWidth;
      const auto [a, b] = (1.0F / 20) * (top_left + to_vec2(column, row));
      Vec3 ray{a, b, 1};
      if (projection == Projection::kCylinder) ray = {std::sin(a), b, std::cos(a)};
      if (projection == Projection::kSphere) ray = {std::sin(b) * std::sin(a), -std::cos(b), std::sin(b) * std::cos(a)};
      ray = ray * rotation;
      const Vec2 expected = ray.z < 0 ? Vec2{-1, -1} : project_anyway(wide_camera(), ray);
      if (ray.z >= 0 && !wide_camera().shows(expected)) continue;
      ++(ray.z < 0 ? behind : inside);
      REQUIRE(norm(Vec2{x[row * kStep + column], y[2 * row * kStep + column]} - expected) < 0.01F);
    }
    CHECK(inside > 200);
    CHECK(behind > 200);
    CHECK(std::count(x.begin(), x.end(), 7.0F) == (kStep - kWidth) * kHeight);
  }
}

TEST_CASE("bounds hold all of the warped image and little more, also across the seam") {
  Context context = make_context();
  for (const WarpSurface& surface : kSurfaces) {
    const bool flat = surface.projection == Projection::kPlane;
    for (const Calibration& calibration : {kNoLens, kWideLens}) {
      for (const Mat3& rotation : {turned(15, 10, -20), turned(flat ? -10 : 179, -25, 30), turned(flat ? 0 : -170)}) {
        const PixelRect bounds = warp_bounds(calibration, rotation, surface).value_or(PixelRect{});
        REQUIRE(bounds.width > 0);
        const PixelRect around{bounds.left - 40, bounds.top - 40, bounds.width + 80, bounds.height + 80};
        check_snug(bounds, covered(context, calibration, rotation, surface, around), 4);
      }
    }
  }
}

TEST_CASE("a pole in view takes a whole turn of a sphere, and one just out of view does not") {
  Context context = make_context();
  const WarpSurface sphere = kSurfaces[0];
  for (const float pitch : {90.0F, 75.0F, -80.0F, 66.0F, -66.0F}) {
    CAPTURE(pitch);
    const Mat3 rotation = turned(140, pitch);
    const PixelRect bounds = warp_bounds(kNoLens, rotation, sphere).value_or(PixelRect{});
    if (std::abs(pitch) > 70) {
      CHECK(std::abs(bounds.width - 1886) <= 2);
    } else {
      CHECK(bounds.width < 943);
    }
    check_snug(bounds, covered(context, kNoLens, rotation, sphere, {bounds.left, 0, 1885, 943}), 4);
  }
}

TEST_CASE("a plane or a cylinder without bound is refused") {
  const WarpSurface plane{Projection::kPlane, 900};
  CHECK(warp_bounds(kNoLens, turned(45), plane));
  for (const float yaw : {54.5F, 56.0F, 90.0F, 180.0F}) CHECK_FALSE(warp_bounds(kNoLens, turned(yaw), plane));
  CHECK(warp_bounds(kNoLens, turned(0, 60), {Projection::kCylinder, 900}));
  CHECK_FALSE(warp_bounds(kNoLens, turned(0, 75), {Projection::kCylinder, 900}));
  CHECK_FALSE(warp_bounds(kNoLens, turned(0), {Projection::kSphere, 1e20F}));
  CHECK_THROWS_WITH(warp_bounds(kNoLens, Mat3{}, plane), "warp_bounds: panorama_from_camera is not a rotation");
}

TEST_CASE("remap agrees with OpenCV for 1 to 4 channels, and leaves the outside black") {
  Context context = make_context();
  const opencv::Maps maps = opencv::build_maps(kNoLens, turned(10, 20, 30), kSurfaces[1]);
  const int width = maps.rect.width;
  const int height = maps.rect.height;
  for (int channels = 1; channels <= 4; ++channels) {
    const std::size_t row_bytes = 1280 * static_cast<std::size_t>(channels) + 5;
    std::vector<std::uint8_t> bytes(row_bytes * 720);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const auto x = static_cast<int>(i % row_bytes);
      const Vec2 place = to_vec2(x / channels + 9 * (x % channels), static_cast<int>(i / row_bytes));
      bytes[i] = static_cast<std::uint8_t>(128 + 100 * std::sin(0.2F * place.x) * std::cos(0.15F * place.y));
    }
    const ImageView<std::uint8_t> source{bytes.data(), 1280, 720, channels, row_bytes};
    const std::vector<std::uint8_t> expected = opencv::remap(source, maps);
    std::vector<std::uint8_t> warped(expected.size(), 1);
    remap(context, source, {maps.x.data(), width, height}, {maps.y.data(), width, height},
          {warped.data(), width, height, channels});
    int wrong = 0;
    for (std::size_t i = 0; i < warped.size(); ++i) {
      const bool inside = wide_camera().shows({maps.x[i / channels], maps.y[i / channels]});
      wrong += std::abs(warped[i] - (inside ? expected[i] : 0)) > (inside ? 1 : 0) ? 1 : 0;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("an image of any strides becomes RGBA") {
  Workbench bench;
  // Planes of blue, green and red, each of 3x2, read from the bottom up and without the last column.
  const std::span<std::uint8_t> planes =
      bench.upload<std::uint8_t>({1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16, 21, 22, 23, 24, 25, 26});
  const StridedImage image{&planes[3], 2, 2, -3, 1, {12, 6, 0}};
  std::vector<std::uint32_t> rgba(4);
  convert_to_rgba(bench.context, image, rgba);
  CHECK(rgba == std::vector{pack_rgba(24, 14, 4), pack_rgba(25, 15, 5), pack_rgba(21, 11, 1), pack_rgba(22, 12, 2)});
  CHECK_THROWS_AS(convert_to_rgba(bench.context, image, std::span(rgba).first(3)), std::invalid_argument);
}

TEST_SUITE_END();

}  // namespace orrery::test
