// A printed chessboard, and finding it in an image.
#pragma once

#include <string>
#include <vector>

#include "math/image.hpp"
#include "media/image_file.hpp"

namespace orrery::app {

struct Chessboard {
  int columns = 0, rows = 0;  ///< Of inner corners.
  float square_m = 0;
};

/// From "9x6:0.025". Throws a UsageError that starts with `shown_as`, such as "--board 9x6:0.025".
Chessboard parse_chessboard(const std::string& text, const std::string& shown_as);

/// The inner corners in the board's own frame, which is centred on them, row by row.
std::vector<Vec3> chessboard_points(const Chessboard& board);

/// The squares alone, with the top left one black.
Picture chessboard_picture(const Chessboard& board, int square_px);

enum class Search {
  kQuick,     ///< For every frame of a video.
  kThorough,  ///< Also finds small and unevenly lit boards, but may take a second.
};

/// The pixels of `chessboard_points`, or none unless the whole board is there. Where the colours allow several orders,
/// it is the one nearest to upright.
std::vector<Vec2> find_chessboard(const GreyImage& image, const Chessboard& board, Search search = Search::kQuick);

}  // namespace orrery::app
