#include "outputs/plates.hpp"

#include <functional>
#include <opencv2/imgproc.hpp>

namespace orrery::app {
namespace {

Vec2 last_pixel(const Camera& camera) { return to_vec2(camera.width - 1, camera.height - 1); }

std::vector<Vec2> border_pixels(const Camera& camera) {
  constexpr int kSteps = 32;
  const Vec2 last = last_pixel(camera);
  std::vector<Vec2> pixels;
  for (int i = 0; i <= kSteps; ++i) {
    const Vec2 along = (static_cast<float>(i) / kSteps) * last;
    pixels.insert(pixels.end(), {{along.x, 0}, {along.x, last.y}, {0, along.y}, {last.x, along.y}});
  }
  return pixels;
}

/// The scale at which that point of the plane z = 1 lies on the plate's edge.
float scale_to_edge(const Camera& plate, Vec2 point) {
  const Vec2 last = last_pixel(plate);
  const Vec2 off{plate.fx * point.x, plate.fy * point.y};
  return 1 / std::max({off.x / (last.x - plate.cx), -off.x / plate.cx, off.y / (last.y - plate.cy), -off.y / plate.cy});
}

/// For every pixel. The map is smooth, so it is worked out on a grid.
cv::Mat2f tabulate(const Camera& camera, const std::function<Vec2(Vec2)>& map) {
  constexpr int kCell = 4;
  cv::Mat2f grid(camera.height / kCell + 2, camera.width / kCell + 2);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.cols; ++column) {
      const Vec2 to = map(to_vec2(kCell * column, kCell * row));
      grid(row, column) = {to.x, to.y};
    }
  }
  cv::Mat2f table;
  cv::warpAffine(grid, table, cv::Matx23d(kCell, 0, 0, 0, kCell, 0), {camera.width, camera.height});
  return table;
}

}  // namespace

Camera PlateLens::camera_for(const Camera& filmed) const {
  const Vec2 centre = centred ? middle_of(filmed) : Vec2{filmed.cx, filmed.cy};
  return {filmed.width, filmed.height, scale * filmed.fx, scale * filmed.fy, centre.x, centre.y, 0, {}};
}

PlateLens PlateLens::within(const std::vector<ExposureGeometry>& frames) {
  PlateLens lens{kLeastScale, true};
  for (const ExposureGeometry& frame : frames) {
    const Camera plate = PlateLens{1, true}.camera_for(frame.camera());
    for (const Vec2 pixel : border_pixels(plate))
      lens.scale = std::max(lens.scale, scale_to_edge(plate, frame.from_pixel(pixel)));
  }
  return lens;
}

PlateLens PlateLens::around(const std::vector<ExposureGeometry>& frames) {
  constexpr float kNotWorthIt = 0.99F;  // The true focal length is worth more than the last pixels of the corners.
  float scale = 1;
  for (const ExposureGeometry& frame : frames) {
    const Camera& camera = frame.camera();
    for (const Vec2 pixel : border_pixels(camera))
      scale = std::min(scale, scale_to_edge(camera, camera.from_pixel(pixel)));
  }
  return {scale > kNotWorthIt ? 1 : std::max(scale, kLeastScale)};
}

std::vector<Vec2> sample_displacements(const ExposureGeometry& frame, const PlateLens& lens) {
  constexpr int kSide = 7;
  const Camera plate = lens.camera_for(frame.camera());
  const Vec2 step = (1.0F / (kSide - 1)) * last_pixel(plate);
  std::vector<Vec2> displacements;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2 node = to_vec2(i % kSide, i / kSide);
    const Vec2 pixel{node.x * step.x, node.y * step.y};
    displacements.push_back(plate.to_pixel(frame.from_pixel(pixel)) - pixel);
  }
  return displacements;
}

Picture make_plate(const Picture& picture, const ExposureGeometry& frame, const PlateLens& lens) {
  const Camera plate = lens.camera_for(frame.camera());
  const cv::Mat2f map = tabulate(plate, [&](Vec2 pixel) { return frame.to_pixel(plate.from_pixel(pixel)); });
  Picture made{picture.width, picture.height, std::vector<std::uint32_t>(picture.rgba.size())};
  const cv::Mat from(picture.height, picture.width, CV_8UC4, const_cast<std::uint32_t*>(picture.rgba.data()));
  cv::Mat to(made.height, made.width, CV_8UC4, made.rgba.data());
  cv::remap(from, to, map, {}, cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  cv::Mat1b inside;
  cv::inRange(map, cv::Scalar(-1, -1), cv::Scalar(picture.width, picture.height), inside);
  to.setTo(cv::Scalar::all(0), ~inside);
  return made;
}

std::string make_st_map(const ExposureGeometry& frame, const PlateLens& lens) {
  constexpr float kFull = 65535;
  constexpr float kRepeated = 0.03F;  // A rolling shutter reaches a little beyond the plate, and gets its edge.
  const Camera plate = lens.camera_for(frame.camera());
  const Vec2 size = to_vec2(plate.width, plate.height);
  const cv::Mat2f map = tabulate(plate, [&](Vec2 pixel) { return plate.to_pixel(frame.from_pixel(pixel)); });
  std::vector<std::uint16_t> rgb;
  rgb.reserve(3 * map.total());
  for (const cv::Vec2f& pixel : map) {
    const Vec2 kept{clamp(pixel[0], 0.0F, size.x - 1), clamp(pixel[1], 0.0F, size.y - 1)};
    const bool near = norm(kept - Vec2{pixel[0], pixel[1]}) < kRepeated * norm(size);
    for (const float share : {(kept.x + 0.5F) / size.x, 1 - (kept.y + 0.5F) / size.y, near ? 1.0F : 0.0F})
      rgb.push_back(static_cast<std::uint16_t>(round_to_int(kFull * share)));
  }
  return encode_deep_png(plate.width, plate.height, rgb.data());
}

}  // namespace orrery::app
