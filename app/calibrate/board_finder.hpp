// Finds a board in frame after frame, and learns which kind it is: plain, light on dark, or ChArUco of some dictionary.
#pragma once

#include "calibrate/views.hpp"

namespace orrery::app {

class BoardFinder {
 public:
  explicit BoardFinder(const Chessboard& board) : board_(board) {}

  /// Only a thorough search looks for another kind than the last.
  BoardCorners find(const GreyImage& image, ChessboardSearch search);

 private:
  BoardCorners find_plain(const GreyImage& image, ChessboardSearch search, bool inverted) const;

  Chessboard board_;
  std::optional<std::string> dictionary_;  ///< Once a ChArUco board was seen.
  bool inverted_ = false;
  float plain_size_ = 0;  ///< The diagonal, in pixels, of the last plain board that was searched for markers.
  int misses_ = 0;        ///< Thorough searches that found no board, since the first that found one.
};

}  // namespace orrery::app
