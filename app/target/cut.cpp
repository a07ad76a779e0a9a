#include "target/cut.hpp"

#include "math/image.hpp"

namespace orrery::app {
namespace {

/// The camera's ray to (x, y) of the unit square is `corner + x * across + y * down`.
struct Parallelogram {
  Vec3 corner, across, down;

  /// Its diagonals halve each other, which gives the depths of three corners against that of the fourth.
  static Parallelogram of(const Camera& camera, const Quad& corners) {
    const auto ray = [&](int i) { return to_ray(camera.from_pixel(corners.at(i))); };
    const Vec3 depths = inverse(transpose(Mat3{ray(1), -ray(2), ray(3)})) * ray(0);
    return {ray(0), depths.x * ray(1) - ray(0), depths.z * ray(3) - ray(0)};
  }
};

}  // namespace

bool is_convex(const Quad& corners) {
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec2 at = corners.at((i + 1) % 4);
    if (!(determinant(Mat2{at - corners.at(i), corners.at((i + 2) % 4) - at}) > 1)) return false;
  }
  return true;
}

float measure_aspect(const Camera& camera, float focal_deviation, const Quad& corners) {
  constexpr float kSkewDeviation = 0.02F;  // Of the cosine at a corner, when they were placed by hand.
  constexpr int kSteps = 60;               // To three deviations.
  const Parallelogram shape = Parallelogram::of(camera, corners);
  float aspect = 1;
  float least = INFINITY;
  for (int step = -kSteps; step <= kSteps; ++step) {
    const float deviations = 3 * static_cast<float>(step) / kSteps;
    const float ratio = std::exp(deviations * focal_deviation);
    const Vec3 across{shape.across.x, shape.across.y, ratio * shape.across.z};
    const Vec3 down{shape.down.x, shape.down.y, ratio * shape.down.z};
    const float cost = square(dot(normalized(across), normalized(down)) / kSkewDeviation) + square(deviations);
    if (cost < least) aspect = norm(down) / norm(across);
    least = lesser(least, cost);
  }
  return aspect;
}

Picture cut_rectangle(Picture frame, const Camera& camera, const Quad& corners, float aspect) {
  constexpr float kLongestSide = 2048;
  const auto length = [&](int from) { return norm(corners.at(from) - corners.at((from + 1) % 4)); };
  const float finest = greater(greater(length(0), length(2)), greater(length(1), length(3)) / aspect);
  const float width = lesser(finest, kLongestSide / greater(aspect, 1.0F));
  Picture picture{round_to_int(width), round_to_int(aspect * width)};
  const Parallelogram shape = Parallelogram::of(camera, corners);
  const ColourImage source{frame.rgba.data(), frame.width, frame.height};
  const Vec2 size = to_vec2(picture.width, picture.height);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const Vec2 centre = to_vec2(x, y) + Vec2{0.5F, 0.5F};
      const Vec3 ray = shape.corner + (centre.x / size.x) * shape.across + (centre.y / size.y) * shape.down;
      const Vec3 colour = sample_sharply(source, project_anyway(camera, ray));
      const auto level = [](float value) { return clamp(round_to_int(value), 0, 255); };
      picture.rgba.push_back(pack_rgba(level(colour.x), level(colour.y), level(colour.z)));
    }
  }
  return picture;
}

}  // namespace orrery::app
