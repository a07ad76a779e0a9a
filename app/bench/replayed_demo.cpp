#include "bench/replayed_demo.hpp"

#include <algorithm>

#include "demo/mosaic.hpp"

namespace orrery::app {
namespace {

/// As a video decoder leaves it: NV12, here in BT.601's full range.
std::vector<std::uint8_t> to_nv12(const ColourImage& image) {
  std::vector<std::uint8_t> bytes(image.size());
  std::transform(image.pixels, image.pixels + image.size(), bytes.begin(), luma);
  for (int y = 0; y < image.height; y += 2) {
    for (int x = 0; x < image.width; x += 2) {
      const Rgba colour = image(x, y);
      bytes.push_back(static_cast<std::uint8_t>(128 + (channel(colour, 2) - luma(colour)) * 144 / 256));
      bytes.push_back(static_cast<std::uint8_t>(128 + (channel(colour, 0) - luma(colour)) * 182 / 256));
    }
  }
  return bytes;
}

class ReplayedDemo final : public Source {
 public:
  ReplayedDemo(const Camera& camera, std::vector<Board> room, int last_board_every) : every_(last_board_every) {
    info_.format = {camera.width, camera.height, PixelLayout::kNv12, 0.299F, 0.114F, true};
    if (every_ > 0) with_ = film(camera, room);
    if (every_ == 1) return;
    room.back().picture = mosaic(0);
    without_ = film(camera, room);
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    constexpr long kLast = kFilmed - 1;
    const Frames& frames = every_ > 0 && next_ % every_ == 0 ? with_ : without_;
    std::ranges::copy(frames[kLast - std::abs(next_ % (2 * kLast) - kLast)], pixels);
    return static_cast<double>(next_++) / info_.frame_rate;
  }

 private:
  using Frames = std::vector<std::vector<std::uint8_t>>;

  static constexpr int kFilmed = 20;

  Frames film(const Camera& camera, std::vector<Board> room) const {
    Film film(std::move(room));
    std::vector<Rgba> pixels(ColourImage{nullptr, camera.width, camera.height}.size());
    const ColourImage image{pixels.data(), camera.width, camera.height};
    const int haste = every_ == 1 ? 1 : 4;  // Without the poster, a map must soon get its depth.
    Frames frames;
    for (int i = 0; i < kFilmed; ++i) {
      film.photograph(camera, demo_world_from_camera(2 + haste * i / info_.frame_rate), image);
      frames.push_back(to_nv12(image));
    }
    return frames;
  }

  int every_;
  Frames with_, without_;
  long next_ = 0;
};

}  // namespace

std::unique_ptr<Source> replay_demo(const Camera& camera, const std::vector<Board>& room, int last_board_every) {
  return std::make_unique<ReplayedDemo>(camera, room, last_board_every);
}

}  // namespace orrery::app
