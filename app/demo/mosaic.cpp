#include "demo/mosaic.hpp"

#include "math/image.hpp"
#include "math/random.hpp"

namespace orrery::app {

Picture mosaic(int seed, int width, int height) {
  Random random(seed, 0);
  ColourImage image{nullptr, width, height};
  Picture picture{width, height, std::vector<Rgba>(image.size(), pack_rgba(128, 128, 128))};
  image.pixels = picture.rgba.data();
  const int count = width * height / 250;
  for (int i = 0; i < count; ++i) {
    const int largest = 12 + 60 * (count - i) / count * (count - i) / count;
    const std::array<int, 4> box{random.below(width), random.below(height), 5 + random.below(largest),
                                 5 + random.below(largest)};
    const int grey = 20 + random.below(170);
    const std::array<int, 3> tint{random.below(50), random.below(50), random.below(50)};
    for (int y = greater(box[1] - box[3] / 2, 0); y < lesser(box[1] + box[3] / 2, height); ++y) {
      for (int x = greater(box[0] - box[2] / 2, 0); x < lesser(box[0] + box[2] / 2, width); ++x) {
        image(x, y) = pack_rgba(grey + tint[0], grey + tint[1], grey + tint[2]);
      }
    }
  }
  return picture;
}

}  // namespace orrery::app
