// Checks of the targets that the public functions are given.
#pragma once

#include "library/arguments.hpp"
#include "orrery/frame.hpp"
#include "orrery/target.hpp"

namespace orrery {

inline void check_chessboard(const Arguments& arguments, const Chessboard& board) {
  arguments.require(lesser(board.columns, board.rows) >= Chessboard::kMinCorners &&
                        greater(board.columns, board.rows) <= Chessboard::kMaxCorners,
                    "a chessboard must have from 3 to 50 inner corners each way");
  arguments.require(board.square_m > 0 && std::isfinite(board.square_m), "a chessboard's square_m must be positive");
}

inline void check_marker_set(const Arguments& arguments, const MarkerSet& markers) {
  const MarkerDictionary* dictionary = find_dictionary(markers.dictionary);
  arguments.require(dictionary != nullptr, "the markers' dictionary is unknown");
  arguments.require(dictionary != nullptr && markers.first_id >= 0 && markers.first_id <= markers.last_id &&
                        markers.last_id < dictionary->count,
                    "the markers' ids must be their dictionary's, in rising order");
}

inline void check_target(const Arguments& arguments, const Target& target) {
  arguments.require(
      lesser(target.width, target.height) >= kMinImageSide && greater(target.width, target.height) <= kMaxImageSide,
      "each side of a target must be from 64 to 8192 pixels");
  arguments.same_size("the target's rgba", target.rgba.size(), static_cast<std::size_t>(target.width) * target.height);
  arguments.require(target.width_m >= 1e-4F && target.width_m <= 1e3F,
                    "a target's width_m must be from 0.0001 to 1000");
  if (target.markers) check_marker_set(arguments, *target.markers);
  arguments.require(!target.markers || (!target.chessboard && target.width == target.height),
                    "a marker must be square, and no chessboard");
  if (!target.chessboard) return;
  check_chessboard(arguments, *target.chessboard);
  arguments.require(target.width * (target.chessboard->rows + 1) == target.height * (target.chessboard->columns + 1),
                    "a chessboard's picture must show its squares and nothing else");
}

}  // namespace orrery
