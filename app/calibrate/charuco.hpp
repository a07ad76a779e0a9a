// The corners of a ChArUco board: a chessboard with a marker in each light square, which names the corners about it.
#pragma once

#include "calibrate/views.hpp"

namespace orrery::app {

/// Without those that are the start of a larger one.
constexpr std::array kCharucoDictionaries{"4x4_1000", "5x5_1000", "6x6_1000", "7x7_1000", "original",
                                          "36h11",    "36h10",    "25h9",     "16h5"};

/// Those that lie between two markers which can be read, or nothing if they are too few for a view. The board may be
/// light on dark, its first square may have either colour, and its markers may count along either side.
BoardCorners find_charuco(const GreyImage& image, const Chessboard& board, const std::string& dictionary);

}  // namespace orrery::app
