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
  bool was_plain_ = false, inverted_ = false;
};

}  // namespace orrery::app
