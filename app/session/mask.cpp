#include "session/mask.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report.hpp"
#include "math/image.hpp"
#include "media/photo.hpp"

namespace orrery::app {

std::vector<std::uint8_t> read_mask(const std::string& path, const FrameFormat& format) {
  constexpr float kShapeSlack = 0.02F;  // A scaled picture's sides are rounded.
  constexpr int kHalf = 128;
  const Picture picture = read_image(path);
  const Vec2 scale{static_cast<float>(picture.width) / static_cast<float>(format.width),
                   static_cast<float>(picture.height) / static_cast<float>(format.height)};
  if (std::abs(scale.x / scale.y - 1) > kShapeSlack) {
    throw FileError(path, fmt::format("a mask of {}x{} does not have the shape of the frames, which are {}x{}",
                                      picture.width, picture.height, format.width, format.height));
  }
  const Image<const Rgba> image{picture.rgba.data(), picture.width, picture.height};
  std::vector<std::uint8_t> mask;
  mask.reserve(static_cast<std::size_t>(format.width) * format.height);
  for (int y = 0; y < format.height; ++y) {
    for (int x = 0; x < format.width; ++x) {
      const Vec2 centre = to_vec2(x, y) + Vec2{0.5F, 0.5F};
      const Rgba colour = image.clamped(floor_to_int(scale.x * centre.x), floor_to_int(scale.y * centre.y));
      mask.push_back(luma(colour) >= kHalf && channel(colour, 3) >= kHalf ? 255 : 0);
    }
  }
  if (std::ranges::max(mask) == 0)
    throw FileError(path, "the mask leaves nothing: only what is white in it is tracked");
  return mask;
}

}  // namespace orrery::app
