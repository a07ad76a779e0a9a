#include "calibrate/board_finder.hpp"

#include <algorithm>
#include <functional>

#include "calibrate/charuco.hpp"

namespace orrery::app {

BoardCorners BoardFinder::find_plain(const GreyImage& image, ChessboardSearch search, bool inverted) const {
  // The search needs dark squares that a light margin parts from the rest.
  std::vector<std::uint8_t> negative(inverted ? static_cast<std::size_t>(image.width) * image.height : 0);
  std::transform(image.pixels, image.pixels + negative.size(), negative.begin(), std::bit_not<std::uint8_t>());
  const std::vector<Vec2> corners =
      find_chessboard({inverted ? negative.data() : image.pixels, image.width, image.height}, board_, search);
  return {corners.begin(), corners.end()};
}

BoardCorners BoardFinder::find(const GreyImage& image, ChessboardSearch search) {
  if (dictionary_) return find_charuco(image, board_, *dictionary_);
  const bool thorough = search == ChessboardSearch::kThorough;
  BoardCorners plain = find_plain(image, search, inverted_);
  if (plain.empty() && thorough && plain_size_ == 0) {
    plain = find_plain(image, search, !inverted_);
    if (!plain.empty()) inverted_ = !inverted_;
  }
  // A ChArUco board that is all in view may pass for a plain one, and from afar its markers cannot be read.
  constexpr float kClearlyLarger = 1.2F;
  constexpr int kMissesPerTry = 4;
  if (plain.empty()) {
    if (!thorough || (plain_size_ > 0 && ++misses_ % kMissesPerTry != 0)) return plain;
  } else {
    const float size = norm(plain.back().value_or(Vec2{}) - plain.front().value_or(Vec2{}));
    if (size < kClearlyLarger * plain_size_) return plain;
    plain_size_ = size;
  }
  for (const char* dictionary : kCharucoDictionaries) {
    if (BoardCorners corners = find_charuco(image, board_, dictionary); !corners.empty()) {
      dictionary_ = dictionary;
      return corners;
    }
  }
  return plain;
}

}  // namespace orrery::app
