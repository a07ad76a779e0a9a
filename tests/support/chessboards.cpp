#include "support/chessboards.hpp"

#include <algorithm>

#include "math/grey_frame.hpp"

namespace orrery::test {

app::Picture photograph_board(const Camera& camera, const Rigid& board_from_camera, const Chessboard& board,
                              const std::function<bool(Vec2)>& is_dark) {
  constexpr int kSamples = 4;  // Each way in a pixel.
  const Target squares = chessboard_target(board, 1);
  const Vec2 size = to_vec2(squares.width, squares.height);
  const auto level = [&](Vec2 pixel) {
    const Vec3 ray = board_from_camera.rotation * to_ray(camera.from_pixel(pixel));
    const Vec3 hit = board_from_camera.translation - (board_from_camera.translation.z / ray.z) * ray;
    const Vec2 at = (1 / board.square_m) * Vec2{hit.x, hit.y} + 0.5F * size;
    const float outside = std::max({-at.x, -at.y, at.x - size.x, at.y - size.y});
    if (ray.z <= 0 || outside > 0.8F) return 130;
    if (outside >= 0) return 220;
    if (is_dark) return is_dark(at) ? 30 : 220;
    return luma(squares.rgba.at(floor_to_int(at.y) * squares.width + floor_to_int(at.x))) == 0 ? 30 : 220;
  };
  app::Picture picture{camera.width, camera.height};
  for (int i = 0; i < camera.width * camera.height; ++i) {
    const Vec2 pixel = to_vec2(i % camera.width, i / camera.width);
    int grey = level(pixel - Vec2{0.7F, 0.7F});
    if (grey != level(pixel + Vec2{0.7F, 0.7F}) || grey != level(pixel + Vec2{0.7F, -0.7F}) ||
        grey != level(pixel + Vec2{-0.7F, 0.7F})) {
      grey = 0;
      for (int k = 0; k < kSamples * kSamples; ++k)
        grey += level(pixel + 0.35F * (to_vec2(k % kSamples, k / kSamples) - Vec2{1.5F, 1.5F}));
      grey /= kSamples * kSamples;
    }
    picture.rgba.push_back(pack_rgba(grey, grey, grey));
  }
  return picture;
}

std::vector<Vec2> true_corners(const Camera& camera, const Rigid& board_from_camera, const Chessboard& board) {
  std::vector<Vec2> corners;
  for (const Vec3 point : chessboard_points(board))
    corners.push_back(project_anyway(camera, inverse(board_from_camera) * point));
  return corners;
}

std::vector<Rigid> varied_poses(const Camera& camera, int count, float distance) {
  constexpr float kTilt = 35;
  const ColourImage frame{nullptr, camera.width, camera.height};
  Random random(7, 0);
  std::vector<Rigid> poses;
  while (std::ssize(poses) < count) {
    const Vec3 shake = random_vector(random, 1);
    const Vec3 aim = random_vector(random, 1);
    const Vec2 sight = camera.from_pixel({camera.cx * (1 + aim.x), camera.cy * (1 + aim.y)});
    const Mat3 camera_from_sight =
        turned(std::atan(sight.x) / kDegree, -std::atan(sight.y / std::hypot(sight.x, 1.0F)) / kDegree);
    const Rigid pose = facing(distance * (1 + 0.2F * aim.z), kTilt * shake.x, kTilt * shake.y, 25 * shake.z) *
                       Rigid{transpose(camera_from_sight), {}};
    const auto shown = [&](Vec3 point) {
      const std::optional<Vec2> pixel = project(camera, inverse(pose) * point);
      return pixel && frame.contains(*pixel, 3);
    };
    if (std::ranges::all_of(chessboard_points({kBoard.columns + 2, kBoard.rows + 2, kBoard.square_m}), shown))
      poses.push_back(pose);
  }
  return poses;
}

std::vector<Vec2> find_corners(const app::Picture& picture, const Chessboard& board, ChessboardSearch search) {
  std::vector<std::uint8_t> grey;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(picture.rgba.data());
  const GreyImage image = grey_frame({picture.width, picture.height}, bytes, grey);
  return find_chessboard({image.pixels, image.width, image.height}, board, search);
}

}  // namespace orrery::test
