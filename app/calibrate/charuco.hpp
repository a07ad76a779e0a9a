// The corners of a ChArUco board: a chessboard with a marker in each light square, which names the corners about it.
#pragma once

#include "calibrate/views.hpp"

namespace orrery::app {

/// OpenCV's numbers of its dictionaries, without those that are the start of a larger one.
std::vector<int> charuco_dictionaries();

/// Those that lie between two markers which can be read, or nothing if they are too few for a view. The board may be
/// light on dark, its first square may have either colour, and its markers may count along either side.
BoardCorners find_charuco(const GreyImage& image, const Chessboard& board, int dictionary);

}  // namespace orrery::app
