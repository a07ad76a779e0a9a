// The views of a chessboard that a calibration is made from: choosing them, and what they cover.
#pragma once

#include <optional>

#include "math/image.hpp"
#include "target/chessboard.hpp"

namespace orrery::app {

/// All its inner corners row by row, with a pixel for each that was seen. Empty if the board was not.
using BoardCorners = std::vector<std::optional<Vec2>>;

/// The squares whose four corners were seen. Those go clockwise from the top left.
std::vector<std::array<Vec2, 4>> whole_squares(const Chessboard& board, const BoardCorners& corners);

struct BoardView {
  std::string name;  ///< For messages.
  BoardCorners corners;
  float blur_px = 0;
};

/// A board, and the frames in which it is filmed.
struct Shoot {
  Chessboard board;
  int width = 0, height = 0;

  float diagonal() const { return norm(to_vec2(width, height)); }
};

/// The width of the squares' edges, in the board's more blurred direction.
float measure_blur(const GreyImage& image, const Chessboard& board, const BoardCorners& corners);

/// Keeps one view of each place where the board was held: the sharpest of those with most corners.
class ViewCollector {
 public:
  explicit ViewCollector(const Shoot& shoot) : shoot_(shoot) {}

  /// Whether the board is in a new place.
  bool add(BoardView view);

  int offered() const { return offered_; }
  int places() const { return static_cast<int>(places_.size()); }

  /// Sharp ones that differ most from each other, and no more than a fit has use for.
  std::vector<BoardView> choose() const;

 private:
  struct Place {
    BoardView first;  ///< It fixes the place, which would otherwise creep along with a board that moves slowly.
    BoardView sharpest;
  };

  float distance(const BoardView& a, const BoardView& b) const;

  Shoot shoot_;
  std::vector<Place> places_;
  int offered_ = 0;
};

struct BoardCoverage {
  static constexpr int kCells = 30;  ///< Each way.

  float share = 0;                            ///< Of the frame, that lay among the inner corners of some view.
  std::string barest;                         ///< The parts that were covered least, as in "top left, bottom".
  std::array<bool, kCells * kCells> cells{};  ///< Row by row.
};

BoardCoverage measure_coverage(const Shoot& shoot, const std::vector<BoardView>& views);

}  // namespace orrery::app
